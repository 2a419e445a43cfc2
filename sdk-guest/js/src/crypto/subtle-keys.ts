// Making, importing and exporting the keys of Web Crypto.

import { Buffer } from "../buffer";
import { coded } from "../errors";
import { CryptoKey, keyFields } from "../web/crypto";
import { compute, ownBuffer } from "./compute";
import { exportPoint, importPoint } from "./derive";
import { generateKeyPairSync } from "./generate";
import { AsymmetricKeyObject, createPrivateKey, createPublicKey, cryptoKeys, infoOf, type KeyObject, secretOf, SecretKeyObject } from "./keys";
import { random } from "./random";
import { type Algorithm, cryptoKey, failingAs, families, normalize, operate, refusal, source, wrongType } from "./subtle-algorithms";

const allUsages = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"];
const curves = ["P-256", "P-384", "P-521"];
const aesLengths = [128, 192, 256];

function oneOf(value: string, known: string[], type: string): string {
  if (!known.includes(value)) throw coded(TypeError, "ERR_INVALID_ARG_VALUE", `The value '${value}' is not a valid enum value of type ${type}.`);
  return value;
}

const checkFormat = (format: string): string => oneOf(format, ["raw", "spki", "pkcs8", "jwk"], "KeyFormat");

function usageList(usages: Loose): string[] {
  if (typeof usages !== "object" || !usages?.[Symbol.iterator]) throw wrongType("The usages can not be converted to sequence.");
  return [...new Set<string>(usages)].map((usage) => oneOf(usage, allUsages, "KeyUsage"));
}

function allow(name: string, usages: string[], allowed: string[]): void {
  if (usages.some((usage) => !allowed.includes(usage))) throw refusal("Syntax", `Unsupported key usage for ${/^[AEHRX]/.test(name) ? "an" : "a"} ${name} key`);
}

function checkCurve({ namedCurve }: Algorithm): void {
  if (namedCurve !== undefined && !curves.includes(namedCurve)) throw refusal("NotSupported", "Unrecognized namedCurve");
}

/** The algorithm as a key shows it. It fails unless the key is one for that algorithm. */
function describe(key: KeyObject, { name, hash, namedCurve, length }: Algorithm): Algorithm {
  const { kind } = families[name];
  if (key instanceof SecretKeyObject) {
    const bits = 8 * key.symmetricKeySize;
    if (kind === "raw") return { name };
    if (kind === "aes" && !aesLengths.includes(bits)) throw refusal("Data", "Invalid key length");
    if (kind === "aes") return { name, length: bits };
    if (kind !== "hmac") throw refusal("NotSupported", "Unrecognized algorithm name");
    if (bits === 0 || length === 0) throw refusal("Data", "Zero-length key is not supported");
    if ((length ?? bits) !== bits) throw refusal("Data", "Invalid key length");
    return { name, hash, length: bits };
  }
  const info = infoOf(key);
  if (info.kind !== kind) throw refusal("Data", "Invalid key type");
  if (kind === "ec" && info.curve !== namedCurve) throw refusal("Data", "Named curve mismatch");
  if (kind !== "rsa") return kind === "ec" ? { name, namedCurve } : { name };
  const digits = info.exponent!.toString(16);
  return { name, modulusLength: info.bits, publicExponent: Uint8Array.fromHex(digits.length % 2 ? `0${digits}` : digits), hash };
}

function wrap(object: KeyObject, algorithm: Algorithm, extractable: boolean, usages: string[]): Loose {
  const { type } = object;
  const { kind, own, shared = [] } = families[algorithm.name];
  allow(algorithm.name, usages, type === "public" ? shared : own);
  if (kind === "raw" && extractable) throw refusal("Syntax", `${algorithm.name} keys are not extractable`);
  const key = Object.create(CryptoKey.prototype);
  keyFields.set(key, { type, extractable: Boolean(extractable), algorithm: describe(object, algorithm), usages });
  if (type !== "public" && usages.length === 0) throw refusal("Syntax", `Usages cannot be empty when importing a ${type} key.`);
  cryptoKeys.set(key, object);
  return key;
}

export const toCryptoKey = (key: KeyObject, algorithm: unknown, extractable: boolean, usages: unknown): object =>
  wrap(key, normalize(algorithm, "importKey"), extractable, usageList(usages));

/** The bits of a secret key that is to be made or derived. */
export function secretLength({ name, length, hash }: Algorithm): number | null {
  const { kind } = families[name];
  if (kind === "aes" && !aesLengths.includes(length)) throw refusal("Operation", "AES key length must be 128, 192, or 256 bits");
  if (length === 0) throw refusal("Operation", "Zero-length key is not supported");
  return kind === "raw" ? null : (length ?? (hash.name === "SHA-1" || hash.name === "SHA-256" ? 512 : 1024));
}

export function generateKey(given: unknown, extractable: boolean, wanted: unknown): object {
  const [usages, algorithm] = [usageList(wanted), normalize(given, "generateKey")];
  const { kind, own, shared } = families[algorithm.name];
  checkCurve(algorithm);
  allow(algorithm.name, usages, [...own, ...(shared ?? [])]);
  const among = (some: string[]): string[] => some.filter((usage) => usages.includes(usage));
  const bits = shared ? 0 : secretLength(algorithm)!;
  if (among(own).length === 0) throw refusal("Syntax", "Usages cannot be empty when creating a key.");
  if (!shared) return wrap(new SecretKeyObject(random(Math.ceil(bits / 8))), algorithm, extractable, usages);
  const publicExponent = algorithm.publicExponent?.reduce((sum: number, byte: number) => 256 * sum + byte, 0);
  const { publicKey, privateKey } = operate(() => generateKeyPairSync(kind, { ...algorithm, publicExponent }));
  return { publicKey: wrap(publicKey, algorithm, true, among(shared)), privateKey: wrap(privateKey, algorithm, extractable, among(own)) };
}

