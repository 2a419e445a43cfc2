// zlib's streams and functions, each in the three styles.

import { adopt, Buffer, toBuffer } from "../buffer";
import { builtin } from "../builtins";
import { coded, invalidType, outOfRange, validateInteger, validateType } from "../errors";
import { bytes, classOf, query, view } from "../host";
import { defineLazily } from "../lazy";
import { complete, nextTick, report } from "../loop";
import { type Codec, codes, deflater, hosted, inflater, type Settings } from "./zlib-codecs";

type Done = (error?: unknown, result?: unknown) => void;

interface Format {
  make(options: Loose): Codec;
  /** The flush that ends the data. */
  finish: number;
  /** Has the host do the whole work, if it can. */
  quickly?(data: Uint8Array, options: Loose): Uint8Array | undefined;
}

const constants = Object.freeze({
  ...require("unenv/node/internal/zlib/constants"),
  ZSTD_COMPRESS: 10, ZSTD_DECOMPRESS: 11, ZSTD_e_continue: 0, ZSTD_e_flush: 1, ZSTD_e_end: 2, ZSTD_c_compressionLevel: 100, ZSTD_CLEVEL_DEFAULT: 3,
});
/** Less than this is left to the port, whose bytes are the same as zlib's. */
const worthHosting = 4096;
const binary = "an instance of Buffer, TypedArray, DataView, or ArrayBuffer";
const isBinary = (data: unknown): data is ArrayBuffer => ArrayBuffer.isView(data) || classOf(data).endsWith("ArrayBuffer");

function ranged(options: Loose, name: string, least: number, most: number, usual: number): number {
  const value = options?.[name];
  if (value === undefined || Number.isNaN(value)) return usual;
  validateType(value, `options.${name}`, "number");
  if (!Number.isFinite(value)) throw outOfRange(`options.${name}`, "a finite number", value);
  if (value < least || value > most) throw outOfRange(`options.${name}`, most === Infinity ? `>= ${least}` : `>= ${least} and <= ${most}`, value);
  return value;
}

function deflateFormat(codec: (settings: Settings) => Codec, header: "raw" | 0 | 16 | 32): Format {
  function make(options: Loose): Codec {
    const { dictionary } = options ?? {};
    if (dictionary !== undefined && !isBinary(dictionary)) throw invalidType("options.dictionary", binary, dictionary);
    const fromHeader = codec === inflater && header !== "raw" && !options?.windowBits;
    const bits = fromHeader ? 15 : Math.max(ranged(options, "windowBits", header === 16 && codec === deflater ? 9 : 8, 15, 15), 9);
    return codec({
      chunkSize: ranged(options, "chunkSize", 64, Infinity, 16384),
      windowBits: header === "raw" ? -bits : bits + header,
      level: ranged(options, "level", -1, 9, -1),
      memLevel: ranged(options, "memLevel", 1, 9, 8),
      strategy: ranged(options, "strategy", 0, 4, 0),
      dictionary: dictionary && view(dictionary),
    });
  }
  // The interpreter takes seconds for each megabyte, and the host milliseconds. But it knows no options, and words its errors otherwise.
  function quickly(data: Uint8Array, options: Loose): Uint8Array | undefined {
    if (data.length < worthHosting || ["dictionary", "info", "windowBits", "strategy", "finishFlush"].some((option) => options?.[option] !== undefined)) return undefined;
    const name = header === "raw" ? "deflate" : header === 16 || (header === 32 && data[0] === 0x1f) ? "gzip" : "zlib";
    try {
      return bytes(codec === deflater ? "compress" : "decompress", { name, code: options?.level ?? -1 }, data);
    } catch {
      return undefined;
    }
  }
  return { make, quickly, finish: constants.Z_FINISH };
}

function hostedFormat(operation: "compress" | "decompress", name: string, levelParameter = -1, usualLevel?: number): Format {
  const finish = constants.BROTLI_OPERATION_FINISH;
  return { make: (options) => hosted(operation, name, options?.params?.[levelParameter] ?? usualLevel, finish), finish };
}

export const formats: Record<string, Format> = {
  Deflate: deflateFormat(deflater, 0),
  Inflate: deflateFormat(inflater, 0),
  Gzip: deflateFormat(deflater, 16),
  Gunzip: deflateFormat(inflater, 16),
  DeflateRaw: deflateFormat(deflater, "raw"),
  InflateRaw: deflateFormat(inflater, "raw"),
  Unzip: deflateFormat(inflater, 32),
  BrotliCompress: hostedFormat("compress", "brotli", constants.BROTLI_PARAM_QUALITY, constants.BROTLI_DEFAULT_QUALITY),
  BrotliDecompress: hostedFormat("decompress", "brotli"),
  ZstdCompress: hostedFormat("compress", "zstd", constants.ZSTD_c_compressionLevel, constants.ZSTD_CLEVEL_DEFAULT),
  ZstdDecompress: hostedFormat("decompress", "zstd"),
};

/** An empty chunk that has this asks for that kind of flush. */
const flushing = Symbol("flush");
const state = Symbol("state");

