// The web's streams, with those that change text or compress.

import { ReadableStream, TransformStream, WritableStream } from "web-streams-polyfill";
import { invalidType, invalidValue } from "../errors";
import { classOf, view } from "../host";
import { asInterface } from "./events";
import { TextDecoder, TextEncoder } from "./text";

export * from "web-streams-polyfill";

type Pieces = Iterable<string | Uint8Array>;

/** Passes each chunk through a function, which at the end is called without one. */
class Converter {
  readonly #stream: TransformStream;

  constructor(convert: (chunk: Loose, last: boolean) => Pieces) {
    const pass = (pieces: Pieces, to: { enqueue(piece: unknown): void }): void => {
      for (const piece of pieces) if (piece.length > 0) to.enqueue(piece);
    };
    this.#stream = new TransformStream({ transform: (chunk, to) => pass(convert(chunk, false), to), flush: (to) => pass(convert(undefined, true), to) });
  }

  get readable(): unknown { return this.#stream.readable; }
  get writable(): unknown { return this.#stream.writable; }
}

export class TextDecoderStream extends Converter {
  constructor(...options: ConstructorParameters<typeof TextDecoder>) {
    const decoder = new TextDecoder(...options);
    super((chunk, last) => [decoder.decode(chunk, { stream: !last })]);
    Object.assign(this, { encoding: decoder.encoding, fatal: decoder.fatal, ignoreBOM: decoder.ignoreBOM });
  }
}

export class TextEncoderStream extends Converter {
  readonly encoding = "utf-8";

  constructor() {
    /** The first half of a character whose second is in the next chunk. */
    let held = "";
    super((chunk, last) => {
      const text = held + (last ? "" : `${chunk}`);
      held = !last && /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
      return [new TextEncoder().encode(text.slice(0, text.length - held.length))];
    });
  }
}

function zipping(format: string, names: Record<string, string>): (chunk: Loose, last: boolean) => Pieces {
  if (!Object.hasOwn(names, format)) throw invalidValue("format", format);
  const { make, finish } = require("../node/zlib").formats[names[format]];
  const codec = make();
  return (chunk, last) => {
    if (!last && !ArrayBuffer.isView(chunk) && classOf(chunk) !== "ArrayBuffer") throw invalidType("chunk", "an instance of ArrayBuffer, TypedArray, or DataView", chunk);
    return Array.from(codec.run(last ? new Uint8Array(0) : view(chunk), last ? finish : 0, last), (piece: Uint8Array) => piece.slice());
  };
}

export class CompressionStream extends Converter {
  constructor(format: string) {
    super(zipping(format, { gzip: "Gzip", deflate: "Deflate", "deflate-raw": "DeflateRaw", brotli: "BrotliCompress" }));
  }
}

export class DecompressionStream extends Converter {
  constructor(format: string) {
    super(zipping(format, { gzip: "Gunzip", deflate: "Inflate", "deflate-raw": "InflateRaw", brotli: "BrotliDecompress" }));
  }
}

for (const [name, Kind] of Object.entries({ TextDecoderStream, TextEncoderStream, CompressionStream, DecompressionStream })) asInterface(Kind, name);

/** The stream module finds a web stream's end, and ends it, by two symbols. The package shows both only in its own fields. */
for (const [{ prototype }, controller] of [[ReadableStream, "_readableStreamController"], [WritableStream, "_writableStreamController"]] as const) {
  const closings = new WeakMap<object, object>();
  Object.defineProperties(prototype, {
    [Symbol.for("nodejs.webstream.isClosedPromise")]: { get(): object { return closings.get(this) ?? closings.set(this, closing(this)).get(this)!; } },
    [Symbol.for("nodejs.webstream.controllerErrorFunction")]: { value(this: Loose, error: unknown): void { this[controller].error(error); } },
  });
}

function closing(stream: Loose): object {
  const ending = Promise.withResolvers<void>();
  let state: string;
  function set(next: string): void {
    if ((state = next) === "closed") ending.resolve();
    else if (state === "errored") queueMicrotask(() => ending.reject(stream._storedError));
  }
  set(stream._state);
  Object.defineProperty(stream, "_state", { get: () => state, set });
  return ending;
}
