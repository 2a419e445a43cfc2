// A request of the http module. It goes to the HTTP gate, which has the connections and knows the proxy.

import { adopt, Buffer, toBuffer } from "../buffer";
import { coded, invalidType, validateType } from "../errors";
import { nextTick } from "../loop";
import stream from "../node/stream";
import { unavailable } from "../node/unavailable";
import { urlToHttpOptions } from "../node/url";
import { Exchange, type ResponseHead } from "../transport";
import { networkError, reset } from "./failure";
import { IncomingMessage, joinHeaders, OutgoingMessage, pieces, progress, validateHeaderName } from "./http-message";
import { active, attach, checkTimeout, Socket } from "./socket";

/** Reads the arguments of request: an address, options, or both, and then a listener. */
export function requestOptions(args: Loose[]): [Loose, (() => void) | undefined] {
  const given = args.filter((arg) => typeof arg !== "function");
  const isAddress = typeof given[0] === "string" || (given[0]?.href && given[0].protocol && given[0].path === undefined);
  if (isAddress) given[0] = urlToHttpOptions(typeof given[0] === "string" ? new URL(given[0]) : given[0]);
  return [Object.assign({}, ...given), args.find((arg) => typeof arg === "function")];
}

function hostOf({ hostname, host }: Loose): string {
  for (const [name, value] of Object.entries({ hostname, host })) {
    if (typeof (value ?? "") !== "string") throw invalidType(`options.${name}`, "of type string or one of undefined or null", value);
  }
  return hostname || host || "localhost";
}

function checkProtocol({ protocol, agent, _defaultAgent: usual }: Loose): string {
  const expected = usual?.protocol ?? "http:";
  if (agent && typeof agent.addRequest !== "function") throw invalidType("options.agent", "one of Agent-like Object, undefined, or false", agent);
  if (!protocol || protocol === expected || (agent && /^https?:$/.test(protocol))) return protocol || expected;
  throw coded(TypeError, "ERR_INVALID_PROTOCOL", `Protocol "${protocol}" not supported. Expected "${expected}"`);
}

export class ClientRequest extends OutgoingMessage {
  method: string;
  path: string;
  host: string;
  protocol: string;
  agent: unknown;
  res: IncomingMessage | null = null;
  aborted = false;
  reusedSocket = false;
  maxHeadersCount = null;
  declare timeout?: number;
  #origin: string;
  #port: number;
  /** Libraries time and end a request through its socket. Data passes over this one only after an upgrade. */
  #socket = new Socket();
  #exchange: Exchange | undefined;
  #scheduled = false;
  #failed = false;
  #closed = false;

  constructor(...args: Loose[]) {
    super();
    const [options, onResponse] = requestOptions(args);
    if (options.socketPath) unavailable("http.request with socketPath", "a plugin cannot open local sockets")();
    this.protocol = checkProtocol(options);
    this.agent = options.agent ?? options._defaultAgent;
    this.path = String(options.path || "/");
    if (/[^\x21-\xff]/.test(this.path)) throw coded(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
    validateType(options.method ?? "", "options.method", "string");
    if (options.method) validateHeaderName(options.method, "Method");
    this.method = options.method?.toUpperCase() || "GET";
    const [, host, port] = /^([^:]*|\[.*\]):(\d+)$/.exec(hostOf(options)) ?? ["", hostOf(options)];
    const usualPort = this.protocol === "https:" ? 443 : 80;
    this.host = host;
    this.#port = Number(options.port || port || options.defaultPort || usualPort);
    const authority = (/^[^[].*:|^:/.test(host) ? `[${host}]` : host) + (this.#port === usualPort ? "" : `:${this.#port}`);
    this.#origin = `${this.protocol}//${authority}`;

    this.#setHeaders(options.headers ?? {});
    if (Array.isArray(options.headers?.host)) throw invalidType("options.headers.host", "string", options.headers.host);
    if (options.setHost !== false && !this.hasHeader("host")) this.setHeader("Host", authority);
    if (options.auth && !this.hasHeader("authorization")) this.setHeader("Authorization", `Basic ${toBuffer(options.auth).toString("base64")}`);
    if (options.timeout !== undefined) checkTimeout(options.timeout, "timeout");
    if (onResponse) this.once("response", onResponse);
    this.#watchSocket(options.timeout ?? options.agent?.options?.timeout);
    if (options.signal) stream.addAbortSignal(options.signal, this as Loose);
  }

  #setHeaders(headers: Loose): void {
    if (!Array.isArray(headers)) for (const name of Object.keys(headers)) this.setHeader(name, headers[name]);
    else if (Array.isArray(headers[0])) for (const [name, value] of headers) this.appendHeader(name, value);
    else for (let at = 0; at < headers.length; at += 2) this.appendHeader(headers[at], headers[at + 1]);
  }

  #onTimeout = (): void => {
    this.emit("timeout");
    this.res?.emit("timeout");
  };

  #onError = (error: Error): void => {
    this.#failed = true;
    if (!this.res || this.listenerCount("error") > 0) this.emit("error", error);
  };

