// A host with MCP Apps, on the official libraries, and the app that it shows.
import assert from "node:assert/strict";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { App } from "@modelcontextprotocol/ext-apps";
import { AppBridge, getToolUiResourceUri, isToolVisibilityAppOnly, isToolVisibilityModelOnly } from "@modelcontextprotocol/ext-apps/app-bridge";

const [command, ...args] = process.argv.slice(2);
const mimeType = "text/html;profile=mcp-app";
const client = new Client({ name: "host", version: "1" }, { capabilities: { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: [mimeType] } } } });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const { tools } = await client.listTools();
const names = (which) => tools.filter(which).map((tool) => tool.name).sort();
assert.deepEqual(names(isToolVisibilityAppOnly).filter((name) => name !== "board_count"), ["board_refresh", "count", "refresh", "show"]);
assert.deepEqual(names((tool) => !isToolVisibilityModelOnly(tool) && !isToolVisibilityAppOnly(tool) && !tool.name.startsWith("board_")), []);

const show = tools.find((tool) => tool.name === "board_show");
assert.deepEqual(show.icons, [{ src: "https://cdn.board.example/icon.png" }]);
const uri = getToolUiResourceUri(show);
assert.ok((await client.listResources()).resources.some((resource) => resource.uri === uri));
const [page] = (await client.readResource({ uri })).contents;
assert.equal(page.mimeType, mimeType);
assert.match(page.text, /The board/);
assert.deepEqual(page._meta.ui.csp.connectDomains, ["https://api.board.example"]);

const bridge = new AppBridge(client, { name: "host", version: "1" }, { serverTools: {} });
const app = new App({ name: "board", version: "1" }, {}, { autoResize: false });
const shown = new Promise((resolve) => (app.ontoolresult = resolve));
const [hostSide, appSide] = InMemoryTransport.createLinkedPair();
await bridge.connect(hostSide);
await app.connect(appSide);
await bridge.sendToolResult(await client.callTool({ name: "board_show", arguments: {} }));
assert.equal((await shown).structuredContent.cards.length, 5000);

const refreshed = await app.callServerTool({ name: "refresh", arguments: {} });
assert.equal(refreshed.content[0].text.split("\n").length, 5000);
await client.close();
console.log("the app worked");
