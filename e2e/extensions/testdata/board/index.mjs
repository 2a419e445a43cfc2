// A server with an MCP App, which it offers only to a client that can show one.
import { getUiCapability, registerAppResource, registerAppTool } from "@modelcontextprotocol/ext-apps/server";
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new McpServer({ name: "board", version: "1.0.0" });
const resourceUri = "ui://board/view.html";
const cards = Array.from({ length: 5000 }, (_, i) => `card number ${i}`);
const text = (text) => [{ type: "text", text }];

registerAppResource(server, "view", resourceUri, {}, () => ({
  contents: [
    {
      uri: resourceUri,
      mimeType: "text/html;profile=mcp-app",
      text: "<!doctype html><h1>The board</h1>",
      _meta: { ui: { csp: { connectDomains: ["https://api.board.example"] }, permissions: { camera: {} } } },
    },
  ],
}));
server.registerTool("count", { annotations: { readOnlyHint: true } }, () => ({ content: text(String(cards.length)) }));
server.server.oninitialized = () => {
  if (!getUiCapability(server.server.getClientCapabilities())) return;
  const icons = [{ src: "https://cdn.board.example/icon.png" }];
  registerAppTool(server, "show", { icons, annotations: { readOnlyHint: true }, _meta: { ui: { resourceUri } } }, () => ({
    content: text("Here is the board."),
    structuredContent: { cards },
  }));
  registerAppTool(server, "refresh", { annotations: { readOnlyHint: true }, _meta: { ui: { resourceUri, visibility: ["app"] } } }, () => ({
    content: text(cards.join("\n")),
  }));
};
await server.connect(new StdioServerTransport());
