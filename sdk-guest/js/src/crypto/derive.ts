// Keys that are derived from a password, from another key, or by agreement.

import { Buffer } from "../buffer";
import { coded, invalidValue, outOfRange, validateInteger, validateObject } from "../errors";
import { binary, bothStyles, compute, encoded, ownBuffer } from "./compute";
import { knownCurve } from "./generate";
import { digestName } from "./hash";
import { derOf, infoOf, type KeyInfo, KeyObject, secretOf, wrongKeyType } from "./keys";

const maxInt32 = 2 ** 31 - 1;
const maxInfo = 1024;

function pbkdf2(password: unknown, salt: unknown, iterations: number, length: number, digest: string): () => Buffer {
  const hash = digestName(digest);
  const [data, params] = [binary(password, "password"), { hash, salt: binary(salt, "salt"), iterations, length }];
  validateInteger(iterations, "iterations", 1, maxInt32);
  validateInteger(length, "keylen", 0, maxInt32);
  return () => compute("pbkdf2", params, data);
}

function scrypt(password: unknown, salt: unknown, length: number, options: Loose = {}): () => Buffer {
  const params = { key: binary(password, "password"), salt: binary(salt, "salt"), length: validateInteger(length, "keylen", 0, maxInt32) };
  function option(name: string, alias: string, usual: number): number {
    if (options[name] !== undefined && options[alias] !== undefined) throw coded(Error, "ERR_CRYPTO_SCRYPT_INVALID_PARAMETER", "Invalid scrypt parameter");
    return validateInteger(options[name] ?? options[alias] ?? 0, name, 0, 2 ** 32 - 1) || usual;
  }
  const [n, r, p] = [option("N", "cost", 16384), option("r", "blockSize", 8), option("p", "parallelization", 1)];
  const maxmem = validateInteger(options.maxmem ?? 0, "maxmem", 0) || 32 << 20;
  if (n < 2 || n & (n - 1) || n >= 2 ** (16 * r) || 128 * r * (n + 2 + p) > maxmem) {
    throw coded(RangeError, "ERR_CRYPTO_INVALID_SCRYPT_PARAMS", "Invalid scrypt params: N must be a power of two, or the memory limit is exceeded");
  }
  return () => compute("scrypt", { ...params, n, r, p });
}

function hkdf(digest: string, key: unknown, salt: unknown, info: unknown, length: number): () => ArrayBuffer {
  const data = typeof digest === "string" && (key instanceof KeyObject ? secretOf(key) : binary(key, "ikm"));
  const params = data && { salt: binary(salt, "salt"), info: binary(info, "info"), length: validateInteger(length, "length", 0, maxInt32) };
  if (params && params.info.length > maxInfo) throw outOfRange("info", `must not contain more than ${maxInfo} bytes`, params.info.length);
  const hash = digestName(digest);
  if (length > 255 * compute("digest", { hash }).length) throw coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
  return () => ownBuffer(compute("hkdf", { ...params, hash }, data as Buffer));
}

export const derivations = { ...bothStyles("pbkdf2", pbkdf2), ...bothStyles("scrypt", scrypt), ...bothStyles("hkdf", hkdf) };

export function diffieHellman(options: { privateKey: KeyObject; publicKey: KeyObject }): Buffer {
  validateObject(options, "options");
  const { privateKey, publicKey } = options;
  if (!(privateKey instanceof KeyObject)) throw invalidValue("options.privateKey", privateKey);
  if (!(publicKey instanceof KeyObject)) throw invalidValue("options.publicKey", publicKey);
  if (privateKey.type !== "private") throw wrongKeyType(privateKey.type, "private");
  if (publicKey.type === "secret") throw wrongKeyType(publicKey.type, "private or public");
  const [own, peer] = [infoOf(privateKey).kind, infoOf(publicKey).kind];
  if (own !== peer || (own !== "ec" && own !== "x25519")) {
    throw coded(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY", `Incompatible key types for Diffie-Hellman: ${own} and ${peer}`);
  }
  return compute("agree", { key: derOf(privateKey), peer: derOf(publicKey) });
}

export const importPoint = (curve: string, point: Uint8Array): KeyInfo => compute("import", { name: "point", jwk: { crv: curve } }, point);

/** An EC public key as in SEC 1. */
export function exportPoint({ spki }: KeyInfo, format = "uncompressed"): Buffer {
  const jwk = compute<Record<string, string>>("export", { name: "jwk", key: spki });
  const [x, y] = [Buffer.from(jwk.x, "base64"), Buffer.from(jwk.y, "base64")];
  const odd = y.at(-1)! & 1;
  if (format === "compressed") return Buffer.concat([Uint8Array.of(2 + odd), x]);
  if (format !== "uncompressed" && format !== "hybrid") throw coded(TypeError, "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
  return Buffer.concat([Uint8Array.of(format === "hybrid" ? 6 + odd : 4), x, y]);
}

function peerKey(curve: string, point: Buffer): KeyInfo {
  try {
    return importPoint(curve, point[0] >> 1 === 3 ? Buffer.concat([Uint8Array.of(4), point.subarray(1)]) : point);
  } catch {
    throw coded(Error, "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
  }
}

export class ECDH {
  #curve: string;
  #key: KeyInfo | undefined;

  constructor(curve: string) {
    this.#curve = knownCurve(curve, "curve");
  }

  static convertKey(key: unknown, curve: string, inputEncoding?: string, outputEncoding?: string, format?: string): Loose {
    const point = binary(key, "key", inputEncoding);
    return encoded(exportPoint(peerKey(knownCurve(curve, "curve"), point), format), outputEncoding);
  }

  #own(half: string): KeyInfo {
    if (!this.#key) throw coded(Error, "ERR_CRYPTO_OPERATION_FAILED", `Failed to get ECDH ${half} key`);
    return this.#key;
  }

  generateKeys(encoding?: string, format?: string): Loose {
    this.#key = compute("generate", { name: this.#curve });
    return this.getPublicKey(encoding, format);
  }

  getPublicKey(encoding?: string, format?: string): Loose {
    return encoded(exportPoint(this.#own("public"), format), encoding);
  }

  getPrivateKey(encoding?: string): Loose {
    return encoded(Buffer.from(compute<{ d: string }>("export", { name: "jwk", key: this.#own("private").pkcs8 }).d, "base64"), encoding);
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    const d = binary(key, "key", encoding).toString("base64url");
    try {
      this.#key = compute("import", { name: "jwk", jwk: { kty: "EC", crv: this.#curve, d } });
    } catch {
      throw coded(RangeError, "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    }
    return this;
  }

  computeSecret(key: unknown, inputEncoding?: string, outputEncoding?: string): Loose {
    const peer = peerKey(this.#curve, binary(key, "key", inputEncoding));
    return encoded(compute("agree", { key: this.#own("private").pkcs8, peer: peer.spki }), outputEncoding);
  }
}
