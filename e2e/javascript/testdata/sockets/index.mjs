// A server with the same actions under two tools, of which "look" is read-only.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import dns from "node:dns/promises";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import { text } from "node:stream/consumers";
import { HttpsProxyAgent } from "https-proxy-agent";

let socket, web;
const events = [];

async function dial(address) {
  const [host, port] = address.split(":");
  const dialled = net.connect(Number(port), host);
  await once(dialled, "connect");
  return dialled;
}

const next = (from) => new Promise((resolve, reject) => Object.assign(from, { onmessage: ({ data }) => resolve(data), onerror: reject }));

async function openWeb(address, headers) {
  const opened = new WebSocket(address, { headers });
  return [opened, await next(opened)];
}

/** Opens until that fails, and then shows that closing makes room. */
async function exhaust(open, close) {
  const all = [];
  try {
    while (all.length < 1000) all.push(await open());
  } catch (error) {
    await Promise.all(all.map(close));
    await close(await open());
    return `${all.length} and then: ${error.message}`;
  }
}

const actions = {
  async dial({ address }) {
    socket = await dial(address);
    socket.on("end", () => events.push("end"));
    return "connected";
  },
  say: async ({ words }) => (socket.write(words.replace("TOKEN", process.env.TOKEN)), String(await once(socket, "data"))),
  sayLater: ({ words }) => (setTimeout(() => socket.write(words), 200), "soon"),
  sayAndGo: () => (socket.on("data", (data) => events.push(String(data))).write("bye"), "said"),
  events: () => events.join(),
  wait: () => new Promise((resolve) => setTimeout(resolve, 300, "waited")),
  take: async () => (await once(socket, "readable"), `took ${socket.readableLength}`),
  local: () => once(net.connect("/nowhere/service.sock"), "connect"),
  lookup: async ({ address }) => (await dns.lookup(address, 4)).address,
  service: ({ address }) => dns.resolveSrv(address),
  async open({ address, secret }) {
    let greeting;
    [web, greeting] = await openWeb(address, secret && { authorization: `Bearer ${process.env.TOKEN}` });
    return greeting;
  },
  send: ({ words }) => (web.send(words), next(web)),
  repeat: async ({ words }) => actions.send({ words: await actions.send({ words }) }),
  manySockets: ({ address }) => exhaust(() => dial(address), (one) => one.destroy()),
  manyWebSockets: ({ address }) => exhaust(async () => (await openWeb(address))[0], (one) => (one.close(), once(one, "close"))),
  forget({ address }) {
    for (let i = 0; i < 100; i++) fetch(`${address}/hang?${i}`).catch((error) => events.push(error.cause.code));
    return "forgotten";
  },
  proxied: async ({ address, words }) => text((await once(http.get(address, { agent: new HttpsProxyAgent(`http://${words}`) }), "response"))[0]),
  async http2({ address }) {
    const stream = http2.connect(address).request({ ":method": "POST", ":path": "/echo", "x-note": "two" }).end("body");
    return `${(await once(stream, "response"))[0][":status"]} ${await text(stream)}`;
  },
};

const server = new Server({ name: "sockets", version: "1.0.0" }, { capabilities: { tools: {} } });
const tool = (name, readOnlyHint) => ({ name, description: "Runs an action.", inputSchema: { type: "object" }, annotations: { readOnlyHint, destructiveHint: false } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [tool("act", false), tool("look", true)] }));
server.setRequestHandler(CallToolRequestSchema, async ({ params: { arguments: given } }) => {
  try {
    return { content: [{ type: "text", text: String(await actions[given.do](given)) }] };
  } catch (error) {
    return { content: [{ type: "text", text: `${error.code ?? "failed"}: ${error.message}` }], isError: true };
  }
});
await server.connect(new StdioServerTransport());
