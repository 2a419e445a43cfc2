// net, tls, dns and WebSockets, against peer.mjs.
import dns from "node:dns";
import { once } from "node:events";
import net from "node:net";
import { Duplex } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import tls from "node:tls";
import { promisify } from "node:util";
import { outcome } from "./scenarios.mjs";

const host = "127.0.0.1";
const closed = (socket) => new Promise((resolve) => socket.on("close", resolve));

function record(emitter, names) {
  const log = [];
  for (const name of names.split(" ")) emitter.on(name, (value) => log.push(`${name} ${value?.code ?? value ?? ""}`));
  return log;
}

export async function socketEvents({ ports }) {
  const socket = net.connect(ports.echo, host).setNoDelay().setKeepAlive(true, 10);
  const log = record(socket, "connect ready data end close error");
  const state = () => log.push([socket.readyState, socket.connecting, socket.pending, socket.bytesRead].join());
  state();
  socket.write("early ✓");
  await once(socket, "data");
  state();
  log.push([socket.remoteAddress, socket.remoteFamily, socket.remotePort === ports.echo, socket.bytesWritten]);
  await closed(socket.end());
  state();
  return log;
}

export async function socketCarriesMuchBothWays({ ports }) {
  const sent = Buffer.from("seven b".repeat(100_001));
  const socket = net.createConnection({ host, port: String(ports.echo) });
  const accepted = socket.write(sent);
  socket.cork();
  for (const piece of ["x", "y", "z"]) socket.write(piece);
  const got = await buffer(socket.end());
  return [accepted, got.length, got.subarray(0, -3).equals(sent), got.subarray(-3).toString()];
}

export async function socketFailures({ ports }) {
  const refused = net.connect(ports.closed, host);
  const log = record(refused, "connect error close");
  const written = new Promise((resolve) => refused.write("x", (error) => resolve(Boolean(error))));
  const [error] = await once(refused, "error");
  await closed(refused);
  const idle = net.connect({ host, port: ports.echo, timeout: 30 });
  await once(idle, "timeout");
  const stopped = net.connect({ host, port: ports.echo, signal: AbortSignal.abort() });
  const [aborted] = await once(stopped, "error");
  await closed(idle.destroy());
  const again = await new Promise((resolve) => idle.setTimeout(0).connect(ports.echo, host, () => resolve(text(idle.end("again")))));
  return [
    log.slice(0, 2), await written, error.message, error.syscall, error.errno, error.address, aborted.name, again,
    await outcome(() => net.connect(70000)), await outcome(() => net.connect({})),
  ];
}

