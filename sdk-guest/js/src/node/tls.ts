// The client half of tls. The host makes the handshake, and the script sees only the plain text.

import { Buffer } from "../buffer";
import { X509Certificate } from "../crypto/certificate";
import { invalidType, validateType } from "../errors";
import { nextTick } from "../loop";
import { networkError } from "../net/failure";
import { serverExports } from "../net/server";
import { attach, connected, detach, normalizeArgs, Socket } from "../net/socket";
import { checkServerIdentity, convertALPNProtocols, protocolNames, SecureContext } from "../net/tls-context";
import { Channel } from "../transport";
import { noListening, unavailable, unavailableExports } from "./unavailable";

interface Session {
  chain: string[];
  alpn: string;
  version: string;
  cipher: string;
}

class TLSSocket extends Socket {
  encrypted = true;
  authorized = false;
  authorizationError: string | null = null;
  secureConnecting = true;
  alpnProtocol: string | false | null = null;
  servername: string | false | null = null;
  /** Older clients ask this after the handshake. */
  ssl = { verifyError: (): Error | null => (this.authorized ? null : new Error("the server's certificate was not verified")) };
  #options: Loose;
  #context: SecureContext;
  #session: Session | undefined;
  #channel: Channel | undefined;

  constructor(under?: Socket, options: Loose = {}) {
    super({ allowHalfOpen: under?.allowHalfOpen ?? options.allowHalfOpen, highWaterMark: options.highWaterMark, signal: options.signal });
    if (options.isServer) unavailable("A server's TLSSocket", noListening)();
    this.#options = options;
    this.#context = options.secureContext ?? new SecureContext(options);
    if (under) this.#wrap(under);
  }

  #wrap(under: Socket): void {
    if (typeof under.pipe !== "function") throw invalidType("socket", "an instance of Duplex", under);
    this.connecting = true;
    under.on("error", (error) => this.destroy(error));
    this.on("close", () => under.destroy());
    if (under instanceof Socket && !(under instanceof TLSSocket)) this.#takeOver(under);
    else nextTick(() => this.destroyed || this.#carry(under));
  }

  /** Has the host secure one end of a pipe, and joins the other to a stream of the script's own. */
  #carry(under: Socket): void {
    const [plain, sealed] = Channel.pipe();
    const wire = new Socket().on("error", (error) => this.destroy(error));
    wire[attach](sealed);
    wire.on("finish", () => wire.destroy()).pipe(under).on("close", () => wire.end()).pipe(wire);
    this.on("close", () => wire.destroy());
    this.connecting = false;
    this[connected](plain);
  }

  #takeOver(under: Socket): void {
    under.on("close", () => this.destroy());
    // This comes back once it has connected, and has sent all that was written in the clear.
    under.write(Buffer.alloc(0), (error) => {
      if (error || this.destroyed) return void this.destroy(error ?? undefined);
      const { remoteAddress, remoteFamily, remotePort, _host } = under;
      Object.assign(this, { connecting: false, remoteAddress, remoteFamily, remotePort, _host });
      this[connected](under[detach]()!);
    });
  }

  protected override [connected](channel: Channel): void {
    const { servername, host, rejectUnauthorized, ALPNProtocols, checkServerIdentity: own = checkServerIdentity } = this.#options;
    const name = servername || host || this._host || "localhost";
    // The name is checked here, by Node's rules: Go's take no common name.
    const verify = rejectUnauthorized === false ? "none" : "ca";
    const settings = { ...this.#context.settings, server_name: name, verify, alpn: protocolNames(ALPNProtocols) };
    this[attach]((this.#channel = channel), false);
    channel.step("socketSecure", (failure, session: Session) => {
      this.#session = session;
      const error = failure ? networkError(failure, "read") : verify === "ca" && own(name, this.getPeerCertificate(true));
      if (error) return void this.destroy(error);
      Object.assign(this, { secureConnecting: false, authorized: verify !== "none", alpnProtocol: session.alpn || false, servername: servername || false });
      if (!this.authorized) this.authorizationError = "UNABLE_TO_VERIFY_LEAF_SIGNATURE";
      this[attach](channel);
      this.emit("secure");
      this.emit("secureConnect");
    }, undefined, settings);
  }

  #certificates(): X509Certificate[] {
    return (this.#session?.chain ?? []).map((der) => new X509Certificate(Buffer.from(der, "base64")));
  }

  getPeerX509Certificate(): X509Certificate | undefined {
    return this.#certificates()[0];
  }

  getPeerCertificate(detailed?: boolean): object {
    const chain = this.#certificates().slice(0, detailed ? undefined : 1);
    const described = chain.map((certificate) => certificate.toLegacyObject());
    for (const [at, own] of detailed ? described.entries() : []) {
      const issuer = described[at + 1] ?? (chain[at].subject === chain[at].issuer && own);
      if (issuer) own.issuerCertificate = issuer;
    }
    return described[0] ?? {};
  }

  getProtocol(): string | null {
    return this.#session?.version.replace(" ", "v") ?? null;
  }

  getCipher(): object | undefined {
    return this.#session && { name: this.#session.cipher, standardName: this.#session.cipher, version: this.getProtocol() };
  }

  setServername(servername: string): void {
    validateType(servername, "name", "string");
    this.#options = { ...this.#options, servername };
  }

  setMaxSendFragment(size: number): boolean {
    validateType(size, "size", "number");
    return size >= 512 && size <= 16384 && this.#channel !== undefined && Boolean((this.#channel.pieceSize = size));
  }

  isSessionReused(): boolean {
    return false;
  }

  // The handshake starts by itself, and the host neither resumes a session nor renegotiates.
  _start(): void {}
  getSession(): void {}
  setSession(): void {}
  getTLSTicket(): void {}
  disableRenegotiation(): void {}
}

Object.assign(TLSSocket.prototype, unavailableExports("TLSSocket", "renegotiate exportKeyingMaterial getFinished getPeerFinished getCertificate", "the host holds the session"));

function connect(...args: Loose[]): TLSSocket {
  const [address, onSecure] = normalizeArgs(args);
  const options = { ...address, ...args.slice(1, 3).find((arg) => typeof arg === "object") };
  if ("checkServerIdentity" in options && options.checkServerIdentity !== undefined) validateType(options.checkServerIdentity, "options.checkServerIdentity", "function");
  options.rejectUnauthorized ??= process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0";
  const socket = new TLSSocket(options.socket, options);
  if (onSecure) socket.once("secureConnect", onSecure);
  if (options.socket) return socket;
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect(options);
}

const ciphers = ["TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256", "TLS_AES_128_GCM_SHA256"];

export default {
  ...serverExports("tls", "secureConnection"),
  ...unavailableExports("tls", "createSecurePair setDefaultCACertificates", "the host makes the handshake, and has its own list of authorities"),
  TLSSocket, SecureContext, connect, checkServerIdentity, convertALPNProtocols,
  createSecureContext: (options?: object): SecureContext => new SecureContext(options),
  // The host's authorities are not shown: a private one would tell where the user works.
  rootCertificates: Object.freeze([]),
  getCACertificates: (): string[] => [],
  getCiphers: (): string[] => ciphers.map((name) => name.toLowerCase()).toSorted(),
  CLIENT_RENEG_LIMIT: 3, CLIENT_RENEG_WINDOW: 600,
  DEFAULT_CIPHERS: ciphers.join(":"), DEFAULT_ECDH_CURVE: "auto", DEFAULT_MIN_VERSION: "TLSv1.2", DEFAULT_MAX_VERSION: "TLSv1.3",
};
