// The client of http2, with each stream as one request of the HTTP gate. A request is sent when its body has
// ended, and the gate passes no trailers, so gRPC cannot work.

import * as constants from "unenv/node/internal/http2/constants";
import { adopt, Buffer } from "../buffer";
import { coded } from "../errors";
import { nextTick } from "../loop";
import { joinHeaders } from "../net/http-message";
import { serverExports } from "../net/server";
import { checkTimeout, Socket } from "../net/socket";
import { Exchange } from "../transport";
import { EventEmitter } from "./emitter";
import stream from "./stream";
import { noListening, unavailable, unavailableExports } from "./unavailable";

type Done = (error?: Error | null) => void;

class ClientStream extends stream.Duplex {
  rstCode = 0;
  aborted = false;
  pending = false;
  #body: Buffer[] = [];
  #exchange: Exchange | undefined;
  #head = Promise.withResolvers<void>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    readonly session: Session,
    readonly sentHeaders: Record<string, Loose>,
  ) {
    super();
  }

  override _write(piece: Buffer, _: string, done: Done): void {
    this.#body.push(Buffer.from(piece));
    done();
  }

  override _final(done: Done): void {
    const { ":method": method, ":path": path = "/" } = this.sentHeaders;
    const named = Object.entries(this.sentHeaders).filter(([name, value]) => name[0] !== ":" && value !== undefined);
    const headers = named.flatMap(([name, value]) => [value].flat().map((one): [string, string] => [name, String(one)]));
    this.#exchange = new Exchange({ method, url: this.session.origin + path, headers, follow: false }, Buffer.concat(this.#body.splice(0)));
    this.#exchange.head.then(
      (head) =>
        nextTick(() => {
          this.#timer?.refresh();
          this.#head.resolve();
          this.emit("response", { ":status": head.status, ...joinHeaders(head.headers) }, constants.NGHTTP2_FLAG_END_HEADERS);
        }),
      (error) => this.destroy(error),
    );
    done();
  }

  override _read(): void {
    const take = (piece?: Uint8Array): void => {
      this.#timer?.refresh();
      this.push(piece ? adopt(piece) : null);
    };
    this.#head.promise.then(() => this.#exchange!.read()).then((piece) => nextTick(take, piece), (error) => this.destroy(error));
  }

  override _destroy(error: Error | null, done: Done): void {
    clearTimeout(this.#timer);
    this.#exchange?.abort(error);
    done(error);
  }

  setTimeout(delay: number, onTimeout?: () => void): this {
    clearTimeout(this.#timer);
    this.#timer = checkTimeout(delay) > 0 ? setTimeout(() => this.emit("timeout"), delay) : undefined;
    return onTimeout ? this.once("timeout", onTimeout) : this;
  }

  close(code = 0, done?: () => void): void {
    this.rstCode = code;
    if (done) this.once("close", done);
    this.destroy();
  }
}

const getDefaultSettings = (): object => ({
  headerTableSize: 4096, enablePush: true, initialWindowSize: 65535, maxFrameSize: 16384,
  maxConcurrentStreams: 2 ** 32 - 1, maxHeaderSize: 65535, maxHeaderListSize: 65535, enableConnectProtocol: false,
});

class Session extends EventEmitter {
  closed = false;
  destroyed = false;
  connecting = false;
  socket = new Socket();
  localSettings = getDefaultSettings();
  remoteSettings = getDefaultSettings();
  #streams = new Set<ClientStream>();

  constructor(readonly origin: string) {
    super();
    nextTick(() => {
      this.emit("connect", this, this.socket);
      this.emit("remoteSettings", this.remoteSettings);
    });
  }

  request(given?: Record<string, Loose>, options?: { endStream?: boolean; signal?: AbortSignal }): ClientStream {
    if (this.closed) throw coded(Error, "ERR_HTTP2_INVALID_SESSION", "The session has been destroyed");
    const headers: Record<string, Loose> = { ":method": "GET", ...Object.fromEntries(Object.entries(given ?? {}).map(([name, value]) => [name.toLowerCase(), value])) };
    if (/^application\/grpc($|\+)/.test(headers["content-type"])) unavailable("gRPC", "the HTTP gate passes no trailers; use the service's REST interface")();
    const started = new ClientStream(this, headers).once("close", () => {
      this.#streams.delete(started);
      if (this.closed) this.close();
    });
    this.#streams.add(started);
    if (options?.signal) stream.addAbortSignal(options.signal, started);
    return (options?.endStream ?? /^(GET|HEAD|DELETE)$/.test(headers[":method"])) ? started.end() : started;
  }

  close(done?: () => void): void {
    this.closed = true;
    if (done) this.once("close", done);
    if (this.#streams.size === 0) this.destroy();
  }

  destroy(error?: Error): void {
    if (this.destroyed) return;
    this.closed = this.destroyed = true;
    for (const open of this.#streams) open.destroy(error);
    nextTick(() => this.emit("close"));
  }

  // The connection itself is the gate's.
  setTimeout(): void {}
  settings(): void {}
  setLocalWindowSize(): void {}
  ref(): void {}
  unref(): void {}
  ping = unavailable("Http2Session.ping", "the connection is the HTTP gate's");
}

function connect(authority: string | URL, ...rest: unknown[]): Session {
  const session = new Session(new URL(authority).origin);
  const listener = rest.find((arg) => typeof arg === "function");
  return listener ? session.once("connect", listener as () => void) : session;
}

const { createServer } = serverExports("http2", "request");

export default {
  ...unavailableExports("http2", "performServerHandshake Http2ServerRequest Http2ServerResponse", noListening),
  ...unavailableExports("http2", "getPackedSettings getUnpackedSettings"),
  connect, constants: { ...constants }, getDefaultSettings, createServer, createSecureServer: createServer,
  sensitiveHeaders: Symbol("sensitiveHeaders"),
};
