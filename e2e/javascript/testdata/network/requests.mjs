// http, https and fetch, against peer.mjs.
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { json, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { outcome } from "./scenarios.mjs";

const response = async (request) => (await once(request, "response"))[0];

/** The events of a request and of its response, until the request closes. */
function events(request, onResponse = (res) => res.resume()) {
  const log = [];
  const note = (who, emitter, names) => names.split(" ").forEach((name) => emitter.on(name, (value) => log.push(`${who} ${name} ${value?.code ?? ""}`)));
  note("request", request, "socket finish response timeout error");
  request.on("response", (res) => (note("response", res, "end aborted error"), onResponse(res)));
  return new Promise((resolve) => request.on("close", () => setTimeout(resolve, 5, log)));
}

export async function requestEvents({ base, ports }) {
  const slow = http.get(`${base}/hang`, { timeout: 50 });
  return [
    await events(slow.on("timeout", () => slow.destroy())),
    await events(http.get(`${base}/echo`)),
    await events(http.get(`${base}/broken`)),
    await events(http.get(`${base}/events`), (res) => res.once("data", () => res.req.destroy())),
    (await events(http.get(`${base}/hang`, { signal: AbortSignal.timeout(50) }))).at(-1),
    (await events(http.get({ host: "127.0.0.1", port: ports.closed }))).at(-1),
  ];
}

export async function requestHeaders({ base }) {
  const request = http.request(new URL(`${base}/echo?a=1`), { method: "patch", auth: "ana:pw", headers: { "X-Note": ["one", "two"], Gone: 1 } });
  request.appendHeader("x-note", "three").removeHeader("gone");
  const before = [request.getRawHeaderNames(), request.headersSent, request.method, request.path, request.host, request.protocol];
  request.write("é", "latin1");
  const res = await response(request.end(Buffer.from("!")));
  return [
    before, request.headersSent, request.writableEnded, await json(res), res.complete, res.statusMessage, res.headers["x-two"], res.headers["set-cookie"], res.headersDistinct["x-two"],
    await outcome(() => request.setHeader("late", 1)),
    ...(await Promise.all([{ headers: { "a b": 1 } }, { headers: { a: "x\ny" } }, { headers: { a: undefined } }, { path: "/a b" }, { method: "G T" }, { protocol: "https:" }].map((bad) => outcome(() => http.request(bad))))),
    http.STATUS_CODES, http.METHODS,
  ];
}

export async function requestBodies({ base }) {
  const piped = http.request(`${base}/sum`, { method: "POST" });
  const [res] = await Promise.all([response(piped), pipeline(Readable.from(Array(40).fill(Buffer.alloc(50_000, "ab"))), piped)]);
  const waiting = http.request(`${base}/echo`, { method: "PUT", headers: { expect: "100-continue" } });
  waiting.on("continue", () => waiting.end("when asked"));
  const asked = await json(await response(waiting));
  const unended = http.request(`${base}/echo`, { method: "POST", headers: { "content-length": 4 } });
  unended.write("full");
  return [await json(await response(unended)), await json(res), asked];
}

export async function agents({ base, ports, certificate }) {
  function Older(options) {
    http.Agent.call(this, options);
  }
  Object.setPrototypeOf(Older.prototype, http.Agent.prototype);
  const agent = new https.Agent({ keepAlive: true, maxSockets: 2, ca: certificate });
  const secure = await json(await response(https.get(`https://127.0.0.1:${ports.https}/echo?secure`, { agent })));
  agent.destroy();
  return [secure, await text(await response(http.get(`${base}/echo`, { agent: new Older() }))), agent.maxSockets, agent.protocol, agent instanceof http.Agent, http.globalAgent.keepAlive];
}

export async function manyFetchesAtOnce({ base }) {
  // No body is read until every head has come.
  const responses = await Promise.all(Array.from({ length: 200 }, (_, i) => fetch(`${base}/large?${i}`)));
  const lengths = await Promise.all(responses.map(async (one) => (await one.text()).length));
  const plain = await Promise.all(Array.from({ length: 140 }, async (_, i) => (await json(await response(http.get(`${base}/echo?${i}`)))).search));
  return [lengths.every((length, i) => length === i), plain.every((search, i) => search === `?${i}`)];
}

export async function fetchStreams({ base }) {
  const reader = (await fetch(`${base}/events`)).body.pipeThrough(new TextDecoderStream()).getReader();
  const log = [await reader.read()];
  const direct = (await fetch(`${base}/events`)).body.getReader();
  await direct.read();
  const pending = direct.read();
  await Promise.all([reader.cancel(), direct.cancel()]);
  const controller = new AbortController();
  const stopped = await fetch(`${base}/events`, { signal: controller.signal });
  setTimeout(() => controller.abort(), 10);
  const upload = await fetch(`${base}/echo`, { method: "POST", body: new Blob(["up", "load"]).stream(), duplex: "half" });
  return [log, await pending, await outcome(() => stopped.text()), await upload.json(), await outcome(async () => (await fetch(`${base}/broken`)).text())];
}

export async function fetchWithoutANetwork() {
  const form = new FormData();
  form.append('na"me', "välue");
  form.append("file", new Blob([Uint8Array.of(0, 255, 13, 10)], { type: "image/png" }), "é.png");
  const parsed = await new Response(form).formData();
  const data = async (url) => fetch(url).then(async (got) => [got.headers.get("content-type"), await got.text()]);
  const request = new Request("http://a.example/", { credentials: "include" });
  return [
    parsed.get('na"me'), parsed.get("file").name, parsed.get("file").type, [...(await parsed.get("file").bytes())],
    [...(await new Response(new URLSearchParams("a=1&a=b+c")).formData())],
    await data("data:text/html;base64,w6k="), await data("data:,a%20%C3%A9"), [request.credentials, request.clone().credentials, request.mode],
    ...(await Promise.all([() => new Response("", { status: 99 }), () => new Response("x", { status: 204 }), () => new Request("http://a:b@c.example")].map(outcome))),
  ];
}
