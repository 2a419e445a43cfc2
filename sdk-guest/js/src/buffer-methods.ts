// The methods of a Buffer that deal in runs of bytes and in text.

import { type Codec, codecOf, codecs } from "./encodings";
import { invalidType, invalidValue, outOfBounds, outOfRange, validateInteger, validateType } from "./errors";

const plain = Uint8Array.prototype;
const typedName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(plain), Symbol.toStringTag)!.get!;
const isBytes = (value: unknown): value is Uint8Array => typedName.call(value) === "Uint8Array";

/** How many bytes of a Buffer are shown. */
export const shown = { most: 50 };

export function validateBytes(value: unknown, name: string): Uint8Array {
  if (!isBytes(value)) throw invalidType(name, "an instance of Buffer or Uint8Array", value);
  return value;
}

export function compare(a: Uint8Array, b: Uint8Array): number {
  for (let i = 0, end = Math.min(a.length, b.length); i < end; i++) if (a[i] !== b[i]) return a[i] < b[i] ? -1 : 1;
  return Math.sign(a.length - b.length);
}

/** Returns a whole number from least to most. It calls nothing for the usual one. */
const clamp = (n: number, least: number, most: number): number =>
  typeof n === "number" && n === (n | 0) && n >= least && n <= most ? n : Math.min(Math.max(Math.trunc(n) || 0, least), most);

function part(data: Uint8Array, start = 0, end?: number): Uint8Array {
  const { length } = data;
  const from = clamp(start, 0, length);
  const to = end === undefined ? length : clamp(end, from, length);
  return new Uint8Array(data.buffer, data.byteOffset + from, to - from);
}

function subarray(this: Uint8Array, start = 0, end = this.length): Uint8Array {
  const from = Math.trunc(start);
  const to = Math.trunc(end);
  return Object.setPrototypeOf(part(this, from < 0 ? from + this.length : from, to < 0 ? to + this.length : to), Buffer.prototype);
}

function toString(this: Uint8Array, encoding?: string, start?: number, end?: number): string {
  return codecOf(encoding).decode(part(this, start, end));
}

function put(target: Uint8Array, codec: Codec, text: string, offset: number, most: number): number {
  validateType(text, "argument", "string");
  const data = codec.encode(text);
  const room = Math.min(most, target.length - offset);
  const length = data.length <= room ? data.length : (codec.fit?.(data, room) ?? room);
  target.set(length < data.length ? data.subarray(0, length) : data, offset);
  return length;
}

function search(data: Uint8Array, value: unknown, given: unknown, encoding: unknown, forward: boolean): number {
  if (typeof given === "string") [given, encoding] = [undefined, given];
  const next = forward ? plain.indexOf : plain.lastIndexOf;
  let at = given === undefined ? NaN : Math.trunc(Number(given));
  if (Number.isNaN(at)) at = forward ? 0 : data.length;
  if (typeof value === "number") return next.call(data, value & 0xff, at);
  if (typeof value !== "string" && !isBytes(value)) throw invalidType("value", "one of type number or string or an instance of Buffer or Uint8Array", value);
  // One ASCII character is the usual case, as in a search for the end of a line.
  if (typeof value === "string" && value.length === 1 && value < "\x80" && encoding === undefined) return next.call(data, value.charCodeAt(0), at);
  const codec = codecOf(encoding);
  let wanted = typeof value === "string" ? codec.encode(value) : value;
  if (at < 0) at += data.length;
  if (wanted.length === 0) return Math.min(Math.max(at, 0), data.length);
  const unit = codec === codecs.ucs2 ? 2 : 1;
  wanted = part(wanted, 0, wanted.length - (wanted.length % unit));
  const last = data.length - wanted.length;
  for (at = forward ? Math.max(at, 0) : Math.min(at, last); at >= 0 && (at = next.call(data, wanted[0], at)) >= 0 && at <= last; at += forward ? 1 : -1) {
    let same = 1;
    while (same < wanted.length && data[at + same] === wanted[same]) same++;
    if (same === wanted.length && at % unit === 0) return at;
  }
  return -1;
}

function place(value: unknown, name: string, usual: number, most = Infinity): number {
  const at = value === undefined ? usual : Math.floor(Number(value)) || 0;
  if (at < 0 || at > most) throw outOfRange(name, most === Infinity ? ">= 0" : `>= 0 && <= ${most}`, at);
  return at;
}

const swap = (size: number) =>
  function (this: Uint8Array): Uint8Array {
    if (this.length % size) throw Object.assign(new RangeError(`Buffer size must be a multiple of ${size * 8}-bits`), { code: "ERR_INVALID_BUFFER_SIZE" });
    for (let at = 0; at < this.length; at += size) for (let i = at, j = at + size - 1; i < j; i++, j--) [this[i], this[j]] = [this[j], this[i]];
    return this;
  };

