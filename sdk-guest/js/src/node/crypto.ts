import * as constants from "unenv/node/internal/crypto/constants";
import { callable } from "../callable";
import { X509Certificate } from "../crypto/certificate";
import { Cipheriv, Decipheriv, getCipherInfo } from "../crypto/cipher";
import { ciphers } from "../crypto/cipher-modes";
import { binary, equalInConstantTime, isBinary } from "../crypto/compute";
import { derivations, diffieHellman, ECDH } from "../crypto/derive";
import { generateKeyPair, generateKeyPairSync, secretGenerators } from "../crypto/generate";
import { Hash, hash, hashNames, Hmac } from "../crypto/hash";
import { createPrivateKey, createPublicKey, createSecretKey, curveNames, KeyObject } from "../crypto/keys";
import { DiffieHellman, DiffieHellmanGroup, primes } from "../crypto/primes";
import { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "../crypto/random";
import { privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt, Sign, sign, Verify, verify } from "../crypto/sign";
import { coded, invalidType } from "../errors";
import { webcrypto } from "../web/crypto";
import { unavailableExports } from "./unavailable";

function timingSafeEqual(buf1: unknown, buf2: unknown): boolean {
  const [a, b] = Object.entries({ buf1, buf2 }).map(([name, value]) => {
    if (!isBinary(value)) throw invalidType(name, "an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
    return binary(value, name);
  });
  if (a.length !== b.length) throw coded(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  return equalInConstantTime(a, b);
}

const crypto: Record<string, unknown> = {
  ...unavailableExports("crypto", "setEngine setFips secureHeapUsed Certificate Cipher Decipher"),
  ...derivations,
  ...primes,
  ...secretGenerators,
  KeyObject, X509Certificate, constants: { ...constants }, webcrypto, subtle: webcrypto.subtle,
  createPrivateKey, createPublicKey, createSecretKey, generateKeyPair, generateKeyPairSync, diffieHellman,
  hash, sign, verify, privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt, timingSafeEqual, getCipherInfo,
  getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID,
  getHashes: (): string[] => [...hashNames.filter((name) => /^(md5|ripemd|sha\d)/.test(name)).map((name) => `RSA-${name.toUpperCase().replace("512-", "512/")}`), ...hashNames],
  getCiphers: (): string[] => [...ciphers.keys()].toSorted(),
  getCurves: (): string[] => Object.values(curveNames).toSorted(),
  getFips: (): number => 0,
};

for (const [name, Class] of Object.entries<new (...args: Loose[]) => object>({ Hash, Hmac, Sign, Verify, Cipheriv, Decipheriv, ECDH, DiffieHellman, DiffieHellmanGroup })) {
  crypto[name] = callable(Class);
  crypto[`create${name}`] = (...args: unknown[]) => new Class(...args);
}
crypto.getDiffieHellman = crypto.createDiffieHellmanGroup;
for (const old of ["pseudoRandomBytes", "prng", "rng"]) Object.defineProperty(crypto, old, { value: randomBytes, writable: true, configurable: true });

export default crypto;