/** The "alg" of a JWK, if the algorithm has one. */
function jwkAlgorithm({ name, hash, length, namedCurve }: Algorithm): string | undefined {
  if (name.startsWith("AES")) return `A${length}${name.slice(4)}`;
  if (name === "ECDSA") return `ES${namedCurve.slice(2).replace("521", "512")}`;
  if (name === "Ed25519") return name;
  const bits = hash?.name.slice(4);
  if (name === "RSA-OAEP") return bits === "1" ? name : `${name}-${bits}`;
  const prefix = ({ HMAC: "HS", "RSA-PSS": "PS", "RSASSA-PKCS1-v1_5": "RS" } as Record<string, string>)[name];
  return prefix && prefix + bits;
}

function fromJWK(jwk: Loose, algorithm: Algorithm, extractable: boolean, usages: string[]): KeyObject {
  const { name } = algorithm;
  const { kind, own, shared } = families[name];
  if (typeof jwk !== "object" && jwk !== undefined) throw wrongType("The key data can not be converted to a dictionary");
  if (!jwk?.kty) throw refusal("Data", "Invalid keyData");
  if (jwk.kty !== (shared ? ({ rsa: "RSA", ec: "EC" }[kind] ?? "OKP") : "oct")) throw refusal("Data", 'Invalid JWK "kty" Parameter');
  if (shared && kind !== "rsa" && jwk.crv !== (algorithm.namedCurve ?? name)) {
    throw refusal("Data", kind === "ec" ? 'JWK "crv" does not match the requested algorithm' : 'JWK "crv" Parameter and algorithm name mismatch');
  }
  if (usages.length > 0 && jwk.use !== undefined && jwk.use !== (own.includes("sign") ? "sig" : "enc")) throw refusal("Data", 'Invalid JWK "use" Parameter');
  if (jwk.key_ops && new Set(jwk.key_ops).size < jwk.key_ops.length) throw refusal("Data", "Duplicate key operation");
  if (jwk.key_ops && usages.some((usage) => !jwk.key_ops.includes(usage))) throw refusal("Data", "Key operations and usage mismatch");
  if (jwk.ext === false && extractable) throw refusal("Data", 'JWK "ext" Parameter and extractable mismatch');
  const key = failingAs("Data", "Invalid keyData", () =>
    shared ? (jwk.d ? createPrivateKey : createPublicKey)({ key: jwk, format: "jwk" }) : new SecretKeyObject(Buffer.from(jwk.k, "base64")),
  );
  const expected = jwkAlgorithm(describe(key, algorithm));
  if (expected && jwk.alg !== undefined && jwk.alg.replace("EdDSA", "Ed25519") !== expected) throw refusal("Data", 'JWK "alg" does not match the requested algorithm');
  return key;
}

function fromBytes(format: string, key: Buffer, { name, namedCurve }: Algorithm): KeyObject {
  const { kind, shared } = families[name];
  if (format === "raw" ? kind === "rsa" : !shared) throw refusal("NotSupported", `Unable to import ${name} key with format ${format}`);
  return failingAs("Data", "Invalid keyData", () => {
    if (format === "pkcs8") return createPrivateKey({ key, format: "der", type: format });
    if (format === "spki") return createPublicKey({ key, format: "der", type: format });
    if (!shared) return new SecretKeyObject(key);
    if (kind === "ec") return new AsymmetricKeyObject(importPoint(namedCurve, key));
    return createPublicKey({ key: { kty: "OKP", crv: name, x: key.toString("base64url") }, format: "jwk" });
  });
}

export function importKey(format: string, data: unknown, given: unknown, extractable: boolean, wanted: unknown): object {
  const bytes = checkFormat(format) === "jwk" ? undefined : source(data, "The key data");
  const [usages, algorithm] = [usageList(wanted), normalize(given, "importKey")];
  const { kind, own, shared = [] } = families[algorithm.name];
  checkCurve(algorithm);
  allow(algorithm.name, usages, [...own, ...shared]);
  if (!bytes && kind === "raw") throw refusal("NotSupported", `Unable to import ${algorithm.name} key with format ${format}`);
  return wrap(bytes ? fromBytes(format, bytes, algorithm) : fromJWK(data, algorithm, extractable, usages), algorithm, extractable, usages);
}

export function exportKey(format: string, key: Loose): Loose {
  checkFormat(format);
  const { type, algorithm, extractable, usages } = cryptoKey(key, "The key");
  if (!extractable) throw refusal("InvalidAccess", "key is not extractable");
  const object = cryptoKeys.get(key) as AsymmetricKeyObject;
  const { kind } = families[algorithm.name];
  if (format === "jwk") {
    const alg = kind === "ec" ? undefined : jwkAlgorithm(algorithm);
    return { key_ops: [...usages], ext: true, ...(alg && { alg }), ...object.export({ format }) };
  }
  if (format === "raw" && type === "secret") return ownBuffer(secretOf(object));
  if (format === "raw" && type === "public" && kind !== "rsa") {
    const info = infoOf(object);
    return ownBuffer(kind === "ec" ? exportPoint(info) : Buffer.from(compute<{ x: string }>("export", { name: "jwk", key: info.spki }).x, "base64"));
  }
  if (format !== { public: "spki", private: "pkcs8" }[type as string]) throw refusal("NotSupported", `Unable to export ${algorithm.name} ${type} key using ${format} format`);
  return ownBuffer(object.export({ format: "der", type: format }));
}
