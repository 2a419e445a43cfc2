// Keys. The script holds each one whole, and sends it to the host with every use.

import { Buffer } from "../buffer";
import { coded, invalidType, invalidValue, validateObject, validateType } from "../errors";
import { binary, compute, equalInConstantTime, isBinary } from "./compute";

/** An asymmetric key as the host describes it, with its DER in base64. */
export interface KeyInfo {
  kind: "rsa" | "ec" | "ed25519" | "x25519";
  spki: string;
  pkcs8?: string;
  bits?: number;
  exponent?: number;
  curve?: string;
}

type KeyType = "secret" | "public" | "private";

/** OpenSSL's names of the curves. */
export const curveNames: Record<string, string> = { "P-224": "secp224r1", "P-256": "prime256v1", "P-384": "secp384r1", "P-521": "secp521r1" };

export const nistCurve = (name: string): string | undefined => Object.keys(curveNames).find((nist) => nist === name || curveNames[nist] === name);

const material = new WeakMap<object, Buffer | KeyInfo>();

/** The KeyObject behind each CryptoKey. */
export const cryptoKeys = new WeakMap<object, KeyObject>();

export const infoOf = (key: KeyObject): KeyInfo => material.get(key) as KeyInfo;

export const derOf = (key: KeyObject): string => infoOf(key).pkcs8 ?? infoOf(key).spki;

export class KeyObject {
  #type: KeyType;

  constructor(type: KeyType, held: Buffer | KeyInfo) {
    if (!["secret", "public", "private"].includes(type)) throw invalidValue("type", type);
    if (!(held instanceof Uint8Array) && !held?.spki) throw invalidType("handle", "object", held);
    this.#type = type;
    material.set(this, held);
  }

  static from(key: object): KeyObject {
    if (!cryptoKeys.has(key)) throw invalidType("key", "an instance of CryptoKey", key);
    return cryptoKeys.get(key)!;
  }

  get type(): KeyType {
    return this.#type;
  }

  equals(other: KeyObject): boolean {
    if (!(other instanceof KeyObject)) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return this.type === other.type && (this.type === "secret" ? equalInConstantTime(secretOf(this), secretOf(other)) : derOf(this) === derOf(other));
  }

  toCryptoKey(algorithm: unknown, extractable: boolean, usages: string[]): object {
    return require("./subtle-keys").toCryptoKey(this, algorithm, extractable, usages);
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }
}

export class SecretKeyObject extends KeyObject {
  constructor(secret: Uint8Array) {
    super("secret", Buffer.from(secret));
  }

  get symmetricKeySize(): number {
    return (material.get(this) as Buffer).length;
  }

  export(options?: { format?: string }): Loose {
    if (options !== undefined) validateObject(options, "options");
    const { format = "buffer" } = options ?? {};
    if (format === "jwk") return { kty: "oct", k: secretOf(this).toString("base64url") };
    if (format !== "buffer") throw invalidValue("options.format", format, "must be one of: undefined, 'buffer', 'jwk'");
    return secretOf(this);
  }
}

export function toPEM(label: string, der: Buffer): string {
  return `-----BEGIN ${label}-----\n${der.toString("base64").replace(/.{1,64}/g, "$&\n")}-----END ${label}-----\n`;
}

const incompatible = (what: string, why: string): Error =>
  coded(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${what} ${why}.`);

/** Checks how a key is to be written. `name` is that of the options, for errors. */
export function checkEncoding(options: Loose, isPrivate: boolean, kind: string, name = "options"): void {
  validateObject(options, name);
  const { format, type, cipher, passphrase } = options;
  if (!["pem", "der", "jwk"].includes(format)) throw invalidValue(`${name}.format`, format);
  if (format === "jwk") {
    if (isPrivate && passphrase !== undefined) throw incompatible("jwk", "does not support encryption");
    return;
  }
  if (!(isPrivate ? ["pkcs8", "pkcs1", "sec1"] : ["spki", "pkcs1"]).includes(type)) throw invalidValue(`${name}.type`, type);
  if (type === "pkcs1" && kind !== "rsa") throw incompatible(type, "can only be used for RSA keys");
  if (type === "sec1" && kind !== "ec") throw incompatible(type, "can only be used for EC keys");
  if (!isPrivate || ((cipher ?? undefined) === undefined && passphrase === undefined)) return;
  if (typeof cipher !== "string") throw invalidValue(`${name}.cipher`, cipher);
  if (format === "der" && type !== "pkcs8") throw incompatible(type, "does not support encryption");
  if (typeof passphrase !== "string" && !isBinary(passphrase)) throw invalidValue(`${name}.passphrase`, passphrase);
}

export class AsymmetricKeyObject extends KeyObject {
  constructor(info: KeyInfo) {
    super(info.pkcs8 ? "private" : "public", info);
  }

  get asymmetricKeyType(): string {
    return infoOf(this).kind;
  }

  get asymmetricKeyDetails(): object {
    const { bits, exponent, curve } = infoOf(this);
    return bits ? { modulusLength: bits, publicExponent: BigInt(exponent!) } : curve ? { namedCurve: curveNames[curve] } : {};
  }

  export(options: Loose): Loose {
    const isPrivate = this.type === "private";
    checkEncoding(options, isPrivate, this.asymmetricKeyType);
    const { format, type } = options;
    const key = derOf(this);
    if (format === "jwk") return compute("export", { name: "jwk", key });
    const family = ({ pkcs1: "RSA ", sec1: "EC " } as Record<string, string>)[type] ?? "";
    let label = `${family}${isPrivate ? "PRIVATE" : "PUBLIC"} KEY`;
    let der = family ? compute("export", { key }) : Buffer.from(key, "base64");
    if (isPrivate && options.cipher) {
      const cipher = options.cipher.toLowerCase().replace(/^aes(\d+)$/, "aes-$1-cbc").replace(/^des3$/, "des-ede3-cbc");
      der = compute("protect", { name: family && label, cipher, passphrase: binary(options.passphrase, "passphrase") }, der);
      if (family) return der.toString();
      label = `ENCRYPTED ${label}`;
    }
    return format === "pem" ? toPEM(label, der) : der;
  }
}

export const wrongKeyType = (type: string, expected: string): Error =>
  coded(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${type}, expected ${expected}.`);

