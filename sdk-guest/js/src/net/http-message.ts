// The two kinds of message of the http module.

import { Buffer, toBuffer } from "../buffer";
import { coded, invalidType, validateType } from "../errors";
import { nextTick } from "../loop";
import stream from "../node/stream";

type HeaderValue = string | number | string[];
type Done = (error?: Error | null) => void;

export const isToken = (text: unknown): boolean => typeof text === "string" && /^[\w!#$%&'*+.^`|~-]+$/.test(text);
export const hasInvalidCharacter = (value: unknown): boolean => /[^\t\x20-\x7e\x80-\xff]/.test(value as string);

export function validateHeaderName(name: unknown, label = "Header name"): void {
  if (!isToken(name)) throw coded(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
}

export function validateHeaderValue(name: string, value: unknown): void {
  if (value === undefined) throw coded(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  if (hasInvalidCharacter(value)) throw coded(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
}

/** Of these headers, a second is dropped. */
const single = new Set(`age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since
  last-modified location max-forwards proxy-authorization referer retry-after server user-agent`.split(/\s+/));

export function joinHeaders(pairs: [string, string][]): Record<string, string | string[]> {
  const joined = new Map<string, Loose>();
  for (const [name, value] of pairs) {
    const earlier = joined.get(name);
    if (name === "set-cookie") joined.set(name, [...(earlier ?? []), value]);
    else if (earlier === undefined) joined.set(name, value);
    else if (!single.has(name)) joined.set(name, `${earlier}${name === "cookie" ? ";" : ","} ${value}`);
  }
  return Object.fromEntries(joined);
}

export class IncomingMessage extends stream.Readable {
  httpVersion = "1.1";
  httpVersionMajor = 1;
  httpVersionMinor = 1;
  complete = false;
  aborted = false;
  upgrade = false;
  url = "";
  method: string | null = null;
  statusCode: number | null = null;
  statusMessage: string | null = null;
  headers: Record<string, string | string[]> = {};
  rawHeaders: string[] = [];
  trailers = {};
  rawTrailers: string[] = [];
  declare req?: object;

  constructor(public socket?: Loose) {
    super();
  }

  get connection(): unknown {
    return this.socket;
  }

  set connection(socket: unknown) {
    this.socket = socket;
  }

  get headersDistinct(): Record<string, string[]> {
    const distinct = Object.create(null);
    for (let at = 0; at < this.rawHeaders.length; at += 2) (distinct[this.rawHeaders[at].toLowerCase()] ??= []).push(this.rawHeaders[at + 1]);
    return distinct;
  }

  setTimeout(delay: number, onTimeout?: () => void): this {
    if (onTimeout) this.on("timeout", onTimeout);
    this.socket.setTimeout(delay);
    return this;
  }

  override _read(): void {}

  override _destroy(error: Error | null, done: Done): void {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
      this.socket?.destroy?.((error as NodeJS.ErrnoException)?.code === "ECONNRESET" ? undefined : error);
    }
    nextTick(done, this.listenerCount("error") > 0 ? error : null);
  }
}

/** What a subclass does when more of the message is known. */
export const progress = Symbol("progress");
export const pieces = Symbol("pieces");

/** The gate takes a body whole, so this gathers it. */
export class OutgoingMessage extends stream.Stream {
  writable = true;
  destroyed = false;
  finished = false;
  writableFinished = false;
  writableCorked = 0;
  writableHighWaterMark = 65536;
  writableLength = 0;
  chunkedEncoding = false;
  shouldKeepAlive = true;
  socket: Loose = null;
  /** Set once the headers can no longer change. */
  _header: string | null = null;
  [pieces]: Buffer[] = [];
  #headers = new Map<string, [name: string, value: HeaderValue]>();

  get headersSent(): boolean {
    return Boolean(this._header);
  }

  get writableEnded(): boolean {
    return this.finished;
  }

  get connection(): unknown {
    return this.socket;
  }

  set connection(socket: unknown) {
    this.socket = socket;
  }

  setTimeout(delay: number, onTimeout?: () => void): this {
    if (onTimeout) this.on("timeout", onTimeout);
    if (this.socket) this.socket.setTimeout(delay);
    else this.once("socket", (socket) => socket.setTimeout(delay));
    return this;
  }

  #key(name: string, change?: string): string {
    if (change && this._header) throw coded(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${change} headers after they are sent to the client`);
    if (change === "set" || change === "append") validateHeaderName(name);
    validateType(name, "name", "string");
    return name.toLowerCase();
  }

  setHeader(name: string, value: HeaderValue): this {
    const key = this.#key(name, "set");
    validateHeaderValue(name, value);
    this.#headers.set(key, [name, value]);
    return this;
  }

  appendHeader(name: string, value: HeaderValue): this {
    const earlier = this.#headers.get(this.#key(name, "append"));
    validateHeaderValue(name, value);
    return earlier ? this.setHeader(earlier[0], [earlier[1], value].flat() as string[]) : this.setHeader(name, value);
  }

  setHeaders(headers: Loose): this {
    if (typeof headers?.keys !== "function" || typeof headers.get !== "function") throw invalidType("headers", "an instance of Headers or Map", headers);
    for (const name of headers.keys()) this.setHeader(name, (name === "set-cookie" && headers.getSetCookie?.()) || headers.get(name));
    return this;
  }

  getHeader(name: string): HeaderValue | undefined {
    return this.#headers.get(this.#key(name))?.[1];
  }

  hasHeader(name: string): boolean {
    return this.#headers.has(this.#key(name));
  }

  removeHeader(name: string): void {
    this.#headers.delete(this.#key(name, "remove"));
  }

  getHeaders(): Record<string, HeaderValue> {
    return Object.setPrototypeOf(Object.fromEntries([...this.#headers].map(([key, [, value]]) => [key, value])), null);
  }

  getHeaderNames(): string[] {
    return [...this.#headers.keys()];
  }

  getRawHeaderNames(): string[] {
    return [...this.#headers.values()].map(([name]) => name);
  }

  protected [progress](): void {}

  flushHeaders(): void {
    this._header ??= [...this.#headers.values()].map(([name, value]) => `${name}: ${value}\r\n`).join("") + "\r\n";
    this[progress]();
  }

  #refuse(error: Error, done?: Done): void {
    const heard = !this.destroyed;
    nextTick(() => {
      done?.(error);
      if (heard) this.emit("error", error);
    });
  }

  write(data: unknown, encoding?: Loose, done?: Done): boolean {
    if (typeof encoding === "function") return this.write(data, undefined, encoding);
    if (data === null) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    if (typeof data !== "string" && !(data instanceof Uint8Array)) throw invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", data);
    if (this.finished) this.#refuse(coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end"), done);
    else if (this.destroyed) this.#refuse(coded(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed"), done);
    if (this.finished || this.destroyed) return false;
    this[pieces].push(typeof data === "string" ? toBuffer(data, encoding) : Buffer.from(data));
    if (done) nextTick(done);
    this.flushHeaders();
    return true;
  }

  end(...args: Loose[]): this {
    const done = args.find((arg) => typeof arg === "function");
    const [data, encoding] = args.map((arg) => (arg === done ? undefined : arg));
    if (this.finished && data) this.write(data, encoding, done);
    else if (done && this.writableFinished) done(coded(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
    else if (done) this.once("finish", done);
    if (this.finished) return this;
    if (data) this.write(data, encoding);
    this.finished = true;
    this.flushHeaders();
    return this;
  }

  destroy(error?: Error): this {
    if (!this.destroyed) this.socket?.destroy(error);
    this.destroyed = true;
    return this;
  }

  cork(): void {}
  uncork(): void {}
  /** The gate sends no trailers. */
  addTrailers(): void {}
}
