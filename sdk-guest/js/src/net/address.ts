// IP addresses as text, and lists of them.

import { coded, invalidType, invalidValue, validateInteger, validateObject, validateType } from "../errors";

export function isIPv4(text: unknown): boolean {
  const parts = `${text}`.split(".");
  return parts.length === 4 && parts.every((part) => /^(0|[1-9]\d{0,2})$/.test(part) && Number(part) < 256);
}

/** The eight groups of an IPv6 address, or undefined. */
function groupsOf(text: string): number[] | undefined {
  const plain = text.replace(/%[\w.:-]+$/, "").replace(/(?<=:)[\d.]+$/, (tail) => {
    const [a, b, c, d] = tail.split(".").map(Number);
    return isIPv4(tail) ? `${(256 * a + b).toString(16)}:${(256 * c + d).toString(16)}` : tail;
  });
  const [before, after, more] = plain.split("::").map((half) => (half ? half.split(":") : []));
  const given = [...before, ...(after ?? [])];
  if (more || (after ? given.length > 7 : given.length !== 8) || !given.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return [...before, ...Array(8 - given.length).fill("0"), ...(after ?? [])].map((group) => parseInt(group, 16));
}

export const isIPv6 = (text: unknown): boolean => groupsOf(`${text}`) !== undefined;

export const isIP = (text: unknown): number => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

/** An address as a number, with IPv4 mapped into IPv6. */
export const canonicalIP = (text: string): bigint => groupsOf(isIPv4(text) ? `::ffff:${text}` : text)!.reduce((sum, group) => (sum << 16n) + BigInt(group), 0n);

export function validatePort(port: unknown, name = "Port"): number {
  const number = (typeof port === "string" && port.trim()) || typeof port === "number" ? Number(port) : NaN;
  if (!Number.isInteger(number) || number < 0 || number > 0xffff) throw coded(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. Received ${String(port)}.`);
  return number;
}

export class SocketAddress {
  readonly address: string;
  readonly port: number;
  readonly family: string;
  readonly flowlabel: number;

  constructor(options: Loose = {}) {
    validateObject(options, "options");
    const { family = "ipv4", port = 0, flowlabel = 0 } = options;
    this.family = typeof family === "string" ? family.toLowerCase() : "";
    if (this.family !== "ipv4" && this.family !== "ipv6") throw invalidValue("options.family", family);
    const { address = this.family === "ipv4" ? "127.0.0.1" : "::" } = options;
    validateType(address, "options.address", "string");
    this.port = validatePort(port, "options.port");
    this.flowlabel = validateInteger(flowlabel, "options.flowlabel", 0, 2 ** 32 - 1);
    if (`ipv${isIP(address)}` !== this.family) throw coded(Error, "ERR_INVALID_ADDRESS", "Invalid socket address");
    this.address = address;
  }

  static isSocketAddress = (value: unknown): value is SocketAddress => value instanceof SocketAddress;

  static parse(input: string): SocketAddress | undefined {
    validateType(input, "input", "string");
    const url = URL.parse(`http://${input}`);
    const address = url?.hostname.replace(/^\[|\]$/g, "");
    return isIP(address) ? new SocketAddress({ address, port: Number(url!.port), family: `ipv${isIP(address)}` }) : undefined;
  }
}

function located(address: unknown, name: string, family: unknown = "ipv4"): SocketAddress {
  if (address instanceof SocketAddress) return address;
  if (typeof address !== "string") throw invalidType(name, "string", address);
  validateType(family, "family", "string");
  return new SocketAddress({ address, family });
}

export class BlockList {
  #rules: { text: string; first: bigint; last: bigint }[] = [];

  static isBlockList = (value: unknown): boolean => value instanceof BlockList;

  #add(kind: string, { family, address }: SocketAddress, suffix: string, first: bigint, last: bigint): void {
    this.#rules.unshift({ text: `${kind}: IPv${family.at(-1)} ${address}${suffix}`, first, last });
  }

  addAddress(given: unknown, family?: string): void {
    const at = located(given, "address", family);
    this.#add("Address", at, "", canonicalIP(at.address), canonicalIP(at.address));
  }

  addRange(start: unknown, end: unknown, family?: string): void {
    const [from, to] = [located(start, "start", family), located(end, "end", family)];
    const [first, last] = [canonicalIP(from.address), canonicalIP(to.address)];
    if (first > last) throw invalidValue("start", start, "must come before end");
    this.#add("Range", from, `-${to.address}`, first, last);
  }

  addSubnet(network: unknown, prefix: number, family?: string): void {
    const at = located(network, "network", family);
    const bits = at.family === "ipv4" ? 32 : 128;
    const hosts = (1n << BigInt(bits - validateInteger(prefix, "prefix", 0, bits))) - 1n;
    this.#add("Subnet", at, `/${prefix}`, canonicalIP(at.address) & ~hosts, canonicalIP(at.address) | hosts);
  }

  check(given: Loose, family = "ipv4"): boolean {
    if (!(given instanceof SocketAddress)) {
      validateType(given, "address", "string");
      validateType(family, "family", "string");
      if (`ipv${isIP(given)}` !== family.toLowerCase()) return false;
    }
    const number = canonicalIP(given.address ?? given);
    return this.#rules.some(({ first, last }) => first <= number && number <= last);
  }

  get rules(): string[] {
    return this.#rules.map(({ text }) => text);
  }
}