function inspect(this: Uint8Array, _?: number, options?: object, show?: Loose): string {
  const more = this.length - shown.most;
  let text = part(this, 0, shown.most).toHex().replace(/..(?!$)/g, "$& ") + (more > 0 ? ` ... ${more} more byte${more > 1 ? "s" : ""}` : "");
  // Listing the keys lists each byte too.
  const extras = show && this.length < 10_000 ? Object.entries(this).slice(this.length) : [];
  if (extras.length > 0) text += (text && ", ") + show(Object.fromEntries(extras), { ...options, breakLength: Infinity, compact: true }).slice(2, -2);
  return `<${this.constructor.name} ${text}>`;
}

export const bytesMethods: Record<string | symbol, unknown> & ThisType<Uint8Array> = {
  subarray,
  slice: subarray,
  toString,
  toLocaleString: toString,
  inspect,
  [Symbol.for("nodejs.util.inspect.custom")]: inspect,
  swap16: swap(2),
  swap32: swap(4),
  swap64: swap(8),

  toJSON(): object {
    return { type: "Buffer", data: Array.from(this) };
  },

  equals(other: Uint8Array): boolean {
    return validateBytes(other, "otherBuffer").length === this.length && compare(this, other) === 0;
  },

  compare(target: Uint8Array, targetStart = 0, targetEnd?: number, sourceStart = 0, sourceEnd?: number): number {
    const range = (data: Uint8Array, name: string, start: number, end = data.length): Uint8Array =>
      part(data, validateInteger(start, `${name}Start`, 0), validateInteger(end, `${name}End`, 0, data.length));
    const other = range(validateBytes(target, "target"), "target", targetStart, targetEnd);
    return compare(range(this, "source", sourceStart, sourceEnd), other);
  },

  copy(target: ArrayBufferView, targetStart?: number, sourceStart?: number, sourceEnd?: number): number {
    validateBytes(this, "source");
    const into = target instanceof Uint8Array ? target : ArrayBuffer.isView(target) ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength) : validateBytes(target, "target");
    const [at, start] = [place(targetStart, "targetStart", 0), place(sourceStart, "sourceStart", 0, this.length)];
    const data = part(this, start, Math.min(place(sourceEnd, "sourceEnd", this.length), start + into.length - at));
    if (data.length > 0) into.set(data, at);
    return data.length;
  },

  indexOf(value: unknown, offset?: unknown, encoding?: unknown): number {
    return search(this, value, offset, encoding, true);
  },

  lastIndexOf(value: unknown, offset?: unknown, encoding?: unknown): number {
    return search(this, value, offset, encoding, false);
  },

  includes(value: unknown, offset?: unknown, encoding?: unknown): boolean {
    return search(this, value, offset, encoding, true) >= 0;
  },

  write(text: string, offset?: Loose, length?: Loose, encoding?: string): number {
    if (typeof offset === "string" && length === undefined) [offset, encoding] = [0, offset];
    else if (typeof length === "string") [length, encoding] = [undefined, length];
    const at = offset === undefined ? 0 : validateInteger(offset, "offset", 0, this.length);
    return put(this, codecOf(encoding || undefined), text, at, length === undefined ? Infinity : validateInteger(length, "length", 0, this.length));
  },

  fill(value: Loose, offset?: Loose, end?: Loose, encoding?: string): Uint8Array {
    if (typeof value === "string" && typeof offset === "string") [offset, end, encoding] = [0, undefined, offset];
    else if (typeof value === "string" && typeof end === "string") [end, encoding] = [undefined, end];
    if (typeof value === "string" && encoding) validateType(encoding, "encoding", "string");
    const pattern = typeof value === "string" && value ? codecOf(encoding || undefined).encode(value) : ArrayBuffer.isView(value) && new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    const span = offset === undefined ? part(this) : part(this, validateInteger(offset, "offset", 0), end === undefined ? end : validateInteger(end, "end", 0, this.length));
    if (!pattern) span.fill(Number(value));
    else if (span.length > 0) {
      if (pattern.length === 0) throw invalidValue("value", value);
      span.set(pattern.subarray(0, span.length));
      for (let done = pattern.length; done < span.length; done *= 2) span.copyWithin(done, 0, done);
    }
    return this;
  },
};

// Node does not document these, but parsers use them.
for (const name of "ascii base64 base64url hex latin1 ucs2 utf8".split(" ")) {
  bytesMethods[`${name}Slice`] = function (this: Uint8Array, start?: number, end?: number): string {
    return codecs[name].decode(part(this, start, end));
  };
  bytesMethods[`${name}Write`] = function (this: Uint8Array, text: string, offset = 0, length = Infinity): number {
    if (offset < 0 || offset > this.length || length < 0) throw outOfBounds(length < 0 ? "length" : "offset");
    return put(this, codecs[name], text, offset, length);
  };
}
