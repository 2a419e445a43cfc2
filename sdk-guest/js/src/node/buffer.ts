import { Buffer, maxLength, toBuffer } from "../buffer";
import { shown, validateBytes } from "../buffer-methods";
import { codecs, findCodec } from "../encodings";
import { invalidType, outOfRange, validateType } from "../errors";
import { classOf, decodeUTF8, view } from "../host";
import { Blob, File, objectURLs } from "../web/blob";

const maxStringLength = 2 ** 30 - 1;

function bytesIn(input: Loose): Uint8Array {
  if (ArrayBuffer.isView(input) || classOf(input).endsWith("ArrayBuffer")) return view(input);
  throw invalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
}

function transcode(source: Uint8Array, from: string, to: string): Buffer {
  const [reader, writer] = [findCodec(from), findCodec(to)];
  validateBytes(source, "source");
  if (![reader, writer].every((codec) => [codecs.utf8, codecs.ucs2, codecs.latin1, codecs.ascii].includes(codec!))) {
    throw Object.assign(new Error("Unable to transcode Buffer [U_ILLEGAL_ARGUMENT_ERROR]"), { code: "U_ILLEGAL_ARGUMENT_ERROR", errno: 1 });
  }
  const beyond = writer === codecs.ascii ? /[\x80-\u{10ffff}]/gu : writer === codecs.latin1 && /[\u0100-\u{10ffff}]/gu;
  const text = reader!.decode(view(source));
  return Buffer.from(beyond ? text.replace(beyond, "?") : text, to as BufferEncoding);
}

function SlowBuffer(size: number): Buffer {
  return Buffer.allocUnsafeSlow(size);
}
Object.setPrototypeOf(SlowBuffer.prototype, Uint8Array.prototype);

export default {
  Buffer,
  SlowBuffer,
  Blob,
  File,
  atob,
  btoa,
  transcode,
  kMaxLength: maxLength,
  kStringMaxLength: maxStringLength,
  constants: Object.freeze({ MAX_LENGTH: maxLength, MAX_STRING_LENGTH: maxStringLength }),
  isUtf8: (input: unknown): boolean => toBuffer(decodeUTF8(bytesIn(input))).equals(bytesIn(input)),
  isAscii: (input: unknown): boolean => !/[\x80-\uffff]/.test(decodeUTF8(bytesIn(input))),
  resolveObjectURL: (url: string): Blob | undefined => objectURLs.get(`${url}`),
  get INSPECT_MAX_BYTES(): number {
    return shown.most;
  },
  set INSPECT_MAX_BYTES(most: number) {
    validateType(most, "INSPECT_MAX_BYTES", "number");
    if (!(most >= 0)) throw outOfRange("INSPECT_MAX_BYTES", ">= 0", most);
    shown.most = most;
  },
};
