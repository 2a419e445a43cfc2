// The server of a differential test. It is written without an SDK, so that it builds and starts quickly.

/** Serves functions by name. Each gets `{ dir, ...given }`, and returns what JSON can hold. */
export function serve(scenarios) {
  async function run({ name, dir, given }) {
    if (!name) return Object.keys(scenarios).join(" ");
    const result = await scenarios[name]({ dir, ...given });
    if (result === undefined) throw new Error("the scenario returned nothing to compare");
    return `${name}: ${JSON.stringify(result, null, 1)}`.replaceAll(dir, "DIR");
  }

  const methods = {
    initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "suite", version: "1.0.0" } }),
    "tools/list": () => ({ tools: [{ name: "scenario", description: "Runs a scenario.", inputSchema: { type: "object" } }] }),
    "tools/call": (params) =>
      run(params.arguments).then(
        (text) => ({ content: [{ type: "text", text }] }),
        (error) => ({ content: [{ type: "text", text: String(error?.stack ?? error) }], isError: true }),
      ),
  };

  let rest = "";
  process.stdin.setEncoding("utf8").on("data", (text) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const { id, method, params } of lines.map((line) => JSON.parse(line))) {
      if (id === undefined) continue;
      Promise.resolve(methods[method]?.(params) ?? {}).then((result) => process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id, result }) + "\n"));
    }
  });
}

/** What `run` returns, or the name and code of what it throws. */
export async function outcome(run) {
  try {
    return await run();
  } catch (error) {
    return `${error?.name} ${error?.code}`;
  }
}
