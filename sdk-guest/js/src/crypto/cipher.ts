import { Buffer } from "../buffer";
import { coded, invalidType, invalidValue, validateInteger, validateObject, validateType } from "../errors";
import { Authenticated, Blocks, type CipherInfo, ciphers, Counter, type Mode, Wrap } from "./cipher-modes";
import { binary, message } from "./compute";
import { secretOf } from "./keys";
import { type Done, LazyTransform } from "./lazy-transform";

const maxIV = 128;
const badState = (what: string): Error => coded(Error, "ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${what}`);
const badTag = (length: number): Error => coded(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);
const fitsIV = (info: CipherInfo, length: number): boolean => (info.mode === "gcm" ? length > 0 && length <= maxIV : length === (info.ivLength ?? 0));
const fitsTag = (info: CipherInfo, length: number): boolean => length <= 16 && (info.mode === "gcm" ? length >= 12 || length === 8 || length === 4 : length > 0);

function start(info: CipherInfo, key: Buffer, iv: Buffer, reverse: boolean): Mode {
  if (!fitsIV(info, iv.length)) throw coded(TypeError, "ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
  if (key.length !== info.keyLength) throw coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  const { mode, name } = info;
  const setting = { name: mode === "stream" ? name : `${name.startsWith("des") ? "des3" : "aes"}-${mode}`, key, iv, reverse };
  if (mode === "cbc" || mode === "ecb") return new Blocks(setting, info.blockSize!);
  return mode === "ctr" ? new Counter(setting) : mode === "wrap" ? new Wrap(setting) : new Authenticated(setting);
}

class Cipher extends LazyTransform {
  #info: CipherInfo;
  #mode: Mode;
  #finished = false;
  #decoder: { encoding: string; write(data: Buffer): string; end(data: Buffer): string } | undefined;

  constructor(name: string, key: unknown, iv: unknown, options: Loose, reverse: boolean) {
    super(options);
    validateType(name, "cipher", "string");
    const [secret, vector] = [secretOf(key, options?.encoding), iv === null ? Buffer.alloc(0) : Buffer.from(binary(iv, "iv"))];
    const tagLength = options?.authTagLength ?? undefined;
    if (tagLength !== undefined && tagLength >>> 0 !== tagLength) throw invalidValue("options.authTagLength", tagLength);
    const info = ciphers.get(name.toLowerCase());
    if (!info) throw coded(Error, "ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
    this.#info = info;
    this.#mode = start(info, secret, vector, reverse);
    if (!(this.#mode instanceof Authenticated)) return;
    if (tagLength !== undefined && !fitsTag(info, tagLength)) throw badTag(tagLength);
    this.#mode.tagLength = tagLength ?? (info.mode === "gcm" ? undefined : 16);
  }

  #output(data: Buffer, encoding: string | undefined, last: boolean): Loose {
    if (!encoding || encoding === "buffer") return data;
    if (!Buffer.isEncoding(encoding)) throw coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
    const decoder = new (require("../builtins").builtin("string_decoder").StringDecoder)(encoding);
    if ((this.#decoder ??= decoder).encoding !== decoder.encoding) throw new Error("Cannot change encoding");
    return this.#decoder![last ? "end" : "write"](data);
  }

  update(data: unknown, inputEncoding?: string, outputEncoding?: string): Loose {
    const part = message(data, inputEncoding);
    if (this.#finished) throw new Error("Trying to add data in unsupported state");
    return this.#output(this.#mode.update(part), outputEncoding, false);
  }

  final(encoding?: string): Loose {
    if (this.#finished) throw coded(Error, "ERR_CRYPTO_INVALID_STATE", "Invalid state");
    this.#finished = true;
    return this.#output(this.#mode.final(), encoding, true);
  }

  setAutoPadding(padded?: boolean): this {
    if (this.#finished) throw badState("setAutoPadding");
    if (this.#mode instanceof Blocks) this.#mode.padded = Boolean(padded);
    return this;
  }

  setAAD(data: unknown, options?: { encoding?: string }): this {
    const part = Buffer.from(binary(data, "aadbuf", options?.encoding));
    if (!(this.#mode instanceof Authenticated) || this.#finished || this.#mode.plain.length > 0) throw badState("setAAD");
    this.#mode.associated.push(part);
    return this;
  }

  protected madeTag(): Buffer {
    if (!(this.#mode instanceof Authenticated) || !this.#finished) throw badState("getAuthTag");
    return Buffer.from(this.#mode.tag!);
  }

  protected expectTag(tag: Buffer): this {
    if (!(this.#mode instanceof Authenticated) || this.#finished || this.#mode.tag) throw badState("setAuthTag");
    if (!fitsTag(this.#info, tag.length) || tag.length !== (this.#mode.tagLength ?? tag.length)) throw badTag(tag.length);
    this.#mode.tag = Buffer.from(tag);
    return this;
  }

  override _transform(piece: unknown, encoding: string, done: Done): void {
    done(null, this.update(piece, encoding));
  }

  override _flush(done: Done): void {
    try {
      this.push(this.final());
    } catch (error) {
      return done(error as Error);
    }
    done();
  }
}

export class Cipheriv extends Cipher {
  constructor(name: string, key: unknown, iv: unknown, options?: object) {
    super(name, key, iv, options, false);
  }

  getAuthTag(): Buffer {
    return this.madeTag();
  }
}

export class Decipheriv extends Cipher {
  constructor(name: string, key: unknown, iv: unknown, options?: object) {
    super(name, key, iv, options, true);
  }

  setAuthTag(tag: unknown, encoding?: string): this {
    return this.expectTag(binary(tag, "buffer", encoding));
  }
}

export function getCipherInfo(name: unknown, options: Loose = {}): CipherInfo | undefined {
  if (typeof name !== "string" && typeof name !== "number") throw invalidType("nameOrNid", "one of type string or number", name);
  validateObject(options, "options");
  const { keyLength, ivLength } = options;
  for (const [option, value] of Object.entries({ keyLength, ivLength })) if (value !== undefined) validateInteger(value, `options.${option}`);
  const info = ciphers.get(String(name).toLowerCase());
  if (!info || (keyLength ?? info.keyLength) !== info.keyLength || (ivLength !== undefined && !fitsIV(info, ivLength))) return undefined;
  return ivLength ? { ...info, ivLength } : { ...info };
}
