import { Buffer } from "../buffer";
import { Exchange } from "../transport";
import { objectURLs } from "./blob";
import { Body } from "./body";
import { AbortController, type AbortSignal } from "./abort";
import { Headers, type HeadersInit } from "./headers";

interface RequestInit {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
  redirect?: "follow" | "manual" | "error";
  signal?: AbortSignal | null;
}

interface ResponseInit {
  status?: number;
  statusText?: string;
  headers?: HeadersInit;
}

const redirects = [301, 302, 303, 307, 308];
const bodiless = [204, 205, 304];
const cancelled = Symbol("cancelled");

/** Options that mean something only in a browser. A request just shows them. */
const shown = { cache: "default", credentials: "same-origin", integrity: "", keepalive: false, mode: "cors", referrer: "about:client", referrerPolicy: "", duplex: "half", destination: "" };

function parseURL(input: unknown): string {
  try {
    return new URL(String(input)).href;
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${String(input)}`, { cause });
  }
}

export class Request extends Body {
  readonly url: string;
  readonly method: string;
  readonly redirect: NonNullable<RequestInit["redirect"]>;
  readonly signal: AbortSignal;

  constructor(input: unknown, init?: RequestInit) {
    const base = input instanceof Request ? input : undefined;
    const body = init?.body ?? base?.fork();
    super(body, new Headers(init?.headers ?? base?.headers));
    this.url = base?.url ?? parseURL(input);
    this.method = (init?.method ?? base?.method ?? "GET").toUpperCase();
    this.redirect = init?.redirect ?? base?.redirect ?? "follow";
    this.signal = init?.signal ?? base?.signal ?? new AbortController().signal;
    for (const [name, usual] of Object.entries(shown)) (this as Loose)[name] = (init as Loose)?.[name] ?? (base as Loose)?.[name] ?? usual;
    if (/^\w+:\/\/[^/]*@/.test(this.url)) throw new TypeError("Request cannot be constructed from a URL that includes credentials");
    if (body !== undefined && body !== null && (this.method === "GET" || this.method === "HEAD")) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
  }

  clone(): Request {
    return new Request(this);
  }

  get [Symbol.toStringTag](): string {
    return "Request";
  }
}

export class Response extends Body {
  readonly status: number;
  readonly statusText: string;
  url = "";
  redirected = false;
  type = "default";

  constructor(body?: unknown, init?: ResponseInit) {
    super(body, new Headers(init?.headers));
    this.status = init?.status ?? 200;
    this.statusText = init?.statusText ?? "";
    if (!(this.status >= 200 && this.status <= 599)) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    if (body !== undefined && body !== null && bodiless.includes(this.status)) throw new TypeError(`Response constructor: Invalid response status code ${this.status}`);
  }

  static json(value: unknown, init?: ResponseInit): Response {
    const headers = new Headers(init?.headers);
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    return new Response(JSON.stringify(value), { ...init, headers });
  }

  static redirect(url: unknown, status = 302): Response {
    return new Response(null, { status, headers: { location: parseURL(url) } });
  }

  static error(): Response {
    return Object.assign(new Response(), { status: 0, type: "error" });
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    const { status, statusText, headers, url, redirected, type } = this;
    return Object.assign(new Response(this.fork(), { headers }), { status, statusText, url, redirected, type });
  }

  get [Symbol.toStringTag](): string {
    return "Response";
  }
}

/** Not a generator, whose return would wait for a read that may never end. */
function pieces(exchange: Exchange, signal: AbortSignal, done: () => void): AsyncIterableIterator<Uint8Array> {
  const iterator: AsyncIterableIterator<Uint8Array> = {
    [Symbol.asyncIterator]: () => iterator,
    async next() {
      try {
        const value = await exchange.read();
        if (value) return { value, done: false };
      } catch (cause) {
        done();
        signal.throwIfAborted();
        if (cause !== cancelled) throw new TypeError(`terminated: ${(cause as Error).message}`, { cause });
      }
      return iterator.return!();
    },
    async return() {
      exchange.abort(cancelled);
      done();
      return { value: undefined, done: true };
    },
  };
  return iterator;
}

/** Answers a data: or blob: address, which needs no request. */
function local(url: string): Response {
  const [, type, base64, data] = /^data:([^,]*?)(; *base64)?,([^#]*)/i.exec(url) ?? [];
  if (data === undefined && !objectURLs.has(url)) throw new TypeError("fetch failed: the address holds no data");
  if (data === undefined) return new Response(objectURLs.get(url), { statusText: "OK" });
  const text = data.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  const headers = { "content-type": type.includes("/") ? type : `text/plain${type || ";charset=US-ASCII"}` };
  return new Response(Buffer.from(text, base64 ? "base64" : "latin1"), { statusText: "OK", headers });
}

export async function fetch(input: unknown, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const { method, url, signal } = request;
  signal.throwIfAborted();
  if (/^(data|blob):/.test(url)) return Object.assign(local(url), { url, type: "basic" });
  const body = await request.bytes();
  signal.throwIfAborted();
  if (!request.headers.has("accept")) request.headers.set("accept", "*/*");
  if (!request.headers.has("user-agent")) request.headers.set("user-agent", "node");

  const exchange = new Exchange({ method, url, headers: [...request.headers], follow: request.redirect === "follow" }, body);
  const abort = (): void => exchange.abort(signal.reason);
  const done = (): void => signal.removeEventListener("abort", abort);
  signal.addEventListener("abort", abort);
  try {
    const head = await exchange.head;
    if (request.redirect === "error" && redirects.includes(head.status)) throw new Error("unexpected redirect");
    const empty = method === "HEAD" || bodiless.includes(head.status);
    const source = pieces(exchange, signal, done);
    if (empty) await source.return!();
    const response = new Response(empty ? null : source, { headers: head.headers });
    return Object.assign(response, { status: head.status, statusText: head.statusText, url: head.url, redirected: head.url !== url.split("#")[0], type: "basic" });
  } catch (cause) {
    abort();
    done();
    signal.throwIfAborted();
    // Node says only "fetch failed". Servers pass on the message alone, and the reader needs the cause.
    throw new TypeError(`fetch failed: ${(cause as Error).message}`, { cause });
  }
}