/** Old libraries call a stream's constructor without `new`, so it is not a class. */
function streamClass(name: string, format: Format): Loose {
  const { Transform, finished } = builtin("stream");
  function Stream(this: Loose, options?: Loose): unknown {
    if (!(this instanceof Stream)) return Reflect.construct(Stream, [options]);
    const [flush, finishFlush] = [ranged(options, "flush", 0, 5, 0), ranged(options, "finishFlush", 0, 5, format.finish)];
    Object.assign(this, { [state]: { options, codec: format.make(options), flush, finishFlush }, bytesWritten: 0 });
    return Transform.call(this, { ...options, flush: undefined, encoding: null, objectMode: false, writableObjectMode: false });
  }

  /** Pushes output until the reader has enough, and goes on when it wants more. */
  function pump(self: Loose, output: Iterator<Uint8Array>, done: Done): void {
    if (self.destroyed) return done();
    try {
      for (let next; !(next = output.next()).done; ) {
        if (self.push(toBuffer(next.value)) || next.value.length < 1024) continue;
        self[state].resume = () => pump(self, output, done);
        return;
      }
    } catch (error) {
      return done(error);
    }
    self.bytesWritten = self[state].codec.used;
    if (self[state].codec.overrun) self.push(null);
    done();
  }

  const start = (self: Loose, input: Uint8Array, flush: number, done: Done): void =>
    complete(pump, self, self[state].codec.run(input, flush, flush === format.finish), done);

  Object.assign(Object.setPrototypeOf(Stream.prototype, Transform.prototype), {
    _transform(this: Loose, chunk: Loose, _: unknown, done: Done): void {
      start(this, chunk, chunk[flushing] ?? this[state].flush, done);
    },
    _flush(this: Loose, done: Done): void {
      start(this, new Uint8Array(0), this[state].finishFlush, done);
    },
    _read(this: Loose, size: number): void {
      const { resume } = this[state];
      this[state].resume = undefined;
      if (resume) complete(resume);
      else Transform.prototype._read.call(this, size);
    },
    flush(this: Loose, kind?: number | Done, done?: Done): void {
      if (typeof kind !== "number") [kind, done] = [format.finish === constants.Z_FINISH ? constants.Z_FULL_FLUSH : 1, kind ?? done];
      if (!this.writableEnded) this.write(Object.assign(Buffer.alloc(0), { [flushing]: kind }), done);
      else if (done && this.writableFinished) nextTick(done);
      else if (done) this.once("end", done);
    },
    /** The data stays valid, but is compressed as before. */
    params(this: Loose, level: number, strategy: number, done?: Done): void {
      format.make({ level, strategy });
      this.flush(constants.Z_SYNC_FLUSH, done);
    },
    reset(this: Loose): void {
      this[state].codec = format.make(this[state].options);
    },
    close(this: Loose, done?: Done): void {
      if (done) finished(this, done);
      this.destroy();
    },
  });
  Object.defineProperty(Stream.prototype, "_closed", { get(): boolean { return this.destroyed; } });
  return Object.defineProperty(Object.setPrototypeOf(Stream, Transform), "name", { value: name });
}

/** Checks the arguments of a function that takes all its data at once, and returns the work. */
function atOnce(name: string, data: unknown, options: Loose): () => unknown {
  if (typeof data !== "string" && !isBinary(data)) throw invalidType("buffer", `of type string or ${binary}`, data);
  const { make, finish, quickly } = formats[name];
  const [codec, flush, most] = [make(options), ranged(options, "finishFlush", 0, 5, finish), ranged(options, "maxOutputLength", 1, Infinity, Infinity)];
  return () => {
    const pieces: Uint8Array[] = [];
    const input = typeof data === "string" ? toBuffer(data) : view(data);
    const whole = quickly?.(input, options);
    let length = 0;
    for (const piece of whole ? [whole] : codec.run(input, flush, flush === finish)) {
      if ((length += piece.length) > most) throw coded(RangeError, "ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${most} bytes`);
      pieces.push(piece);
    }
    const buffer = whole ? adopt(whole) : Buffer.concat(pieces);
    return options?.info ? { buffer, engine: Object.assign(new zlib[name](options), { bytesWritten: codec.used }) } : buffer;
  };
}

function crc32(data: string | ArrayBufferView, value = 0): number {
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw invalidType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
  return query("crc32", { position: validateInteger(value, "value", 0, 2 ** 32 - 1) }, toBuffer(data));
}

const zlib: Loose = { crc32, constants, codes: Object.freeze({ ...codes, ...Object.fromEntries(Object.entries(codes).map(([name, code]) => [code, name])) }) };
for (const [name, value] of Object.entries(constants)) if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value });

for (const [title, format] of Object.entries(formats)) {
  const name = title[0].toLowerCase() + title.slice(1);
  defineLazily(zlib, { [title]: () => streamClass(title, format) }, true);
  zlib[`create${title}`] = (options?: object): unknown => new zlib[title](options);
  zlib[`${name}Sync`] = (data: unknown, options?: object): unknown => atOnce(title, data, options)();
  zlib[name] = (data: unknown, options: Loose, done?: Done): void => {
    if (typeof options === "function") [options, done] = [{}, options];
    validateType(done, "callback", "function");
    report(atOnce(title, data, options), done!);
  };
}

export default zlib;
