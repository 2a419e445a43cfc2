// The compressors under zlib. Deflate and gzip are a port of zlib itself; Brotli and Zstandard are the host's.

import * as pako from "pako";
import { Buffer } from "../buffer";
import { bytes } from "../host";

export interface Codec {
  /** Takes input, and yields all the output that it can. With `last`, the data must be complete. */
  run(input: Uint8Array, flush: number, last: boolean): Iterable<Uint8Array>;
  /** How many bytes of input it has used. */
  used: number;
  /** Set when a decompressor has met data that follows its own. */
  overrun?: boolean;
}

export interface Settings {
  chunkSize: number;
  windowBits: number;
  level: number;
  memLevel: number;
  strategy: number;
  dictionary?: Uint8Array;
}

export const codes: Record<string, number> = {
  Z_OK: 0, Z_STREAM_END: 1, Z_NEED_DICT: 2, Z_ERRNO: -1, Z_STREAM_ERROR: -2, Z_DATA_ERROR: -3, Z_MEM_ERROR: -4, Z_BUF_ERROR: -5, Z_VERSION_ERROR: -6,
};

const failure = (errno: number, message: string): Error => Object.assign(new Error(message), { errno, code: Object.keys(codes).find((name) => codes[name] === errno) });

/** Repeats a step of zlib for as long as it fills the room given for output. */
function* drain(stream: pako.ZStream, size: number, step: () => number): Generator<Uint8Array, number> {
  for (;;) {
    if (stream.avail_out === 0) Object.assign(stream, { output: new Uint8Array(size), next_out: 0, avail_out: size });
    const [from, status] = [stream.next_out, step()];
    if (stream.next_out > from) yield stream.output.subarray(from, stream.next_out);
    if (stream.avail_out > 0 || status !== pako.Z_OK) return status;
  }
}

/** As in zlib, `windowBits` also says which header there is. */
export function deflater({ chunkSize, windowBits, level, memLevel, strategy, dictionary }: Settings): Codec {
  const stream = new pako.ZStream();
  pako.zlibDeflateInit2(stream, level, 8, windowBits, memLevel, strategy as pako.Z_Strategy);
  if (dictionary) pako.zlibDeflateSetDictionary(stream, dictionary);
  return {
    used: 0,
    *run(input, flush) {
      Object.assign(stream, { input, next_in: 0, avail_in: input.length });
      this.used += input.length;
      yield* drain(stream, chunkSize, () => pako.zlibDeflate(stream, flush as pako.Z_FlushMode));
    },
  };
}

export function inflater({ chunkSize, windowBits, dictionary }: Settings): Codec {
  const stream = new pako.ZStream();
  pako.zlibInflateInit2(stream, windowBits);
  if (dictionary && windowBits < 0) pako.zlibInflateSetDictionary(stream, dictionary);
  let status: number = pako.Z_OK;
  let isGzip: boolean | undefined;

  function step(): number {
    const result = pako.zlibInflate(stream, pako.Z_NO_FLUSH);
    if (result !== pako.Z_NEED_DICT) return result;
    if (!dictionary || pako.zlibInflateSetDictionary(stream, dictionary) !== pako.Z_OK) throw failure(result, dictionary ? "Bad dictionary" : "Missing dictionary");
    return step();
  }

  return {
    used: 0,
    *run(input, _, last) {
      Object.assign(stream, { input, next_in: 0, avail_in: input.length });
      if (input.length > 0) isGzip ??= windowBits > 15 && input[0] === 0x1f;
      // A gzip file may have several members, and zeros after them.
      while (status !== pako.Z_STREAM_END || (isGzip && stream.avail_in > 0 && input[stream.next_in] !== 0)) {
        if (status === pako.Z_STREAM_END) pako.zlibInflateReset(stream);
        if ((status = yield* drain(stream, chunkSize, step)) !== pako.Z_STREAM_END) break;
      }
      this.used += input.length - stream.avail_in;
      this.overrun = stream.avail_in > 0;
      if (status < 0 && status !== pako.Z_BUF_ERROR) throw failure(status, stream.msg);
      if (last && status !== pako.Z_STREAM_END) throw failure(pako.Z_BUF_ERROR, "unexpected end of file");
    },
  };
}

/** The host keeps nothing between two steps, so this gives no output before the end of its input. */
export function hosted(operation: "compress" | "decompress", name: string, level: number | undefined, finish: number): Codec {
  let pieces: Uint8Array[] | undefined = [];
  return {
    used: 0,
    *run(input, flush) {
      this.used += input.length;
      pieces?.push(new Uint8Array(input));
      if (flush !== finish || !pieces) return;
      const whole = Buffer.concat(pieces);
      pieces = undefined;
      yield bytes(operation, { name, code: level }, whole);
    },
  };
}
