import { Buffer } from "../buffer";
import { coded, invalidValue, validateInteger, validateType } from "../errors";
import { compute, encoded, message } from "./compute";
import { secretOf } from "./keys";
import { type Done, LazyTransform } from "./lazy-transform";

export const hashNames = `blake2b512 blake2s256 md5 ripemd160 sha1 sha224 sha256 sha3-224 sha3-256 sha3-384 sha3-512
  sha384 sha512 sha512-224 sha512-256 shake128 shake256`.split(/\s+/);

/** How much a hash gathers before the host takes it in. */
const gathered = 1 << 20;
const shakeLengths: Record<string, number> = { shake128: 16, shake256: 32 };

/** The host's name for any of OpenSSL's, or undefined. */
export function hashName(given: string): string | undefined {
  if (hashNames.includes(given)) return given;
  const name = given
    .toLowerCase()
    .replace(/^(rsa-|ssl3-|id-rsassa-pkcs1-v1_5-with-|ecdsa-with-)|withrsa(encryption)?$/g, "")
    .replace(/^sha2?-(?=\d)/, "sha")
    .replace(/^shake-/, "shake")
    .replace("/", "-")
    .replace(/^(rmd160|ripemd(-160)?)$/, "ripemd160")
    .replace("sha1-2", "sha1");
  return hashNames.includes(name) ? name : undefined;
}

export function digestName(given: string, argument = "digest"): string {
  validateType(given, argument, "string");
  const name = hashName(given);
  if (!name) throw coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${given}`);
  return name;
}

/** The message so far of a hash or an HMAC. */
export class Digest {
  pieces: Buffer[] = [];
  size = 0;
  state: Buffer | undefined;

  constructor(
    readonly hash: string,
    readonly key?: Buffer,
  ) {}

  add(data: unknown, encoding?: string): void {
    const piece = message(data, encoding);
    this.pieces.push(typeof data === "string" ? piece : Buffer.from(piece));
    // The host can resume only these.
    if ((this.size += piece.length) < gathered || this.key || !/^(md5|sha)/.test(this.hash)) return;
    this.state = this.#run("absorb");
    this.pieces = [];
    this.size = 0;
  }

  sum(length?: number): Buffer {
    return this.#run("digest", length ?? shakeLengths[this.hash]);
  }

  #run(op: string, length?: number): Buffer {
    const { hash, key, state, pieces } = this;
    return compute(op, { hash, key, state, length }, pieces.length === 1 ? pieces[0] : Buffer.concat(pieces));
  }
}

const finalized = (): Error => coded(Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called");

function knownHash(algorithm: string): string {
  validateType(algorithm, "algorithm", "string");
  const name = hashName(algorithm);
  if (!name) throw Object.assign(new Error("Digest method not supported"), { code: "ERR_OSSL_EVP_UNSUPPORTED" });
  return name;
}

export class Hash extends LazyTransform {
  #digest: Digest;
  #length: number | undefined;
  #finished = false;

  constructor(algorithm: string, options?: Loose) {
    super(options);
    this.#digest = new Digest(knownHash(algorithm));
    if ((this.#length = options?.outputLength) === undefined) return;
    validateInteger(this.#length, "options.outputLength", 0, 2 ** 32 - 1);
    if (!(this.#digest.hash in shakeLengths) && this.#length !== this.#digest.sum().length) {
      throw Object.assign(new Error("not XOF or invalid length"), { code: "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH" });
    }
  }

  update(data: unknown, encoding?: string): this {
    if (this.#finished) throw finalized();
    this.#digest.add(data, encoding);
    return this;
  }

  digest(encoding?: string): Loose {
    if (this.#finished) throw finalized();
    const sum = encoded(this.#digest.sum(this.#length), encoding && `${encoding}`);
    this.#finished = true;
    return sum;
  }

  copy(options?: object): Hash {
    if (this.#finished) throw finalized();
    const copy = new Hash(this.#digest.hash, options);
    Object.assign(copy.#digest, this.#digest, { pieces: [...this.#digest.pieces] });
    return copy;
  }

  override _transform(piece: unknown, encoding: string, done: Done): void {
    this.#digest.add(piece, encoding);
    done();
  }

  override _flush(done: Done): void {
    done(null, this.#digest.sum(this.#length));
  }
}

export class Hmac extends LazyTransform {
  #digest: Digest | undefined;

  constructor(algorithm: string, key: unknown, options?: Loose) {
    super(options);
    this.#digest = new Digest(digestName(algorithm, "hmac"), secretOf(key, options?.encoding));
  }

  update(data: unknown, encoding?: string): this {
    if (!this.#digest) throw finalized();
    this.#digest.add(data, encoding);
    return this;
  }

  digest(encoding?: string): Loose {
    const sum = encoded(this.#digest?.sum() ?? Buffer.alloc(0), encoding && `${encoding}`);
    this.#digest = undefined;
    return sum;
  }

  override _transform(piece: unknown, encoding: string, done: Done): void {
    this.update(piece, encoding);
    done();
  }

  override _flush(done: Done): void {
    done(null, this.#digest?.sum());
  }
}

export function hash(algorithm: string, data: unknown, encoding = "hex"): Loose {
  const digest = new Digest(knownHash(algorithm));
  digest.add(message(data, undefined, "input"));
  validateType(encoding, "outputEncoding", "string");
  if (encoding !== "buffer" && !Buffer.isEncoding(encoding)) throw invalidValue("outputEncoding", encoding);
  return encoded(digest.sum(), encoding);
}