export function addresses() {
  const list = new net.BlockList();
  list.addSubnet("10.0.0.0", 8);
  list.addRange("192.168.1.5", "192.168.1.9");
  list.addSubnet("fe80::", 10, "ipv6");
  const samples = ["10.1.2.3", "11.0.0.0", "192.168.1.9", "01.2.3.4", "::", "::ffff:10.0.0.1", "fe80::1%eth0", "1::2::3", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7", ":1", "::1.2.3", ""];
  return [list.rules, samples.map((sample) => [net.isIP(sample), list.check(sample), sample.includes("%") || list.check(sample, "ipv6")].join())];
}

export async function secureSocket({ ports, certificate, key }) {
  const socket = tls.connect(ports.tls, host, { ca: [Buffer.from(certificate)], servername: "example.com", ALPNProtocols: ["other", "talk"], cert: certificate, key });
  const log = record(socket, "connect secureConnect end");
  socket.write("early");
  await once(socket, "secureConnect");
  const { raw, pubkey, issuerCertificate, ...peer } = socket.getPeerCertificate(true);
  const about = [socket.authorized, socket.encrypted, socket.alpnProtocol, socket.getProtocol(), raw.length, pubkey.length, issuerCertificate.serialNumber];
  return [await text(socket.end()), log, about, peer];
}

export async function secureSocketChecksItsPeer({ ports, certificate }) {
  const attempt = (options) =>
    new Promise((resolve) => {
      const socket = tls.connect({ host, port: ports.tls, ...options }, () => resolve(`authorized: ${socket.destroy().authorized}`));
      socket.on("error", (error) => resolve(error.code ?? error.message));
    });
  return [
    await attempt({ ca: certificate }),
    await attempt({ secureContext: tls.createSecureContext({ ca: certificate }), servername: "wrong.example" }),
    await attempt({ ca: certificate, servername: "wrong.example", checkServerIdentity() {} }),
    await attempt({ ca: certificate, checkServerIdentity: (name, peer) => new Error(`not ${peer.subject.O} at ${name}`) }),
    await attempt({ rejectUnauthorized: false }).then((said) => said.split(":")[0]),
    ["a.example.com", "a.b.example.com", "example.com", "10.0.0.1"].map((name) => tls.checkServerIdentity(name, { subjectaltname: "DNS:*.example.com" })?.message),
  ];
}

export async function securedAfterAGreeting({ ports, certificate }) {
  const plain = net.connect(ports.startTLS, host);
  plain.write("please\n");
  const [greeting] = await once(plain, "data");
  const socket = tls.connect({ socket: plain, ca: certificate, servername: "example.com" });
  return [String(greeting), await Promise.all([text(socket.end("secret")), closed(plain)])];
}

export async function securedOverAnyStream({ ports, certificate }) {
  function carried() {
    const plain = net.connect(ports.tls, host).on("error", () => {});
    const own = new Duplex({ read() {}, write: (piece, _, done) => plain.write(piece, done), destroy: (_, done) => done(void plain.destroy()) });
    plain.on("data", (piece) => own.push(piece)).on("end", () => own.push(null));
    return own;
  }
  const socket = tls.connect({ socket: carried(), ca: certificate, servername: "example.com", maxVersion: "TLSv1.2" });
  await once(socket, "secureConnect");
  const about = [socket.getProtocol(), socket.authorized, socket.setMaxSendFragment(4096)];
  const [untrusted] = await once(tls.connect({ socket: carried(), servername: "wrong.example", ca: certificate }), "error");
  return [about, (await text(socket.end("x".repeat(100_000)))).length, untrusted.code];
}

export async function names() {
  return [
    await promisify(dns.lookup)("127.0.0.1"),
    await dns.promises.lookup("localhost", { family: 4, all: true }).then((found) => found[0]),
    await new Promise((resolve) => dns.lookup("localhost", 4, (...result) => resolve(result))),
    await outcome(() => dns.lookup("localhost", { family: 5 }, () => {})),
    [dns.NOTFOUND, dns.promises.TIMEOUT, dns.getDefaultResultOrder()],
  ];
}

export async function webSocket({ ports }) {
  const socket = new WebSocket(`ws://${host}:${ports.http}/talk`, ["one", "two"]);
  const next = async (data) => (data === undefined || socket.send(data), (await once(socket, "message"))[0].data);
  const log = [socket.readyState, await outcome(() => socket.send("early")), await next(), socket.protocol, await next("é"), await next("ping me"), await next("in parts")];
  for (const length of [0, 125, 126, 65535, 65536, 700_001]) log.push((await next("x".repeat(length))) === "x".repeat(length));
  log.push(await (await next(new Blob(["blob"]))).text());
  socket.binaryType = "arraybuffer";
  log.push([...new Uint8Array(await next(Uint16Array.of(1, 258)))], await outcome(() => socket.close(1001)));
  socket.send("leave");
  const [{ code, reason, wasClean }] = await once(socket, "close");
  const polite = new WebSocket(`http://${host}:${ports.http}`);
  polite.onopen = () => polite.close(3000, "done");
  const [farewell] = await once(polite, "close");
  const refused = new WebSocket(`ws://${host}:${ports.http}/refused`);
  const failure = await new Promise((resolve) => (refused.onerror = resolve));
  return [log, code, reason, wasClean, socket.readyState, farewell.code, farewell.wasClean, failure.type, await outcome(() => new WebSocket("ftp://x"))];
}

export async function ws({ ports }) {
  const { WebSocket } = await import("ws");
  const socket = new WebSocket(`ws://${host}:${ports.http}`, "chat", { headers: { authorization: "Ana" } });
  const log = record(socket, "open message pong close error");
  await once(socket, "message");
  for (const send of [() => socket.send("in parts"), () => socket.send(Buffer.from("bytes")), () => socket.send("ping me")]) await (send(), once(socket, "message"));
  await (socket.ping("mine"), once(socket, "pong"));
  socket.removeAllListeners("message").send(Buffer.alloc(300_000));
  const [large] = await once(socket, "message");
  await (socket.close(1000), once(socket, "close"));
  const [refusal] = await once(new WebSocket(`ws://${host}:${ports.http}/refused`), "error");
  return [log, large.length, socket.protocol, refusal.message];
}
