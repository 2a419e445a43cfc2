// The methods of crypto.subtle, which web/crypto.ts makes asynchronous.

import { RSA_PKCS1_OAEP_PADDING, RSA_PKCS1_PADDING, RSA_PKCS1_PSS_PADDING } from "unenv/node/internal/crypto/constants";
import { Buffer } from "../buffer";
import { Authenticated, Blocks, Counter, type Mode, Wrap } from "./cipher-modes";
import { compute, equalInConstantTime, ownBuffer } from "./compute";
import { cryptoKeys, derOf, secretOf } from "./keys";
import { type Algorithm, cryptoKey, failingAs, families, hashOf, normalize, operate, refusal, source } from "./subtle-algorithms";
import { exportKey, importKey, secretLength } from "./subtle-keys";

export { exportKey, generateKey, importKey } from "./subtle-keys";

const der = (key: object): string => derOf(cryptoKeys.get(key)!);

function permit(key: Loose, { name }: Algorithm, usage: string, text = "The requested operation is not valid for the provided key"): void {
  if (cryptoKey(key, "The key").algorithm.name !== name || !key.usages.includes(usage)) throw refusal("InvalidAccess", text);
}

export const digest = (given: unknown, data: unknown): ArrayBuffer =>
  ownBuffer(compute("digest", { hash: hashOf({ name: "", hash: normalize(given, "digest") }) }, source(data, "The data")));

function signed(op: string, given: unknown, key: Loose, data: Buffer, signature?: Buffer): Loose {
  const algorithm = normalize(given, op);
  const { name, saltLength } = algorithm;
  permit(key, algorithm, op, `Unable to use this key to ${op}`);
  if (name === "Ed25519") return compute(op, { key: der(key), signature }, data);
  const hash = hashOf(name === "ECDSA" ? algorithm : key.algorithm);
  const sum = compute("digest", { hash, key: name === "HMAC" ? secretOf(key) : undefined }, data);
  if (name === "HMAC") return signature ? equalInConstantTime(sum, signature) : sum;
  const padding = name === "RSA-PSS" ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_PADDING;
  return operate(() => compute(op, { key: der(key), hash, padding, saltLength, raw: true, signature }, sum));
}

export const sign = (given: unknown, key: unknown, data: unknown): ArrayBuffer => ownBuffer(signed("sign", given, key, source(data, "The data")));

export const verify = (given: unknown, key: unknown, signature: unknown, data: unknown): boolean =>
  signed("verify", given, key, source(data, "The data"), source(signature, "The signature"));

const whole = (mode: Mode, data: Buffer): Buffer => operate(() => Buffer.concat([mode.update(data), mode.final()]));

function sealOrOpen(mode: Authenticated, { additionalData, tagLength = 128 }: Algorithm, data: Buffer, reverse: boolean): Buffer {
  if (![32, 64, 96, 104, 112, 120, 128].includes(tagLength)) throw refusal("Operation", `${tagLength} is not a valid AES-GCM tag length`);
  const size = (mode.tagLength = tagLength / 8);
  if (additionalData) mode.associated.push(additionalData);
  if (!reverse) return Buffer.concat([whole(mode, data), mode.tag!]);
  if (data.length < size) throw refusal("Operation", "The provided data is too small.");
  mode.tag = data.subarray(-size);
  return whole(mode, data.subarray(0, -size));
}

function transform(algorithm: Algorithm, key: Loose, data: Buffer, reverse: boolean): ArrayBuffer {
  const { name, iv, counter, length, label } = algorithm;
  if (name === "RSA-OAEP") {
    const params = { key: der(key), padding: RSA_PKCS1_OAEP_PADDING, hash: hashOf(key.algorithm), info: label };
    return ownBuffer(operate(() => compute(reverse ? "decrypt" : "encrypt", params, data)));
  }
  const setting = { name: name.toLowerCase(), key: secretOf(key), iv: iv ?? counter ?? Buffer.alloc(8, 0xa6), reverse };
  if (name === "AES-GCM") return ownBuffer(sealOrOpen(new Authenticated(setting), algorithm, data, reverse));
  if (name === "AES-KW") return ownBuffer(whole(new Wrap(setting), data));
  if (setting.iv.length !== 16) throw refusal("Operation", `algorithm.${iv ? "iv" : "counter"} must contain exactly 16 bytes`);
  if (length < 1 || length > 128) throw refusal("Operation", "AES-CTR algorithm.length must be between 1 and 128");
  return ownBuffer(whole(iv ? new Blocks(setting, 16) : new Counter(setting, length), data));
}