  #onClose = (): void => {
    this.#exchange?.abort(reset("aborted"));
    if (!this.res && !this.#failed) this.#onError(reset("socket hang up"));
    if (this.res && !this.res.complete) this.res.destroy(reset("aborted"));
    this.#close();
  };

  #watchSocket(timeout?: number): void {
    const socket = this.#socket.on("timeout", this.#onTimeout).on("error", this.#onError).on("close", this.#onClose);
    Object.assign(socket, { remotePort: this.#port }, this.protocol === "https:" && { encrypted: true, authorized: true, getPeerCertificate: () => ({}) });
    if (timeout) this.setTimeout(timeout);
    nextTick(() => {
      if (this.destroyed) return;
      this.emit("socket", (this.socket = socket));
      // The body is only gathered, so there is no reason to hold it back.
      if (/100-continue/i.test(String(this.getHeader("expect")))) setImmediate(() => this.destroyed || this.emit("continue"));
    });
  }

  #close(): void {
    if (this.#closed) return;
    this.#closed = this.destroyed = true;
    this.#socket.setTimeout(0).off("timeout", this.#onTimeout);
    this.emit("close");
  }

  protected override [progress](): void {
    this.#socket[active]();
    if (this.finished) nextTick(() => this.destroyed || this.writableFinished || this.#finish());
    if (this.#scheduled) return;
    this.#scheduled = true;
    nextTick(() => {
      this.#scheduled = false;
      if (!this.#exchange && !this.destroyed && this.#isWhole()) this.#send();
    });
  }

  #finish(): void {
    this.writableFinished = true;
    this.emit("finish");
  }

  /** A request need not be ended once its server would have all of it. */
  #isWhole(): boolean {
    const length = this.getHeader("content-length") ?? (this.method === "GET" && this[pieces].length === 0 ? 0 : Infinity);
    return this.finished || (Number(length) < Infinity && this[pieces].reduce((left, piece) => left - piece.length, Number(length)) <= 0);
  }

  #send(): void {
    const headers = Object.entries(this.getHeaders()).flatMap(([name, value]) =>
      (name === "cookie" ? [[value].flat().join("; ")] : [value].flat()).map((one): [string, string] => [name, String(one)]),
    );
    // A whole address as the path is meant for a proxy, and the gate has its own.
    const url = /^https?:\/\//i.test(this.path) ? this.path : this.#origin + this.path.replace(/^\/?/, "/");
    const op = /^websocket$/i.test(String(this.getHeader("upgrade"))) ? "webSocket" : "http";
    const exchange = (this.#exchange = new Exchange({ method: this.method, url, headers, follow: false }, Buffer.concat(this[pieces].splice(0)), op));
    exchange.head.then(
      (head) => nextTick(() => this.#respond(exchange, head)),
      (error) => this.#socket.destroy(networkError(error, "connect", this.host, this.#port)),
    );
  }

  #respond(exchange: Exchange, head: ResponseHead): void {
    const socket = this.#socket;
    if (socket.destroyed) return exchange.channel?.close();
    socket[active]();
    const res = Object.assign(new IncomingMessage(socket), {
      req: this, statusCode: head.status, statusMessage: head.statusText, headers: joinHeaders(head.headers), rawHeaders: head.headers.flat(),
    });
    this.res = res;
    if (exchange.channel) {
      res.upgrade = res.complete = true;
      socket.setTimeout(0).off("error", this.#onError).off("close", this.#onClose)[attach](exchange.channel);
      if (!this.emit("upgrade", res, socket, Buffer.alloc(0))) socket.destroy();
      return this.#close();
    }
    res._read = () =>
      void exchange.read().then(
        (piece) =>
          nextTick(() => {
            socket[active]();
            if ((res.complete = !piece)) socket.setTimeout(0);
            res.push(piece ? adopt(piece) : null);
            if (!piece) res.read(0);
          }),
        // Node says only "aborted", and the reader needs the cause.
        (error) => res.destroy(error.message === "aborted" ? error : reset(`aborted: ${error.message}`)),
      );
    res.once("end", () => nextTick(() => this.#close()));
    if (!this.emit("response", res)) res.resume();
  }

  override setTimeout(delay: number, onTimeout?: () => void): this {
    this.timeout = checkTimeout(delay);
    if (onTimeout) this.once("timeout", onTimeout);
    if (!this.#closed) this.#socket.setTimeout(delay);
    return this;
  }

  clearTimeout(onTimeout?: () => void): void {
    this.setTimeout(0, onTimeout);
  }

  abort(): void {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    // Before it has a socket, Node drops a request without a word.
    this.#failed ||= !this.socket;
    this.destroy();
  }

  override destroy(error?: Error): this {
    if (!this.destroyed) this.#socket.destroy(error);
    this.destroyed = true;
    return this;
  }

  setNoDelay(): void {}
  setSocketKeepAlive(): void {}
}
