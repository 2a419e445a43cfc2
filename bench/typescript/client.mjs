// Drives the server that its arguments name with the official TypeScript client. It reads
// one job at a time, as JSON, and prints how many milliseconds that took.

/** @typedef {{name: string, arguments: object}} Call */
/** @typedef {{call: Call, want: string, count: number, inFlight: number}} Job */
/** @type {{argv: string[], env: object, stdin: AsyncIterable<object>}} */
const process = Reflect.get(globalThis, "process");

// The SDK lies beside the copy of this file that the benchmark runs.
const sdk = "@modelcontextprotocol/sdk/client";
const { Client } = await import(`${sdk}/index.js`);
const { StdioClientTransport } = await import(`${sdk}/stdio.js`);

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "bench", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.listTools();

/**
 * @param {Job} job
 * @returns {Promise<number>} the median call, or with several in flight, all of them
 */
async function run({ call, want, count, inFlight }) {
  /** @type {number[]} */
  const times = [];
  const start = performance.now();
  let left = count;
  const caller = async () => {
    while (left-- > 0) {
      const before = performance.now();
      const result = await client.callTool(call);
      times.push(performance.now() - before);
      if (result.isError || !result.content[0].text.includes(want)) throw new Error(JSON.stringify(result).slice(0, 1000));
    }
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  return inFlight > 1 ? performance.now() - start : times.toSorted((a, b) => a - b)[count >> 1];
}

for await (const job of process.stdin) console.log(await run(JSON.parse(String(job))));
await client.close();
