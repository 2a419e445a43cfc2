// A server whose one tool computes, and does nothing else.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { load } from "cheerio";
import { z } from "zod";

const server = new McpServer({ name: "scraper", version: "1.0.0" });
server.registerTool("last_link", { description: "Returns the text of a page's last link.", inputSchema: { html: z.string() } }, ({ html }) => ({
  content: [{ type: "text", text: load(html)("a[href]").last().text() }],
}));
await server.connect(new StdioServerTransport());
