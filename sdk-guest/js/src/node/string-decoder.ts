// string_decoder. Libraries such as iconv-lite call its constructor without `new`.

import { Buffer, toBuffer } from "../buffer";
import { type Codec, codecOf, codecs, unfinishedUTF8 } from "../encodings";
import { invalidType } from "../errors";

const held = Symbol("held");
const none = Buffer.alloc(0);

/** How many bytes at the end of data must wait for more. */
function unfinished(codec: Codec, data: Uint8Array): number {
  if (codec === codecs.utf8) return unfinishedUTF8(data);
  if (codec === codecs.base64 || codec === codecs.base64url) return data.length % 3;
  if (codec !== codecs.utf16le) return 0;
  const odd = data.length % 2;
  return odd + ((data[data.length - odd - 1] & 0xfc) === 0xd8 ? 2 : 0);
}

function StringDecoder(this: Loose, encoding?: string): void {
  const codec = codecOf(encoding || undefined);
  this.encoding = ["utf8", "utf16le", "latin1", "ascii", "hex", "base64", "base64url"].find((name) => codecs[name] === codec);
  this[held] = none;
}

Object.assign(StringDecoder.prototype, {
  write(this: Loose, piece: unknown): string {
    if (typeof piece === "string") return piece;
    if (!ArrayBuffer.isView(piece)) throw invalidType("buf", "an instance of Buffer, TypedArray, or DataView", piece);
    const data = this[held].length > 0 ? Buffer.concat([this[held], toBuffer(piece)]) : toBuffer(piece);
    const whole = data.length - unfinished(codecs[this.encoding], data);
    this[held] = whole === data.length ? none : Buffer.from(data.subarray(whole));
    return data.toString(this.encoding, 0, whole);
  },
  end(this: Loose, piece?: unknown): string {
    const text = (piece === undefined ? "" : this.write(piece)) + this[held].toString(this.encoding);
    this[held] = none;
    return text;
  },
});

export default { StringDecoder };