const objectOf = (key: Loose): KeyObject | undefined => (key instanceof KeyObject ? key : cryptoKeys.get(key));

/** A copy of the bytes of a secret key, in any form that it can be given. */
export function secretOf(key: unknown, encoding?: string): Buffer {
  const object = objectOf(key);
  if (object && object.type !== "secret") throw wrongKeyType(object.type, "secret");
  return Buffer.from(object ? (material.get(object) as Buffer) : binary(key, "key", encoding));
}

function importJWK(jwk: Loose, isPrivate: boolean): KeyInfo {
  validateObject(jwk, "key.key");
  const members = ({ RSA: ["n e", "d p q dp dq qi"], EC: ["crv x y", "d"], OKP: ["crv x", "d"] } as Record<string, string[]>)[jwk.kty];
  if (!members) throw invalidValue("key.kty", jwk.kty, "must be one of: 'RSA', 'EC', 'OKP'");
  const names = members.slice(0, isPrivate ? 2 : 1).flatMap((some) => some.split(" "));
  for (const name of names) validateType(jwk[name], `key.${name}`, "string");
  return compute("import", { name: "jwk", jwk: Object.fromEntries(["kty", ...names].map((name) => [name, jwk[name]])) });
}

function importKey(given: Loose, isPrivate: boolean): KeyInfo {
  const options = typeof given === "string" || isBinary(given) ? { key: given } : given;
  const forms = "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
  if (typeof options !== "object" || options === null) throw invalidType("key", forms, given);
  const { key, format = "pem", type, encoding, passphrase } = options;
  if (format === "jwk") return importJWK(key, isPrivate);
  if (typeof key !== "string" && !isBinary(key)) throw invalidType("key.key", forms, key);
  if (format !== "pem" && format !== "der") throw invalidValue("options.format", format);
  if (format === "der" && !["pkcs8", "pkcs1", "sec1", isPrivate || "spki"].includes(type)) throw invalidValue("options.type", type);
  const secret = passphrase === undefined || passphrase === null ? undefined : binary(passphrase, "key.passphrase", encoding);
  const info = compute<KeyInfo>("import", { name: format, passphrase: secret }, binary(key, "key", encoding));
  if (isPrivate && !info.pkcs8) throw Object.assign(new Error("the key cannot be decoded: it is not a private key"), { code: "ERR_OSSL_UNSUPPORTED" });
  return info;
}

/** The key in any of the forms that Node's functions accept. Unless it must be private, it may be either. */
export function asymmetricKey(given: Loose, isPrivate: boolean): KeyInfo {
  const object = objectOf(given) ?? objectOf(given?.key);
  if (!object) return importKey(given, isPrivate);
  if (object.type === "secret" || (isPrivate && object.type !== "private")) throw wrongKeyType(object.type, isPrivate ? "private" : "private or public");
  return infoOf(object);
}

export const publicHalf = (info: KeyInfo): AsymmetricKeyObject => new AsymmetricKeyObject({ ...info, pkcs8: undefined });

export const createSecretKey = (key: unknown, encoding?: string): SecretKeyObject => new SecretKeyObject(binary(key, "key", encoding));

export function createPublicKey(key: Loose): AsymmetricKeyObject {
  const object = objectOf(key) ?? objectOf(key?.key);
  if (object && object.type !== "private") throw wrongKeyType(object.type, "private");
  return publicHalf(asymmetricKey(key, false));
}

export function createPrivateKey(key: Loose): AsymmetricKeyObject {
  if (objectOf(key)) throw invalidType("key", "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", key);
  return new AsymmetricKeyObject(asymmetricKey(key, true));
}
