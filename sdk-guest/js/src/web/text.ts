import { Buffer, toBuffer } from "../buffer";
import { codecs, unfinishedUTF8, utf8 } from "../encodings";
import { coded, invalidType, validateType } from "../errors";
import { call, classOf, decodeUTF8, encodeUTF8, view } from "../host";
import { asInterface } from "./events";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(text = ""): Uint8Array {
    return encodeUTF8(`${text}`);
  }

  encodeInto(text: string, target: Uint8Array): { read: number; written: number } {
    validateType(text, "src", "string");
    const data = encodeUTF8(text.length > target.length ? text.slice(0, target.length + 1) : text);
    const written = data.length <= target.length ? data.length : utf8.fit!(data, target.length);
    target.set(data.subarray(0, written));
    return { read: written === data.length ? text.length : decodeUTF8(data.subarray(0, written)).length, written };
  }
}

/** How many bytes at the end of data must wait for more. */
function unfinished(encoding: string, data: Uint8Array): number {
  if (encoding === "utf-8") return unfinishedUTF8(data);
  if (encoding.startsWith("utf-16")) {
    const odd = data.length % 2;
    return odd + ((data[data.length - odd - (encoding === "utf-16le" ? 1 : 2)] & 0xfc) === 0xd8 ? 2 : 0);
  }
  if (!/^(big5|euc|gb|shift|iso-2022)/.test(encoding)) return 0;
  // In these, only a byte below the digits is sure to end a character, and ISO-2022 has a state.
  return data.length - 1 - (encoding.startsWith("iso") ? -1 : data.findLastIndex((byte) => byte < 0x30));
}

/** Whether data that decoded to a replacement character did not really hold one. */
function isMalformed(encoding: string, data: Uint8Array, text: string): boolean {
  if (!encoding.startsWith("utf")) return true;
  const again = encoding === "utf-8" ? toBuffer(text) : toBuffer(codecs.utf16le.encode(text));
  return !(encoding === "utf-16be" ? again.swap16() : again).equals(data);
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;
  #held: Uint8Array = new Uint8Array(0);
  #started = false;

  constructor(label = "utf-8", options?: { fatal?: boolean; ignoreBOM?: boolean }) {
    try {
      this.encoding = /^utf-?8$/i.test(label) ? "utf-8" : (call("charset", { name: /^[\t\n\f\r -~]*$/.test(label) ? label : "" }) as string);
    } catch {
      throw coded(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    }
    this.fatal = Boolean(options?.fatal);
    this.ignoreBOM = Boolean(options?.ignoreBOM);
  }

  decode(input: ArrayBufferLike | ArrayBufferView = new Uint8Array(0), options?: { stream?: boolean }): string {
    if (!ArrayBuffer.isView(input) && !classOf(input).endsWith("ArrayBuffer")) throw invalidType("input", "an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView", input);
    const { encoding } = this;
    const all = this.#held.length > 0 ? Buffer.concat([this.#held, view(input)]) : view(input);
    const data = options?.stream ? all.subarray(0, all.length - unfinished(encoding, all)) : all;
    this.#held = new Uint8Array(all.subarray(data.length));

    let text = encoding === "utf-8" ? decodeUTF8(data) : (call("transcode", { name: encoding }, data) as string);
    if (this.fatal && text.includes("\ufffd") && isMalformed(encoding, data, text)) {
      throw coded(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", `The encoded data was not valid for encoding ${encoding}`);
    }
    if (!this.#started && !this.ignoreBOM && text.startsWith("\ufeff")) text = text.slice(1);
    this.#started = Boolean(options?.stream) && (this.#started || data.length > 0);
    return text;
  }
}

for (const [name, Kind] of Object.entries({ TextEncoder, TextDecoder })) asInterface(Kind, name);
