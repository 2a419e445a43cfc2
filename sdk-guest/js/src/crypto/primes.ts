// Prime numbers, and Diffie-Hellman over them.

import { Buffer } from "../buffer";
import { coded, invalidType, outOfRange, validateInteger, validateObject, validateType } from "../errors";
import { unavailable } from "../node/unavailable";
import { binary, bothStyles, compute, encoded, isBinary, ownBuffer } from "./compute";
import { random } from "./random";

const numberOf = (data: Uint8Array): bigint => BigInt(`0x0${data.toHex()}`);

function bytesOf(number: bigint): Buffer {
  const digits = number.toString(16);
  return Buffer.from(digits.length % 2 ? `0${digits}` : digits, "hex");
}

export const primes = {
  ...bothStyles("checkPrime", (candidate: unknown, options: object = {}) => {
    if (typeof candidate !== "bigint" && !isBinary(candidate)) throw invalidType("candidate", "an instance of ArrayBuffer, TypedArray, Buffer, DataView, or bigint", candidate);
    if (typeof candidate === "bigint" && candidate < 0n) throw outOfRange("candidate", ">= 0", candidate);
    validateObject(options, "options");
    return () => compute("isPrime", {}, typeof candidate === "bigint" ? bytesOf(candidate) : binary(candidate, "candidate"));
  }),
  ...bothStyles("generatePrime", (length: number, options: Loose = {}) => {
    validateInteger(length, "size", 1, 2 ** 31 - 1);
    validateObject(options, "options");
    const { safe = false, bigint = false } = options;
    validateType(safe, "options.safe", "boolean");
    if (options.add !== undefined) unavailable("generatePrime's option add", "ask for a plain or a safe prime")();
    return () => (bigint ? numberOf : ownBuffer)(compute("prime", { length, safe }));
  }),
};

/** The bits of each group of RFC 2409 and RFC 3526, and the offset in its formula. */
const groups: Record<string, [bits: bigint, offset: bigint]> = {
  modp1: [768n, 149686n], modp2: [1024n, 129093n], modp5: [1536n, 741804n], modp14: [2048n, 124476n],
  modp15: [3072n, 1690314n], modp16: [4096n, 240904n], modp17: [6144n, 929484n], modp18: [8192n, 4743158n],
};

/** π times 2 ** bits, by Machin's formula. */
function pi(bits: bigint): bigint {
  const spare = 32n;
  function arccot(x: bigint): bigint {
    let sum = 0n;
    for (let n = 1n, term = (1n << (bits + spare)) / x; term !== 0n; n += 2n, term /= -x * x) sum += term / n;
    return sum;
  }
  return (16n * arccot(5n) - 4n * arccot(239n)) >> spare;
}

const secretKeys = new WeakMap<object, Buffer>();
const publicKeys = new WeakMap<object, Buffer>();

function held(keys: WeakMap<object, Buffer>, owner: object, half: string): Buffer {
  if (!keys.has(owner)) throw coded(Error, "ERR_CRYPTO_INVALID_STATE", `No ${half} key - did you forget to generate one?`);
  return Buffer.from(keys.get(owner)!);
}

class Agreement {
  #prime: Buffer;
  #generator: Buffer;

  constructor(prime: bigint, generator: bigint) {
    if (generator < 2n) throw Object.assign(new Error("bad generator"), { code: "ERR_OSSL_DH_BAD_GENERATOR" });
    this.#prime = bytesOf(prime);
    this.#generator = bytesOf(generator);
  }

  /** OpenSSL's flags: 1 if the modulus is not prime, and 2 if it is not a safe one. */
  get verifyError(): number {
    return !compute("isPrime", {}, this.#prime) ? 1 : compute("isPrime", {}, bytesOf(numberOf(this.#prime) >> 1n)) ? 0 : 2;
  }

  #raise(base: Buffer): Buffer {
    return compute("power", { key: held(secretKeys, this, "private"), peer: this.#prime }, base);
  }

  generateKeys(encoding?: string): Loose {
    if (!secretKeys.has(this)) secretKeys.set(this, bytesOf(2n + (numberOf(random(this.#prime.length + 8)) % (numberOf(this.#prime) - 3n))));
    publicKeys.set(this, this.#raise(this.#generator));
    return this.getPublicKey(encoding);
  }

  computeSecret(key: unknown, inputEncoding?: string, outputEncoding?: string): Loose {
    const peer = binary(key, "key", inputEncoding);
    const flaw = numberOf(peer) < 2n ? "small" : numberOf(peer) > numberOf(this.#prime) - 2n && "large";
    if (flaw) throw coded(RangeError, "ERR_CRYPTO_INVALID_KEYLEN", `Supplied key is too ${flaw}`);
    return encoded(this.#raise(peer), outputEncoding);
  }

  getPrime(encoding?: string): Loose {
    return encoded(Buffer.from(this.#prime), encoding);
  }

  getGenerator(encoding?: string): Loose {
    return encoded(Buffer.from(this.#generator), encoding);
  }

  getPublicKey(encoding?: string): Loose {
    return encoded(held(publicKeys, this, "public"), encoding);
  }

  getPrivateKey(encoding?: string): Loose {
    return encoded(held(secretKeys, this, "private"), encoding);
  }
}

export class DiffieHellman extends Agreement {
  constructor(prime: unknown, ...rest: Loose[]) {
    const encoding = rest[0] === "buffer" || Buffer.isEncoding(rest[0]) || (!rest[0] && rest.length > 1) ? rest.shift() : undefined;
    const generator = rest[0] || 2;
    super(
      numberOf(typeof prime === "number" ? compute("prime", { length: validateInteger(prime, "sizeOrKey"), safe: true }) : binary(prime, "sizeOrKey", encoding)),
      typeof generator === "number" ? BigInt(validateInteger(generator, "generator")) : numberOf(binary(generator, "generator", rest[1])),
    );
  }

  setPublicKey(key: unknown, encoding?: string): this {
    publicKeys.set(this, Buffer.from(binary(key, "key", encoding)));
    return this;
  }

  setPrivateKey(key: unknown, encoding?: string): this {
    secretKeys.set(this, Buffer.from(binary(key, "key", encoding)));
    return this;
  }
}

export class DiffieHellmanGroup extends Agreement {
  constructor(name: string) {
    if (!Object.hasOwn(groups, name)) throw coded(Error, "ERR_CRYPTO_UNKNOWN_DH_GROUP", "Unknown DH group");
    const [bits, offset] = groups[name];
    super((1n << bits) - (1n << (bits - 64n)) - 1n + ((pi(bits - 130n) + offset) << 64n), 2n);
  }

  override get verifyError(): number {
    return 0;
  }
}
