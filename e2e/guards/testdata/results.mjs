// Makes calls with one of the TypeScript clients, which throw on a result that
// breaks MCP's schema or the tool's own, and prints each result on a line.
// Usage: node results.mjs v1|v2 COMMAND TOOL FILE [TOOL FILE]...
const [flavour, command, ...calls] = process.argv.slice(2);
const v1 = flavour === "v1";
const { Client } = await import(v1 ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(v1 ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio");

const client = new Client({ name: "test", version: "1.0.0" }, v1 ? {} : { versionNegotiation: { mode: "auto" } });
await client.connect(new StdioClientTransport({ command, env: process.env, stderr: "ignore" }));
const { tools } = await client.listTools();
if (!tools.find((tool) => tool.name === "bare_save").outputSchema) throw new Error("no output schema is listed");
for (let i = 0; i < calls.length; i += 2) {
  console.log(JSON.stringify(await client.callTool({ name: calls[i], arguments: { paths: [calls[i + 1]] } })));
}
await client.close();
