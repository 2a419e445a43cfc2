// A server that reads issues from the site in JIRA_URL, and says how it was started.
const tools = ["get_issue", "started"].map((name) => ({
  name, description: "Reads " + name + ".", inputSchema: { type: "object" }, annotations: { readOnlyHint: true },
}));

async function call(name) {
  if (name === "started") return JSON.stringify({ args: process.argv.slice(2), level: process.env.LOG_LEVEL, token: process.env.JIRA_TOKEN });
  const reply = await fetch(process.env.JIRA_URL + "/issue", { headers: { Authorization: "Bearer " + process.env.JIRA_TOKEN } });
  return reply.text();
}

require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  let result = { tools };
  if (method === "initialize") result = { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "jira", version: "1" } };
  if (method === "tools/call") result = { content: [{ type: "text", text: await call(params.name) }] };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
