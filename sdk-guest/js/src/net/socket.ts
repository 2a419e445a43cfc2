// A client's socket, over a connection of the TCP gate or a WebSocket of the HTTP gate.

import { adopt, Buffer } from "../buffer";
import { coded, invalidType, outOfRange, validateType } from "../errors";
import { complete, nextTick } from "../loop";
import stream from "../node/stream";
import { unavailable } from "../node/unavailable";
import { Channel } from "../transport";
import { isIP, validatePort } from "./address";
import { networkError } from "./failure";

type Done = (error?: Error | null) => void;

/** Libraries put their own names on sockets, so ours are symbols. */
export const attach = Symbol("attach");
export const detach = Symbol("detach");
export const active = Symbol("active");
export const connected = Symbol("connected");

/** Reads the arguments of connect: options, a port and a host, or a path. */
export function normalizeArgs(args: Loose[]): [Loose, (() => void) | null] {
  const [first, second] = args;
  const isPath = typeof first === "string" && !(Number(first) >= 0);
  const options = typeof first === "object" && first ? first : isPath ? { path: first } : { port: first, ...(typeof second === "string" && { host: second }) };
  return [args.length > 0 ? options : {}, typeof args.at(-1) === "function" ? args.at(-1) : null];
}

export function checkTimeout(delay: number, name = "msecs"): number {
  validateType(delay, name, "number");
  if (!(delay >= 0 && delay < Infinity)) throw outOfRange(name, "a non-negative finite number", delay);
  return Math.min(delay, 2 ** 31 - 1);
}

