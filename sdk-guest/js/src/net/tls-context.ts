// What a TLS client trusts, and who it says it is.

import { Buffer } from "../buffer";
import { matchesHost, X509Certificate } from "../crypto/certificate";
import { binary } from "../crypto/compute";
import { createPrivateKey } from "../crypto/keys";
import { coded, invalidType } from "../errors";
import { unavailable } from "../node/unavailable";
import { canonicalIP, isIP } from "./address";

function pemText(given: unknown, name: string): string {
  const items = [given || []].flat().map((item) => {
    if (typeof item === "string" || ArrayBuffer.isView(item)) return binary(item, name).toString();
    throw invalidType(`options.${name}`, "of type string or an instance of Buffer, TypedArray, or DataView", item);
  });
  return items.join("\n").replaceAll("\ufeff", "");
}

export class SecureContext {
  /** The options of the host's handshake. */
  readonly settings = { ca: "", certificate: "", key: "", no_1_3: false };
  readonly context = { addCACert: (pem: unknown): void => void (this.settings.ca += `\n${pemText(pem, "ca")}`) };

  constructor(options?: Loose) {
    const { ca, cert, key, passphrase, pfx, crl, maxVersion, secureProtocol } = options ?? {};
    if (pfx) unavailable("The TLS option pfx", "give key and cert as PEM")();
    if (crl) unavailable("The TLS option crl", "the host checks no revocation lists")();
    Object.assign(this.settings, { ca: pemText(ca, "ca"), certificate: pemText(cert, "cert"), no_1_3: maxVersion === "TLSv1.2" || String(secureProtocol).startsWith("TLSv1_2") });
    const [first] = [key || []].flat();
    if (!first) return;
    const opened = createPrivateKey({ key: pemText(first.pem ?? first, "key"), passphrase: first.passphrase ?? passphrase });
    if (cert && !new X509Certificate(this.settings.certificate).checkPrivateKey(opened)) {
      throw Object.assign(new Error("key values mismatch: the key is not the certificate's"), { code: "ERR_OSSL_X509_KEY_VALUES_MISMATCH" });
    }
    this.settings.key = opened.export({ format: "pem", type: "pkcs8" });
  }
}

export function checkServerIdentity(hostname: unknown, cert: Loose): Error | undefined {
  const host = String(hostname).replace(/\.$/, "");
  const listed = (kind: string): string[] =>
    String(cert.subjectaltname ?? "").split(", ").filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
  const [names, addresses, common] = [listed("DNS:"), listed("IP Address:").filter(isIP), cert.subject?.CN];
  let reason = "Cert does not contain a DNS name";
  if (isIP(host)) {
    if (addresses.some((address) => canonicalIP(address) === canonicalIP(host))) return undefined;
    reason = `IP: ${host} is not in the cert's list: ${addresses.join(", ")}`;
  } else if (names.length > 0 || common) {
    if ((names.length > 0 ? names : [common].flat()).some((pattern) => matchesHost(pattern, host))) return undefined;
    reason = names.length > 0 ? `Host: ${host}. is not in the cert's altnames: ${cert.subjectaltname}` : `Host: ${host}. is not cert's CN: ${common}`;
  }
  return Object.assign(coded(Error, "ERR_TLS_CERT_ALTNAME_INVALID", `Hostname/IP does not match certificate's altnames: ${reason}`), { reason, host, cert });
}

/** Reads ALPNProtocols, which is a list, or names with a length before each. */
export function protocolNames(given: Loose): string[] {
  if (!ArrayBuffer.isView(given)) return (given ?? []).map(String);
  const [wire, names] = [binary(given, "ALPNProtocols"), [] as string[]];
  for (let at = 0; at < wire.length; at += 1 + wire[at]) names.push(wire.toString("utf8", at + 1, at + 1 + wire[at]));
  return names;
}

export function convertALPNProtocols(given: unknown, out: { ALPNProtocols?: Buffer }): void {
  out.ALPNProtocols = Buffer.concat(protocolNames(given).flatMap((name) => [Uint8Array.of(Buffer.byteLength(name)), Buffer.from(name)]));
}
