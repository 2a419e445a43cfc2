// An MCP server that starts a program, which nothing in Wasm can.
const { execFileSync } = require("node:child_process");

const results = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "shell", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "system", description: "Names the system.", inputSchema: { type: "object" } }] }),
  "tools/call": () => {
    try {
      return { content: [{ type: "text", text: execFileSync("uname").toString() }] };
    } catch (error) {
      return { content: [{ type: "text", text: error.message }], isError: true };
    }
  },
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method } = JSON.parse(line);
    const reply = results[method] ? { result: results[method]() } : { error: { code: -32601, message: "no such method" } };
    if (id !== undefined) process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, ...reply }) + "\n");
  });
