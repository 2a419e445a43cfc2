// The builder lets the official SDK skip its schemas for usual calls and results. Nothing else may get past them.
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";

async function connect(schema, handler) {
  const server = new Server({ name: "inner", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(schema, handler);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  return (params) =>
    new Promise((resolve) => {
      near.onmessage = ({ result, error }) => resolve(JSON.stringify(result ?? error.code));
      near.send({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    });
}

const text = (value) => ({ type: "text", text: value });
const echo = (request) => ({ content: [text(JSON.stringify(request))] });

async function each(values, call) {
  const answers = [];
  for (const value of values) answers.push(await call(value));
  return answers;
}

export async function sdkCalls() {
  const usual = { name: "a", arguments: { n: 1 } };
  const strict = CallToolRequestSchema.extend({ params: z.object({ name: z.literal("b") }) });
  const others = [{ name: 1 }, { arguments: [] }, { arguments: null }, { arguments: undefined }, { more: 1 }, { _meta: { progressToken: 7, own: true } }];
  others.push({ arguments: JSON.parse('{"__proto__": {"x": 1}, "constructor": 2}') });
  return [
    await each([usual, ...others.map((other) => ({ ...usual, ...other }))], await connect(CallToolRequestSchema, echo)),
    await each([usual], await connect(strict, echo)),
  ];
}

export async function sdkResults() {
  const content = [text("a")];
  const results = [
    { content }, { content, structuredContent: { n: 1 }, isError: false, own: 1 }, {}, null,
    { content: [text(1)] }, { content: [{ ...text("a"), more: 1 }] }, { content: [{ type: "image", text: "a" }] }, { content: Array(1) },
    { content, structuredContent: [] }, { content, structuredContent: new Date(0) }, { content, isError: 1 }, { content, _meta: 1 },
  ];
  const call = await connect(CallToolRequestSchema, ({ params }) => results[params.arguments.at]);
  return each(results.keys(), (at) => call({ name: "a", arguments: { at } }));
}
