import { Buffer } from "../buffer";
import { invalidType, invalidValue, validateType } from "../errors";
import { canonicalIP, isIP } from "../net/address";
import { binary, compute } from "./compute";
import { exportPoint } from "./derive";
import { AsymmetricKeyObject, curveNames, derOf, infoOf, type KeyInfo, KeyObject, toPEM } from "./keys";

type Attributes = [string, string][];
type List = string[] | null;

interface Fields extends Record<"names" | "addresses" | "emails" | "uris" | "usages" | "ocsp" | "issuers", List> {
  raw: string;
  spki: string;
  serial: string;
  ca: boolean;
  subject: Attributes;
  issuer: Attributes;
  from: number;
  to: number;
}

/** A name that could pass for two is quoted, as on Node. */
const quoted = (name: string): string => (/[^ -~]|[",'\\]/.test(name) ? JSON.stringify(name).replaceAll(",", "\\u002c") : name);
const labelled = (label: string, list: List): string[] => (list ?? []).map((name) => `${label}:${quoted(name)}`);
const escaped = (value: string): string => value.replace(/[,+"\\<>;]/g, "\\$&").replaceAll("\n", "\\0A").replaceAll("\r", "\\0D");
const lines = (attributes: Attributes): string | undefined => attributes.map(([name, value]) => `${name}=${escaped(value)}`).join("\n") || undefined;

/** Writes IPv6 as OpenSSL does, with all eight groups. */
function spelled(address: string): string {
  if (!address.includes(":")) return address;
  const [before, after = []] = address.split("::").map((half) => (half ? half.split(":") : []));
  return [...before, ...Array(8 - before.length - after.length).fill("0"), ...after].join(":").toUpperCase();
}

function written(time: number): string {
  const [, day, month, year, clock] = new Date(time).toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${clock} ${year} GMT`;
}

function grouped(pairs: Attributes, always = false): Record<string, string | string[]> {
  const groups = Object.create(null);
  for (const [name, value] of pairs) groups[name] = name in groups || always ? [groups[name] ?? [], value].flat() : value;
  return groups;
}

/** A wildcard stands for all or part of the first label, and never for that of a name with only two. */
export function matchesHost(pattern: string, host: string, wildcards = true): boolean {
  const [[first, ...rest], [label, ...others]] = [pattern, host].map((name) => name.toLowerCase().replace(/\.$/, "").split("."));
  if (!first || rest.join(".") !== others.join(".")) return false;
  const [before, after, more] = first.split("*");
  if (after === undefined || !wildcards || first.includes("xn--")) return first === label;
  return more === undefined && rest.length >= 2 && label.length >= before.length + after.length && label.startsWith(before) && label.endsWith(after);
}

function checkedName(name: string, argument: string): void {
  validateType(name, argument, "string");
  if (name.includes("\0")) throw invalidValue(argument, name);
}

export class X509Certificate {
  #fields: Fields;

  constructor(data: unknown) {
    this.#fields = compute("certificate", {}, binary(data, "buffer"));
  }

  get raw(): Buffer {
    return Buffer.from(this.#fields.raw, "base64");
  }

  get subject(): string | undefined {
    return lines(this.#fields.subject);
  }

  get issuer(): string | undefined {
    return lines(this.#fields.issuer);
  }

  get subjectAltName(): string | undefined {
    const { names, addresses, emails, uris } = this.#fields;
    return [...labelled("DNS", names), ...labelled("IP Address", addresses && addresses.map(spelled)), ...labelled("email", emails), ...labelled("URI", uris)].join(", ") || undefined;
  }

  get infoAccess(): string | undefined {
    return [...labelled("OCSP - URI", this.#fields.ocsp), ...labelled("CA Issuers - URI", this.#fields.issuers)].join("\n") || undefined;
  }

  get validFrom(): string {
    return written(this.#fields.from);
  }

  get validTo(): string {
    return written(this.#fields.to);
  }

  get validFromDate(): Date {
    return new Date(this.#fields.from);
  }

  get validToDate(): Date {
    return new Date(this.#fields.to);
  }

  #print(hash: string): string {
    return compute("digest", { hash }, this.raw).toHex().toUpperCase().replace(/..(?!$)/g, "$&:");
  }

  get fingerprint(): string {
    return this.#print("sha1");
  }

  get fingerprint256(): string {
    return this.#print("sha256");
  }

  get fingerprint512(): string {
    return this.#print("sha512");
  }

  get keyUsage(): string[] | undefined {
    return this.#fields.usages ?? undefined;
  }

  get serialNumber(): string {
    return this.#fields.serial || "0";
  }

  get ca(): boolean {
    return this.#fields.ca;
  }

  get publicKey(): AsymmetricKeyObject {
    return new AsymmetricKeyObject(compute<KeyInfo>("import", { name: "der" }, Buffer.from(this.#fields.spki, "base64")));
  }

  #candidates(listed: List, attribute: string, subject = "default"): string[] {
    const own = subject === "always" || (subject === "default" && !listed) ? this.#fields.subject.filter(([name]) => name === attribute) : [];
    return [...(listed ?? []), ...own.map(([, value]) => value)];
  }

  checkHost(name: string, options?: { subject?: string; wildcards?: boolean }): string | undefined {
    checkedName(name, "name");
    return this.#candidates(this.#fields.names, "CN", options?.subject).find((pattern) => matchesHost(pattern, name, options?.wildcards));
  }

  checkEmail(email: string, options?: { subject?: string }): string | undefined {
    checkedName(email, "email");
    return this.#candidates(this.#fields.emails, "emailAddress", options?.subject).find((own) => own === email);
  }

  checkIP(ip: string): string | undefined {
    checkedName(ip, "ip");
    if (!isIP(ip)) throw invalidValue("ip", ip);
    return this.#fields.addresses?.some((own) => canonicalIP(own) === canonicalIP(ip)) ? ip : undefined;
  }

  checkIssued(other: X509Certificate): boolean {
    if (!(other instanceof X509Certificate)) throw invalidType("otherCert", "an instance of X509Certificate", other);
    return this.issuer === other.subject && this.verify(other.publicKey);
  }

  checkPrivateKey(key: KeyObject): boolean {
    return infoOf(keyOfType(key, "private")).spki === derOf(this.publicKey);
  }

  verify(key: KeyObject): boolean {
    return compute("issued", { key: derOf(keyOfType(key, "public")) }, this.raw);
  }

  toString(): string {
    return toPEM("CERTIFICATE", this.raw);
  }

  toJSON(): string {
    return this.toString();
  }

  /** The form that a TLS socket gives. */
  toLegacyObject(): Record<string, unknown> {
    const { subject, issuer, ca, ocsp, issuers } = this.#fields;
    const { fingerprint, fingerprint256, fingerprint512, serialNumber, raw } = this;
    const access = [...(ocsp ?? []).map((uri) => ["OCSP - URI", uri]), ...(issuers ?? []).map((uri) => ["CA Issuers - URI", uri])] as Attributes;
    const all = {
      subject: grouped(subject), issuer: grouped(issuer), subjectaltname: this.subjectAltName, infoAccess: this.infoAccess && grouped(access, true), ca,
      ...describeKey(this.publicKey), valid_from: this.validFrom, valid_to: this.validTo,
      fingerprint, fingerprint256, fingerprint512, ext_key_usage: this.keyUsage, serialNumber, raw,
    };
    return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  }
}

function keyOfType(key: KeyObject, type: string): KeyObject {
  if (!(key instanceof KeyObject)) throw invalidType("pkey", "an instance of KeyObject", key);
  if (key.type !== type) throw invalidValue("pkey", key);
  return key;
}

function describeKey(key: AsymmetricKeyObject): object {
  const info = infoOf(key);
  const { bits, exponent, curve, spki } = info;
  if (curve) return { bits: Number(curve.slice(2)), pubkey: exportPoint(info), asn1Curve: curveNames[curve], nistCurve: curve };
  if (!bits) return {};
  const modulus = Buffer.from(key.export({ format: "jwk" }).n, "base64").toHex().toUpperCase();
  return { modulus, bits, exponent: `0x${exponent!.toString(16).toUpperCase()}`, pubkey: Buffer.from(spki, "base64") };
}