function crypt(op: string, given: unknown, key: unknown, data: unknown): ArrayBuffer {
  const algorithm = normalize(given, op);
  permit(key, algorithm, op);
  return transform(algorithm, key, source(data, "The data"), op === "decrypt");
}

export const encrypt = (given: unknown, key: unknown, data: unknown): ArrayBuffer => crypt("encrypt", given, key, data);
export const decrypt = (given: unknown, key: unknown, data: unknown): ArrayBuffer => crypt("decrypt", given, key, data);

function wrapping(given: Loose, key: unknown, usage: string): Algorithm {
  const algorithm = normalize(given, /^aes-kw$/i.test(given?.name ?? given) ? usage : "encrypt");
  permit(key, algorithm, usage);
  return algorithm;
}

export function wrapKey(format: string, key: unknown, wrappingKey: unknown, given: unknown): ArrayBuffer {
  const algorithm = wrapping(given, wrappingKey, "wrapKey");
  const exported = exportKey(format, key);
  let data = Buffer.from(format === "jwk" ? JSON.stringify(exported) : exported);
  if (format === "jwk" && algorithm.name === "AES-KW") data = Buffer.concat([data, Buffer.alloc(-data.length & 7, " ")]);
  return transform(algorithm, wrappingKey, data, false);
}

export function unwrapKey(format: string, wrapped: unknown, key: unknown, given: unknown, ...rest: [unknown, boolean, unknown]): object {
  const data = transform(wrapping(given, key, "unwrapKey"), key, source(wrapped, "The wrapped key"), true);
  return importKey(format, format === "jwk" ? failingAs("Data", "Invalid wrapped JWK key", () => JSON.parse(Buffer.from(data).toString())) : data, ...rest);
}

function agree({ name, public: peer }: Algorithm, key: Loose, bits: number | null): Buffer {
  if (peer.type !== "public") throw refusal("InvalidAccess", "algorithm.public must be a public key");
  if (peer.algorithm.name !== name) throw refusal("InvalidAccess", "The public and private keys must be of the same type");
  if (peer.algorithm.namedCurve !== key.algorithm.namedCurve) throw refusal("InvalidAccess", "Named curve mismatch");
  const secret = operate(() => compute("agree", { key: der(key), peer: der(peer) }));
  if (bits === null) return secret;
  if (bits > 8 * secret.length) throw refusal("Operation", "derived bit length is too small");
  if (bits % 8) secret[bits >> 3] &= 0xff00 >> bits % 8;
  return secret.subarray(0, Math.ceil(bits / 8));
}

function derive(given: unknown, key: Loose, usage: string, bits: number | null): ArrayBuffer {
  const algorithm = normalize(given, "deriveBits");
  const { name, salt, info, iterations } = algorithm;
  if (!cryptoKey(key, "The key").usages.includes(usage)) throw refusal("InvalidAccess", `baseKey does not have ${usage} usage`);
  permit(key, algorithm, usage, "Key algorithm mismatch");
  if (families[name].shared) return ownBuffer(agree(algorithm, key, bits));
  if (iterations === 0) throw refusal("Operation", "iterations cannot be zero");
  if (bits === null) throw refusal("Operation", "length cannot be null");
  if (bits % 8) throw refusal("Operation", "length must be a multiple of 8");
  return ownBuffer(operate(() => compute(name.toLowerCase(), { hash: hashOf(algorithm), salt, info, iterations, length: bits / 8 }, secretOf(key))));
}

export const deriveBits = (given: unknown, key: unknown, bits: number | null = null): ArrayBuffer => derive(given, key, "deriveBits", bits === null ? null : bits >>> 0);

export function deriveKey(given: unknown, key: unknown, derived: unknown, extractable: boolean, usages: unknown): object {
  return importKey("raw", derive(given, key, "deriveKey", secretLength(normalize(derived, "length"))), derived, extractable, usages);
}
