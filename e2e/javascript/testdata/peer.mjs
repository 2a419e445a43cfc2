// The other end of the network tests, on Node. It is given a certificate and its key, and prints its ports.
import { createHash, verify } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import tls from "node:tls";
import { gzipSync } from "node:zlib";
import { WebSocketServer } from "ws";

const identity = { cert: process.env.CERTIFICATE, key: process.env.KEY };
/** What has arrived, for tests of what must not. */
const seen = [];
const tries = new Map();
const objects = new Map();

async function answer(request, response) {
  const url = new URL(request.url, "http://peer");
  const body = Buffer.concat(await Array.fromAsync(request));
  const { method, headers } = request;
  const json = (value, status = 200) => response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  response.setHeader("x-two", ["a", "b"]).setHeader("set-cookie", ["a=1", "b=2"]);
  switch (url.pathname.split("/")[1]) {
    case "echo":
      return json({ method, search: url.search, type: headers["content-type"], note: headers["x-note"], authorization: headers.authorization, body: body.toString() });
    case "sum":
      return json([body.length, createHash("sha1").update(body).digest("hex")]);
    case "redirect":
      return response.writeHead(302, { location: "/echo?redirected" }).end();
    case "gzip":
      return response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("squeezed é"));
    case "large":
      return response.end(Buffer.alloc(Number(url.search.slice(1)), "0123456789"));
    case "flaky":
      tries.set(url.search, (tries.get(url.search) ?? 0) + 1);
      return json(tries.get(url.search), tries.get(url.search) < 3 ? 503 : 200);
    case "broken":
      return response.writeHead(200, { "content-length": 100 }).write("short", () => response.destroy());
    case "events":
      return response.writeHead(200, { "content-type": "text/event-stream" }).write("data: first\n\n");
    case "hang":
      return seen.push(`hang${url.search}`);
    case "seen":
      return json(seen);
    case "token": {
      // Google's exchange of a service account's assertion.
      const [head, claims, signature] = new URLSearchParams(body.toString()).get("assertion").split(".");
      const sound = verify("sha256", Buffer.from(`${head}.${claims}`), identity.cert, Buffer.from(signature, "base64url"));
      return json({ access_token: `${sound} for ${JSON.parse(Buffer.from(claims, "base64url")).iss}`, expires_in: 3600 });
    }
    case "bucket":
      if (method === "PUT") objects.set(url.pathname, { body, checksum: headers["x-amz-checksum-crc32"] });
      if (!objects.has(url.pathname)) return response.writeHead(404).end("<Error><Code>NoSuchKey</Code><Message>It is not here.</Message></Error>");
      response.setHeader("x-amz-checksum-crc32", objects.get(url.pathname).checksum).setHeader("etag", JSON.stringify(headers.authorization));
      return response.end(method === "GET" ? objects.get(url.pathname).body : "");
    case "":
      return json({ Item: { target: { S: headers["x-amz-target"] }, signed: { S: headers.authorization }, ...JSON.parse(body).Key } });
    default:
      return json({ missing: url.pathname }, 404);
  }
}

const web = http.createServer(answer);
new WebSocketServer({ server: web, handleProtocols: (offered) => [...offered].at(-1), verifyClient: ({ req }) => req.url !== "/refused" }).on("connection", (socket, request) => {
  seen.push(`opened by ${request.headers.authorization}`);
  socket.on("error", () => {}).send(`welcome ${request.headers.authorization ?? "stranger"}`);
  socket.on("message", (data, binary) => {
    const text = binary ? "" : data.toString();
    seen.push(`message ${text.slice(0, 40)}`);
    if (text === "leave") return socket.close(4001, "as asked");
    if (text === "ping me") return socket.once("pong", (payload) => socket.send(`pong ${payload}`)).ping("there?");
    if (text === "flood") return socket.send(Buffer.alloc(17 << 20));
    if (text !== "in parts") return socket.send(data, { binary });
    const whole = `parts of ${request.headers.authorization}`;
    socket.send(whole.slice(0, -5), { fin: false });
    socket.send(whole.slice(-5));
  });
});

const echo = (socket) => socket.on("error", () => {}).on("data", (data) => seen.push(`data ${data.subarray(0, 40)}`)).pipe(socket);
const greet = (socket) => echo(socket).write(`hello ${socket.servername} ${socket.getPeerCertificate().subject?.O}\n`);
const secure = tls.createServer({ ...identity, ALPNProtocols: ["talk"], requestCert: true, rejectUnauthorized: false }, greet);

/** Sends for as long as it can, and notes how far it got. */
function pour(socket) {
  const [at, piece] = [seen.push("poured 0") - 1, Buffer.alloc(1 << 16)];
  const more = (error) => error || socket.write(piece, (failure) => ((seen[at] = `poured ${socket.bytesWritten}`), more(failure)));
  socket.on("error", () => {});
  more();
}

const servers = {
  http: web,
  https: https.createServer(identity, answer),
  echo: net.createServer(echo),
  other: net.createServer((socket) => seen.push("other") && echo(socket)),
  tls: secure,
  startTLS: net.createServer((socket) => socket.on("error", () => {}).once("data", () => socket.write("go on\n", () => secure.emit("connection", socket)))),
  brief: net.createServer((socket) => socket.on("error", () => {}).once("data", () => setTimeout(() => socket.end("goodbye", () => seen.push("left")), 100))),
  pour: net.createServer(pour),
  closed: net.createServer(),
};
const ports = {};
for (const [name, server] of Object.entries(servers)) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  ports[name] = server.address().port;
}
servers.closed.close();
console.log(JSON.stringify(ports));