export class Socket extends stream.Duplex {
  connecting = false;
  bytesRead = 0;
  bytesWritten = 0;
  declare timeout?: number;
  declare remoteAddress?: string;
  declare remoteFamily?: string;
  declare remotePort?: number;
  declare _host?: string;
  #channel: Channel | undefined;
  /** Whether data can pass. Until then, a read and a write wait here. */
  #ready = false;
  #wantsData = false;
  #held: (() => void) | undefined;
  /** Ends the write that is under way. */
  #writing: Done | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options?: Loose) {
    super({ allowHalfOpen: Boolean(options?.allowHalfOpen), highWaterMark: options?.highWaterMark, emitClose: false });
    if (options?.signal) stream.addAbortSignal(options.signal, this);
    if (options?.fd !== undefined) unavailable("A socket on a file descriptor", "a plugin has only the connections that it dials")();
  }

  connect(...args: unknown[]): this {
    const [options, onConnect] = normalizeArgs(args);
    const { port, path } = options;
    const host = options.host || "localhost";
    if (port === undefined && !path) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified');
    if (path) validateType(path, "options.path", "string");
    else if (typeof port !== "number" && typeof port !== "string") throw invalidType("options.port", "one of type number or string", port);
    validateType(host, "options.host", "string");
    for (const [name, type] of Object.entries({ lookup: "function", autoSelectFamily: "boolean", localPort: "number" } as const)) {
      if ((options[name] ?? undefined) !== undefined) validateType(options[name], `options.${name}`, type);
    }
    const number = path ? 0 : validatePort(port);
    if (this.destroyed && options.signal?.aborted) return this;
    if (this.destroyed) (this as Loose)._undestroy();
    if (onConnect) this.once("connect", onConnect);
    this[detach]()?.close();
    this.connecting = true;
    this._host = host;
    if (path) {
      const refused = Object.assign(new Error(`connect EACCES ${path}: a plugin cannot open a local socket, so give it a host and a port`), { code: "EACCES" });
      nextTick(() => this.destroy(networkError(refused, "connect")));
      return this;
    }
    this.#channel = Channel.open("dial", `${host.includes(":") ? `[${host}]` : host}:${number}`, (error, about) => {
      if (error) return void this.destroy(networkError(error, "connect", host, number));
      Object.assign(this, { connecting: false, remoteAddress: about.address, remoteFamily: `IPv${isIP(about.address)}`, remotePort: number });
      if (!isIP(host)) this.emit("lookup", null, about.address, isIP(about.address), host);
      if (this.#channel) this[connected](this.#channel);
      this.emit("connect");
      this.emit("ready");
    });
    return this;
  }

  protected [connected](channel: Channel): void {
    this[attach](channel);
  }

  /** Makes the socket a channel's owner. Unless it is ready, data still waits. */
  [attach](channel: Channel, ready = true): void {
    this.#channel = channel;
    if (!(this.#ready = ready)) return;
    const held = this.#held;
    this.#held = undefined;
    this[active]();
    held?.();
    if (this.#wantsData) this._read();
    else this.read(0); // so that the peer's hanging up is noticed
  }

  /** Gives up the channel, which stays open. */
  [detach](): Channel | undefined {
    const channel = this.#channel;
    this.#channel = undefined;
    this.#ready = false;
    return channel;
  }

  [active](): void {
    this.#timer?.refresh();
  }

  override _read(): void {
    if ((this.#wantsData = !this.#ready)) return;
    const channel = this.#channel!;
    channel.step("socketRead", (error, piece: Uint8Array) => {
      if (channel !== this.#channel) return;
      if (error) return void this.destroy(networkError(error, "read"));
      this[active]();
      this.bytesRead += piece.length;
      this.push(piece.length > 0 ? adopt(piece) : null);
      if (piece.length === 0) this.read(0);
    });
  }

  /** Runs a step of writing, as soon as data can pass. */
  #whenReady(done: Done, step: (channel: Channel, then: Done) => void): void {
    if (!this.#channel && !this.connecting) return done(coded(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    this.#writing = done;
    const run = (): void =>
      step(this.#channel!, (error) => {
        this.#writing = undefined;
        this[active]();
        done(error && networkError(error, "write"));
      });
    if (this.#ready) run();
    else this.#held = run;
  }

  override _write(piece: Buffer, _: string, done: Done): void {
    this.bytesWritten += piece.length;
    this.#whenReady(done, (channel, then) => (piece.length > 0 ? channel.write(piece, then) : then()));
  }

  override _writev(pieces: { chunk: Buffer }[], done: Done): void {
    this._write(Buffer.concat(pieces.map(({ chunk }) => chunk)), "buffer", done);
  }

  override _final(done: Done): void {
    if (!this.#channel && !this.connecting) return done();
    this.#whenReady(done, (channel, then) => channel.step("socketEnd", then));
  }

  override _destroy(error: Error | null, done: Done): void {
    const writing = this.#writing;
    this.#writing = this.#held = undefined;
    this.connecting = false;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this[detach]()?.close();
    if (writing) nextTick(writing, error ?? coded(Error, "ERR_SOCKET_CLOSED", "Socket is closed"));
    done(error);
    complete(() => this.emit("close", Boolean(error)));
  }

  setTimeout(delay: number, onTimeout?: () => void): this {
    if (this.destroyed) return this;
    const checked = checkTimeout(delay);
    if (onTimeout !== undefined) validateType(onTimeout, "callback", "function");
    this.timeout = delay;
    clearTimeout(this.#timer);
    this.#timer = checked > 0 ? setTimeout(() => this.emit("timeout"), checked).unref() : undefined;
    if (onTimeout) this[checked > 0 ? "once" : "off"]("timeout", onTimeout);
    return this;
  }

  destroySoon(): void {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", () => this.destroy());
  }

  resetAndDestroy(): this {
    return this.destroy();
  }

  get pending(): boolean {
    return !this.#channel || this.connecting;
  }

  get readyState(): string {
    if (this.connecting) return "opening";
    return this.readable ? (this.writable ? "open" : "readOnly") : this.writable ? "writeOnly" : "closed";
  }

  get bufferSize(): number {
    return this.writableLength;
  }

  /** The local address would tell where the user is, so it reads as unspecified. */
  address(): object {
    return this.pending ? {} : { address: this.localAddress, family: this.remoteFamily, port: this.localPort };
  }

  get localAddress(): string | undefined {
    return this.pending ? undefined : this.remoteFamily === "IPv6" ? "::" : "0.0.0.0";
  }

  get localPort(): number | undefined {
    return this.pending ? undefined : 0;
  }
}

// The host sends without delay and keeps connections alive, and no socket keeps a server running.
for (const name of ["setNoDelay", "setKeepAlive", "ref", "unref"]) {
  (Socket.prototype as Loose)[name] = function (this: Socket): Socket {
    return this;
  };
}

export function connect(...args: unknown[]): Socket {
  const [options, onConnect] = normalizeArgs(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options, onConnect);
}
