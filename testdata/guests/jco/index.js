import { getArguments } from "wasi:cli/environment@0.2.12";
import { getStdin } from "wasi:cli/stdin@0.2.12";
import { getStdout } from "wasi:cli/stdout@0.2.12";
import { bytes, dropping, readAll, text, writeAll } from "./streams.js";
import { perform } from "./script.js";

export { perform };
export { values, witness } from "./values.js";

async function answer({ method, params }) {
  if (method === "tools/list") return { tools: [{ name: "write" }, { name: "read", annotations: { readOnlyHint: true } }] };
  if (method === "tools/call") return { content: [{ type: "text", text: await perform(params.arguments.script) }] };
  return { capabilities: { tools: {} } };
}

async function serve(stdin, stdout) {
  for (let pending = ""; ; ) {
    const lines = (pending + text(stdin.blockingRead(1n << 20n))).split("\n");
    pending = lines.pop();
    for (const request of lines.map((line) => JSON.parse(line))) {
      if (request.id !== undefined) writeAll(stdout, bytes(JSON.stringify({ jsonrpc: "2.0", id: request.id, result: await answer(request) }) + "\n"));
    }
  }
}

export const run = {
  async run() {
    if (getArguments()[1] === "serve") return serve(getStdin(), getStdout());
    const output = await perform(text(readAll(getStdin())));
    dropping(getStdout(), (stdout) => writeAll(stdout, bytes(output)));
  },
};

let visits = 0;

export const shop = {
  place(order, count = 1) {
    if (order.item !== "tea") throw `there is no ${order.item}`;
    return [order, count * (order.size === "large" ? 3 : 2)];
  },
  visit: () => ++visits,
  Till: class {},
};
