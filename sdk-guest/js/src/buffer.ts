// Buffer, and how one is made. The buffer package loops over single bytes, which an interpreter cannot afford.

import { bytesMethods, compare, validateBytes } from "./buffer-methods";
import { numberMethods } from "./buffer-numbers";
import { codecOf, findCodec, utf8 } from "./encodings";
import { invalidType, outOfBounds, outOfRange, validateInteger, validateType } from "./errors";
import { classOf } from "./host";

/** The engine's limit. */
export const maxLength = 2 ** 31 - 1;

/** What a typed array's own methods make more of. */
class Bytes extends Uint8Array {}

/** Makes a Buffer of bytes that nothing else refers to. */
export const adopt = (data: Uint8Array): Buffer<ArrayBuffer> => Object.setPrototypeOf(data, Bytes.prototype) as Buffer<ArrayBuffer>;

/** Accepts what Node's functions accept as data. */
export function toBuffer(data: unknown, encoding?: string | null): Buffer {
  if (ArrayBuffer.isView(data)) return adopt(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return from(data, encoding);
}

function allocUnsafe(size: number): Buffer {
  if (typeof size !== "number") validateType(size, "size", "number");
  if (!(size >= 0 && size <= maxLength)) throw outOfRange("size", `>= 0 && <= ${maxLength}`, size);
  return adopt(new Uint8Array(size));
}

function fromArrayBuffer(memory: ArrayBuffer, givenOffset: unknown, givenLength: unknown): Buffer {
  const offset = Number(givenOffset) || 0;
  const length = givenLength === undefined ? undefined : Math.max(Number(givenLength) || 0, 0);
  if (offset > memory.byteLength) throw outOfBounds("offset");
  if (length! > memory.byteLength - offset) throw outOfBounds("length");
  return adopt(new Uint8Array(memory, offset, length));
}

function from(value: Loose, encoding?: unknown, length?: unknown): Buffer {
  if (typeof value === "string") return adopt((encoding && typeof encoding === "string" ? codecOf(encoding) : utf8).encode(value));
  if (typeof value === "object" && value !== null) {
    if (value instanceof Uint8Array || Array.isArray(value)) return adopt(new Uint8Array(value));
    if (classOf(value).endsWith("ArrayBuffer")) return fromArrayBuffer(value, encoding, length);
    const plain = value.valueOf?.();
    if (plain && plain !== value && (typeof plain === "string" || typeof plain === "object")) return from(plain, encoding, length);
    if (value.length !== undefined || ArrayBuffer.isView(value)) return adopt(new Uint8Array(typeof (value as Loose).length === "number" && (value as Loose).length > 0 ? value : 0));
    if (value.type === "Buffer" && Array.isArray(value.data)) return from(value.data);
    const text = value[Symbol.toPrimitive]?.("string");
    if (typeof text === "string") return from(text, encoding);
  }
  throw invalidType("first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value);
}

/** Its functions are enumerable, since packages such as safe-buffer copy them. */
const functions = {
  poolSize: 8192,
  from,
  allocUnsafe,
  allocUnsafeSlow: allocUnsafe,
  of: (...items: number[]): Buffer => from(items),
  isBuffer: (value: unknown): boolean => value instanceof Bytes,
  isEncoding: (encoding: unknown): boolean => typeof encoding === "string" && findCodec(encoding) !== undefined,
  alloc: (size: number, fill?: Loose, encoding?: BufferEncoding): Buffer => (fill === undefined || size === 0 ? allocUnsafe(size) : allocUnsafe(size).fill(fill, 0, size, encoding)),
  compare: (a: Uint8Array, b: Uint8Array): number => compare(validateBytes(a, "buf1"), validateBytes(b, "buf2")),

  byteLength(value: Loose, encoding?: string): number {
    if (typeof value === "string") return ((encoding && findCodec(encoding)) || utf8).encode(value).length;
    if (ArrayBuffer.isView(value) || classOf(value).endsWith("ArrayBuffer")) return value.byteLength;
    throw invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  },

  concat(list: Uint8Array[], length?: number): Buffer {
    if (!Array.isArray(list)) throw invalidType("list", "an instance of Array", list);
    let total = 0;
    for (let i = 0; i < list.length; i++) total += (list[i] instanceof Uint8Array ? list[i] : validateBytes(list[i], `list[${i}]`)).length;
    const joined = new Uint8Array(length === undefined || list.length === 0 ? total : validateInteger(length, "length", 0));
    for (let i = 0, at = 0; i < list.length && at < joined.length; at += list[i++].length) {
      joined.set(at + list[i].length > joined.length ? list[i].subarray(0, joined.length - at) : list[i], at);
    }
    return adopt(joined);
  },

  copyBytesFrom(source: Loose, offset = 0, length?: number): Buffer {
    if (!ArrayBuffer.isView(source) || source instanceof DataView) throw invalidType("view", "an instance of TypedArray", source);
    const start = validateInteger(offset, "offset", 0);
    return from(toBuffer((source as Uint8Array).subarray(start, length === undefined ? undefined : start + validateInteger(length, "length", 0))));
  },
};

function construct(value: unknown, encoding?: unknown, length?: unknown): Buffer {
  if (typeof value !== "number") return from(value, encoding, length);
  if (typeof encoding === "string") throw invalidType("string", "string", value);
  return allocUnsafe(value);
}

construct.prototype = Object.assign(Bytes.prototype, bytesMethods, numberMethods, { constructor: construct });
Object.defineProperties(construct, { name: { value: "Buffer" }, [Symbol.species]: { value: Bytes, configurable: true } });
for (const [name, of] of Object.entries({ parent: "buffer", offset: "byteOffset" })) {
  Object.defineProperty(Bytes.prototype, name, { get(): unknown { return ArrayBuffer.isView(this) ? Reflect.get(this, of) : undefined; } });
}

const Public = Object.setPrototypeOf(Object.assign(construct, functions), Uint8Array) as BufferConstructor;
type Public<T extends ArrayBufferLike = ArrayBufferLike> = Buffer<T>;
export { Public as Buffer };
