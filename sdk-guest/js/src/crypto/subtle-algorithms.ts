// Web Crypto's algorithms: their names, what their keys can do, and the parameters that each use takes.

import { Buffer } from "../buffer";
import { coded } from "../errors";
import { view } from "../host";
import { keyFields } from "../web/crypto";

export interface Algorithm extends Record<string, Loose> {
  name: string;
}

interface Family {
  /** The kind of key that Node's functions would call it. */
  kind: string;
  /** The usages of a secret or private key, and those of a public one. */
  own: string[];
  shared?: string[];
  /** By operation, its parameters. One that ends in "?" is optional. */
  takes: Record<string, string>;
}

const [signing, deriving, wrapping] = [["sign", "verify"], ["deriveKey", "deriveBits"], ["wrapKey", "unwrapKey"]];
const rsa = { generateKey: "modulusLength publicExponent hash", importKey: "hash" };
const ec = { generateKey: "namedCurve", importKey: "namedCurve" };
const plain = { generateKey: "", importKey: "" };
const aesKeys = { generateKey: "length", importKey: "", length: "length" };
const signer = (kind: string, keys: object, sign: string): Family => ({ kind, own: ["sign"], shared: ["verify"], takes: { ...keys, sign, verify: sign } });
const aes = (encrypt: string): Family => ({ kind: "aes", own: ["encrypt", "decrypt", ...wrapping], takes: { ...aesKeys, encrypt, decrypt: encrypt } });
const deriver = (deriveBits: string): Family => ({ kind: "raw", own: deriving, takes: { importKey: "", length: "", deriveBits } });
const hash: Family = { kind: "hash", own: [], takes: { digest: "" } };

export const families: Record<string, Family> = {
  "RSASSA-PKCS1-v1_5": signer("rsa", rsa, ""),
  "RSA-PSS": signer("rsa", rsa, "saltLength"),
  "RSA-OAEP": { kind: "rsa", own: ["decrypt", "unwrapKey"], shared: ["encrypt", "wrapKey"], takes: { ...rsa, encrypt: "label?", decrypt: "label?" } },
  ECDSA: signer("ec", ec, "hash"),
  ECDH: { kind: "ec", own: deriving, shared: [], takes: { ...ec, deriveBits: "public" } },
  Ed25519: signer("ed25519", plain, ""),
  X25519: { kind: "x25519", own: deriving, shared: [], takes: { ...plain, deriveBits: "public" } },
  "AES-CTR": aes("counter length"),
  "AES-CBC": aes("iv"),
  "AES-GCM": aes("iv additionalData? tagLength?"),
  "AES-KW": { kind: "aes", own: wrapping, takes: { ...aesKeys, wrapKey: "", unwrapKey: "" } },
  HMAC: { kind: "hmac", own: signing, takes: { generateKey: "hash length?", importKey: "hash length?", length: "hash length?", sign: "", verify: "" } },
  HKDF: deriver("hash salt info"),
  PBKDF2: deriver("hash salt iterations"),
  "SHA-1": hash, "SHA-256": hash, "SHA-384": hash, "SHA-512": hash,
};

export const refusal = (kind: string, text: string): Error => new DOMException(text, `${kind}Error`);
export const wrongType = (text: string): Error => coded(TypeError, "ERR_INVALID_ARG_TYPE", text);

export function source(value: unknown, what: string): Buffer {
  if (!ArrayBuffer.isView(value) && !(value instanceof ArrayBuffer)) throw wrongType(`${what} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`);
  return Buffer.from(view(value));
}

export function cryptoKey(value: Loose, what: string): Loose {
  if (!keyFields.has(value)) throw wrongType(`${what} is not of type CryptoKey.`);
  return value;
}

function parameter(name: string, value: Loose): unknown {
  if (name === "hash") return normalize(value, "digest");
  if (name === "public") return cryptoKey(value, name);
  if (name === "namedCurve") return String(value);
  if (!/length|iterations/i.test(name)) return source(value, name);
  if (!(value > -1 && value < 2 ** 32)) throw coded(TypeError, "ERR_OUT_OF_RANGE", `${name} is outside the expected range of 0 to 4294967295.`);
  return Math.trunc(value);
}

/** The algorithm under its proper name, with just the parameters of that operation. */
export function normalize(given: Loose, op: string): Algorithm {
  const all = typeof given === "object" && given !== null ? given : { name: String(given) };
  const missing = (member: string): Error => coded(TypeError, "ERR_MISSING_OPTION", `Failed to normalize algorithm: '${member}' is required.`);
  if (all.name === undefined) throw missing("name");
  const name = Object.keys(families).find((known) => known.toLowerCase() === String(all.name).toLowerCase());
  const takes = name && families[name].takes[op];
  if (takes === undefined) throw refusal("NotSupported", "Unrecognized algorithm name");
  const algorithm: Algorithm = { name: name! };
  for (const [, member, optional] of takes.matchAll(/(\w+)(\?)?/g)) {
    if (all[member] !== undefined) algorithm[member] = parameter(member, all[member]);
    else if (!optional) throw missing(member);
  }
  return algorithm;
}

/** The host's name for an algorithm's hash. */
export const hashOf = (algorithm: Algorithm): string => algorithm.hash.name.replace("SHA-", "sha");

/** Runs a step whose failure the standard reports as an error of that kind. */
export function failingAs<T>(kind: string, text: string, run: () => T): T {
  try {
    return run();
  } catch (cause) {
    if (cause instanceof DOMException) throw cause;
    const own = (cause as Error).message;
    throw Object.defineProperty(refusal(kind, own.includes("mcprun") ? `${text}: ${own}` : text), "cause", { value: cause });
  }
}

export const operate = <T>(run: () => T): T => failingAs("Operation", "The operation failed for an operation-specific reason", run);
