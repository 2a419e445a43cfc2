// Signatures, and encryption with RSA.

import { RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING, RSA_PSS_SALTLEN_AUTO } from "unenv/node/internal/crypto/constants";
import type { Buffer } from "../buffer";
import { coded, invalidValue, validateType } from "../errors";
import stream from "../node/stream";
import { binary, compute, encoded, message, report } from "./compute";
import { Digest, digestName, hashName } from "./hash";
import { asymmetricKey, type KeyInfo } from "./keys";
import type { Done } from "./lazy-transform";

const wrongKey = (): Error => Object.assign(new Error("operation not supported for this keytype"), { code: "ERR_CRYPTO_UNSUPPORTED_OPERATION" });

/** The parameters that come beside a key. */
function scheme(options: Loose, info: KeyInfo): Record<string, unknown> {
  const { padding = RSA_PKCS1_PADDING, saltLength = RSA_PSS_SALTLEN_AUTO, dsaEncoding = "der" } = options;
  if (padding !== padding >> 0) throw invalidValue("options.padding", padding);
  if (saltLength !== saltLength >> 0) throw invalidValue("options.saltLength", saltLength);
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", dsaEncoding);
  if (info.kind === "rsa" && padding !== RSA_PKCS1_PADDING && padding !== RSA_PKCS1_PSS_PADDING) {
    throw Object.assign(new Error("illegal or unsupported padding mode"), { code: "ERR_OSSL_ILLEGAL_OR_UNSUPPORTED_PADDING_MODE" });
  }
  return { key: info.pkcs8 ?? info.spki, padding, saltLength, raw: dsaEncoding !== "der" };
}

function signingKey(key: unknown): KeyInfo {
  if (!key) throw coded(Error, "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  return asymmetricKey(key, true);
}

class Signed extends stream.Writable {
  #digest: Digest | undefined;

  constructor(algorithm: string, options?: object) {
    super(options);
    validateType(algorithm, "algorithm", "string");
    const name = hashName(algorithm.replace(/^dss1$/i, "sha1"));
    if (!name) throw coded(TypeError, "ERR_CRYPTO_INVALID_DIGEST", "Invalid digest");
    this.#digest = new Digest(name);
  }

  #open(): Digest {
    if (!this.#digest) throw coded(Error, "ERR_CRYPTO_INVALID_STATE", "Not initialised");
    return this.#digest;
  }

  update(data: unknown, encoding?: string): this {
    this.#open().add(data, encoding);
    return this;
  }

  override _write(piece: unknown, encoding: string, done: Done): void {
    this.update(piece, encoding);
    done();
  }

  protected conclude(op: string, options: unknown, info: KeyInfo, signature?: Buffer): Loose {
    const params = scheme(options, info);
    const digest = this.#open();
    this.#digest = undefined;
    if (info.kind === "ed25519") throw wrongKey();
    return compute(op, { ...params, hash: digest.hash, signature }, digest.sum());
  }
}

export class Sign extends Signed {
  sign(key: unknown, encoding?: string): Loose {
    return encoded(this.conclude("sign", key, signingKey(key)), encoding);
  }
}

export class Verify extends Signed {
  verify(key: unknown, signature: unknown, encoding?: string): boolean {
    return this.conclude("verify", key, asymmetricKey(key, false), binary(signature, "signature", encoding));
  }
}

function atOnce(op: string, algorithm: Loose, data: Buffer, options: unknown, info: KeyInfo, done: unknown, signature?: Buffer): Loose {
  const named = algorithm !== null && algorithm !== undefined;
  const hash = named ? digestName(algorithm, "algorithm") : info.kind === "ed25519" ? undefined : "sha256";
  const params = { ...scheme(options, info), hash, signature };
  function run(): unknown {
    if (named && info.kind === "ed25519") throw Object.assign(new Error("invalid digest"), { code: "ERR_OSSL_INVALID_DIGEST" });
    return compute(op, params, hash ? compute("digest", { hash }, data) : data);
  }
  return done === undefined ? run() : report(done, () => [run()]);
}

export function sign(algorithm: unknown, data: unknown, key: unknown, done?: unknown): Buffer {
  return atOnce("sign", algorithm, binary(data, "data"), key, signingKey(key), done);
}

export function verify(algorithm: unknown, data: unknown, key: unknown, signature: unknown, done?: unknown): boolean {
  const [signed, claimed] = [binary(data, "data"), message(signature, undefined, "signature")];
  return atOnce("verify", algorithm, signed, key, asymmetricKey(key, false), done, claimed);
}

function withRSA(op: string, isPrivate: boolean, usual: number): (options: Loose, data: unknown) => Buffer {
  return (options, data) => {
    const info = asymmetricKey(options, isPrivate);
    const { padding = usual, oaepHash = "sha1", oaepLabel, encoding } = options;
    validateType(oaepHash, "key.oaepHash", "string");
    if (!hashName(oaepHash)) throw Object.assign(new Error("Invalid digest used"), { code: "ERR_OSSL_EVP_INVALID_DIGEST" });
    if (info.kind !== "rsa") throw wrongKey();
    if (usual === RSA_PKCS1_PADDING && padding !== usual) throw invalidValue("key.padding", padding, "is not available in mcprun");
    const hash = padding === RSA_PKCS1_OAEP_PADDING ? hashName(oaepHash) : undefined;
    const label = oaepLabel === undefined ? undefined : binary(oaepLabel, "key.oaepLabel", encoding);
    return compute(op, { key: info.pkcs8 ?? info.spki, padding, hash, info: label }, binary(data, "buffer", encoding));
  };
}

export const publicEncrypt = withRSA("encrypt", false, RSA_PKCS1_OAEP_PADDING);
export const privateDecrypt = withRSA("decrypt", true, RSA_PKCS1_OAEP_PADDING);
export const privateEncrypt = withRSA("sign", true, RSA_PKCS1_PADDING);
export const publicDecrypt = withRSA("recover", false, RSA_PKCS1_PADDING);
