// Node's encodings of text, on the engine's and the host's own codecs where there is one.

import { coded } from "./errors";
import { decodeUTF8, encodeUTF8 } from "./host";

export interface Codec {
  encode(text: string): Uint8Array;
  decode(data: Uint8Array): string;
  /** How much of data fits in `room` bytes without a split character, if not all of them can be used. */
  fit?(data: Uint8Array, room: number): number;
}

/** Node skips what is not base64, and accepts both alphabets and missing padding. */
function fromBase64(text: string): Uint8Array {
  try {
    return Uint8Array.fromBase64(text);
  } catch {
    const clean = text.split("=", 1)[0].replaceAll("-", "+").replaceAll("_", "/").replace(/[^A-Za-z0-9+/]/g, "");
    return Uint8Array.fromBase64(clean.length % 4 === 1 ? clean.slice(0, -1) : clean);
  }
}

/** Node stops at the first pair that is not hex. */
function fromHex(text: string): Uint8Array {
  const end = text.search(/[^0-9a-fA-F]/);
  return Uint8Array.fromHex(text.slice(0, (end < 0 ? text.length : end) & ~1));
}

function toUnits<T extends Uint8Array | Uint16Array>(text: string, units: T): T {
  for (let i = 0; i < text.length; i++) units[i] = text.charCodeAt(i);
  return units;
}

function fromUnits(units: Uint8Array | Uint16Array): string {
  const most = 16384; // arguments of one call
  let text = "";
  for (let at = 0; at < units.length; at += most) text += Reflect.apply(String.fromCharCode, null, units.subarray(at, at + most));
  return text;
}

const isASCII = (text: string): boolean => !/[\x80-\uffff]/.test(text);

const latin1: Codec = { encode: (text) => (text.length > 64 && isASCII(text) ? encodeUTF8(text) : toUnits(text, new Uint8Array(text.length))), decode: fromUnits };

const utf16: Codec = {
  encode: (text) => new Uint8Array(toUnits(text, new Uint16Array(text.length)).buffer),
  decode: (data) => fromUnits(new Uint16Array(new Uint8Array(data).buffer, 0, data.length >> 1)),
  fit: (_, room) => room & ~1,
};

/** How many bytes at the end of data are the start of a character. */
export function unfinishedUTF8(data: Uint8Array): number {
  for (let back = 1; back <= Math.min(3, data.length); back++) {
    const byte = data[data.length - back];
    if (byte < 0x80) break;
    if (byte >= 0xc0) return byte < 0xf8 && Math.clz32(~byte << 24) > back ? back : 0;
  }
  return 0;
}

export const utf8: Codec = {
  encode: encodeUTF8,
  decode: decodeUTF8,
  fit(data, room) {
    while (room > 0 && (data[room] & 0xc0) === 0x80) room--;
    return room;
  },
};

export const codecs: Record<string, Codec> = Object.assign(Object.create(null), {
  utf8,
  "utf-8": utf8,
  latin1,
  binary: latin1,
  ucs2: utf16,
  "ucs-2": utf16,
  utf16le: utf16,
  "utf-16le": utf16,
  ascii: { encode: latin1.encode, decode: (data) => fromUnits(data).replace(/[\x80-\xff]/g, (mark) => String.fromCharCode(mark.charCodeAt(0) & 0x7f)) },
  hex: { encode: fromHex, decode: (data) => data.toHex() },
  base64: { encode: fromBase64, decode: (data) => data.toBase64() },
  base64url: { encode: fromBase64, decode: (data) => data.toBase64({ alphabet: "base64url", omitPadding: true }) },
} satisfies Record<string, Codec>);

export const findCodec = (encoding: unknown): Codec | undefined => codecs[encoding as string] ?? codecs[`${encoding}`.toLowerCase()];

/** No encoding means UTF-8. */
export function codecOf(encoding: unknown): Codec {
  const codec = encoding === undefined ? utf8 : findCodec(encoding);
  if (!codec) throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
  return codec;
}
