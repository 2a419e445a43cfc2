// The body that requests and responses share. It becomes a ReadableStream only for code that asks for one.

import type { ReadableStream } from "web-streams-polyfill";
import { Buffer } from "../buffer";
import { Blob, bytesOf, encodeForm, FormData } from "./blob";
import type { Headers } from "./headers";
import { TextDecoder } from "./text";

type Source = Iterable<Uint8Array> | AsyncIterable<Uint8Array | string>;

const tag = (value: unknown): unknown => (value as Record<symbol, unknown>)[Symbol.toStringTag];

/** A body's pieces, and the content type that it implies. */
function extract(init: unknown): [Source, string?] {
  if (init instanceof FormData) return extract(encodeForm(init));
  if (init instanceof Blob) return [[bytesOf(init)], init.type];
  if (init instanceof ArrayBuffer || ArrayBuffer.isView(init)) return [[new Uint8Array(bytesOf(init))]];
  if (typeof init === "object" && Symbol.asyncIterator in init!) return [init as Source];
  const type = tag(init) === "URLSearchParams" ? "application/x-www-form-urlencoded" : "text/plain";
  return [[bytesOf(String(init))], `${type};charset=UTF-8`];
}

export class Body {
  #source: Source | null = null;
  #stream: ReadableStream<Uint8Array> | undefined;
  #used = false;

  constructor(
    init: unknown,
    readonly headers: Headers,
  ) {
    if (init === undefined || init === null) return;
    const [source, type] = extract(init);
    this.#source = source;
    if (type && !headers.has("content-type")) headers.set("content-type", type);
  }

  /** Takes a copy of the body for a clone, leaving the original readable. */
  protected fork(): unknown {
    if (this.bodyUsed) throw new TypeError("Body has already been consumed.");
    if (!this.#source) return null;
    if (Array.isArray(this.#source)) return this.#source[0];
    const [mine, theirs] = this.body!.tee();
    this.#source = this.#stream = mine;
    return theirs;
  }

  get body(): ReadableStream<Uint8Array> | null {
    if (!this.#source) return null;
    this.#stream ??= require("./streams").ReadableStream.from(this.#source) as ReadableStream<Uint8Array>;
    return (this.#source = this.#stream);
  }

  get bodyUsed(): boolean {
    return this.#used || (this.#stream?.locked ?? false);
  }

  async bytes(): Promise<Uint8Array> {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    this.#used = this.#source !== null;
    const pieces: Uint8Array[] = [];
    for await (const piece of this.#source ?? []) pieces.push(bytesOf(piece));
    return new Uint8Array(Buffer.concat(pieces).buffer);
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }

  async formData(): Promise<FormData> {
    return require("./form").parseForm(this.headers.get("content-type") ?? "", await this.bytes());
  }

  async blob(): Promise<Blob> {
    return new Blob([await this.bytes()], { type: this.headers.get("content-type") ?? "" });
  }
}
