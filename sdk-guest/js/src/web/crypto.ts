// The classes of Web Crypto. The algorithms load on first use, since most servers want only random values.

import { getRandomValues, randomUUID } from "../crypto/random";
import { coded, illegalConstructor } from "../errors";

const invalidThis = (type: string): Error => coded(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${type}`);

interface KeyFields {
  type: string;
  extractable: boolean;
  algorithm: Loose;
  usages: string[];
}

/** The public fields of each CryptoKey. */
export const keyFields = new WeakMap<object, KeyFields>();

function sealed(name: string): new () => Loose {
  const Class = function (): never {
    throw illegalConstructor();
  };
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: name, configurable: true });
  return Object.defineProperty(Class, "name", { value: name }) as Loose;
}

export const CryptoKey = sealed("CryptoKey");
export const SubtleCrypto = sealed("SubtleCrypto");
export const Crypto = sealed("Crypto");

for (const name of ["type", "extractable", "algorithm", "usages"] as const) {
  Object.defineProperty(CryptoKey.prototype, name, {
    enumerable: true,
    configurable: true,
    get(): unknown {
      if (!keyFields.has(this)) throw invalidThis("CryptoKey");
      return keyFields.get(this)![name];
    },
  });
}

const subtle = Object.create(SubtleCrypto.prototype);
const arities = { encrypt: 3, decrypt: 3, sign: 3, verify: 4, digest: 2, generateKey: 3, deriveKey: 5, deriveBits: 2, importKey: 5, exportKey: 2, wrapKey: 4, unwrapKey: 7 };

for (const [name, arity] of Object.entries(arities)) {
  SubtleCrypto.prototype[name] = async function (this: unknown, ...args: unknown[]): Promise<unknown> {
    if (this !== subtle) throw invalidThis("SubtleCrypto");
    if (args.length < arity) {
      throw coded(TypeError, "ERR_MISSING_ARGS", `Failed to execute '${name}' on 'SubtleCrypto': ${arity} arguments required, but only ${args.length} present.`);
    }
    return require("../crypto/subtle")[name](...args);
  };
}

Object.assign(Crypto.prototype, { getRandomValues, randomUUID: () => randomUUID() });
Object.defineProperty(Crypto.prototype, "subtle", { get: () => subtle, enumerable: true, configurable: true });

export const webcrypto = Object.create(Crypto.prototype);
