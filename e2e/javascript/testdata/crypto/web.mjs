// Web Crypto, and jose, which is built on it.
import { createPrivateKey, createPublicKey, KeyObject } from "node:crypto";
import { outcome } from "./scenarios.mjs";

const { subtle } = crypto;
const hex = (data) => Buffer.from(data).toString("hex");
const filled = (length) => Uint8Array.from({ length }, (_, i) => 250 + i);
const shown = ({ type, extractable, algorithm, usages }) => [type, extractable, Object.entries(algorithm).toSorted(), usages];
const secret = (name, usages, length = 16) => subtle.importKey("raw", filled(length), name, false, usages);

export async function subtleSecrets() {
  const results = [];
  for (const algorithm of [{ name: "aes-cbc", iv: filled(16) }, { name: "AES-CTR", counter: Buffer.alloc(16, 255), length: 8 }, { name: "AES-GCM", iv: filled(20), additionalData: filled(3), tagLength: 96 }]) {
    const key = await secret(algorithm.name, ["encrypt", "decrypt"]);
    const sealed = await subtle.encrypt(algorithm, key, filled(40));
    results.push(shown(key), hex(sealed), hex(await subtle.decrypt(algorithm, key, sealed)), await outcome(async () => hex(await subtle.decrypt(algorithm, key, sealed.slice(1)))));
  }
  const password = await secret("PBKDF2", ["deriveKey"]);
  const mac = await subtle.deriveKey({ name: "PBKDF2", salt: filled(8), iterations: 10, hash: "SHA-1" }, password, { name: "HMAC", hash: "SHA-384" }, true, ["sign"]);
  const wrapper = await secret("AES-KW", ["wrapKey", "unwrapKey"]);
  const wrapped = await subtle.wrapKey("raw", mac, wrapper, "AES-KW");
  return [
    results, shown(mac), Object.entries(await subtle.exportKey("jwk", mac)).toSorted(), hex(await subtle.sign("HMAC", mac, filled(1))), hex(wrapped), KeyObject.from(mac).symmetricKeySize,
    shown(await subtle.unwrapKey("raw", wrapped, wrapper, "AES-KW", mac.algorithm, false, ["verify"])), mac instanceof CryptoKey, String(mac),
    hex(await subtle.deriveBits({ name: "HKDF", hash: "SHA-256", salt: filled(0), info: filled(2) }, await secret("HKDF", ["deriveBits"]), 128)),
    ...(await Promise.all([
      () => subtle.exportKey("raw", wrapper).catch((error) => error.message), () => subtle.verify("HMAC", mac, filled(1), filled(1)), () => secret("AES-GCM", ["sign"]), () => secret("AES-GCM", ["encrypt"], 5),
      () => subtle.digest("MD5", filled(1)), () => subtle.digest("SHA-1", "text"), () => crypto.getRandomValues(new Float32Array(1)), () => new CryptoKey(),
    ].map(outcome))),
  ];
}

export async function subtlePairs({ made }) {
  const results = [];
  const algorithms = { rsa: { name: "RSA-PSS", hash: "SHA-256", saltLength: 20 }, p384: { name: "ECDSA", namedCurve: "P-384", hash: "SHA-512" }, ed25519: { name: "Ed25519" } };
  for (const [name, algorithm] of Object.entries(algorithms)) {
    const { pem } = made.keys[name];
    const own = await subtle.importKey("pkcs8", createPrivateKey(pem).export({ format: "der", type: "pkcs8" }), algorithm, false, ["sign"]);
    const shared = await subtle.importKey("jwk", createPublicKey(pem).export({ format: "jwk" }), algorithm, true, ["verify"]);
    const signature = await subtle.sign(algorithm, own, filled(9));
    results.push(shown(own), signature.byteLength, await subtle.verify(algorithm, shared, signature, filled(9)), await subtle.verify(algorithm, shared, signature, filled(8)));
    results.push(hex(await subtle.exportKey("spki", shared)), await outcome(async () => hex(await subtle.exportKey("raw", shared))));
  }
  return results;
}

export async function jose({ made }) {
  const { SignJWT, jwtVerify, importPKCS8, exportJWK, createLocalJWKSet, calculateJwkThumbprint, CompactEncrypt, compactDecrypt, generateKeyPair, generateSecret } = await import("jose");
  const results = [];
  for (const [alg, name] of Object.entries({ RS256: "rsa", ES256: "p256", EdDSA: "ed25519" })) {
    const token = await new SignJWT({ sub: "é" }).setProtectedHeader({ alg }).sign(await importPKCS8(made.keys[name].pem, alg));
    const jwk = await exportJWK(createPublicKey(made.keys[name].pem));
    results.push(alg !== "ES256" && token, (await jwtVerify(token, createLocalJWKSet({ keys: [jwk] }))).payload, await calculateJwkThumbprint(jwk));
  }
  for (const [alg, enc] of [["RSA-OAEP-256", "A256GCM"], ["ECDH-ES+A128KW", "A128CBC-HS256"], ["A256GCMKW", "A192GCM"]]) {
    const keys = await (alg.startsWith("A") ? generateSecret : generateKeyPair)(alg);
    const sealed = await new CompactEncrypt(filled(5)).setProtectedHeader({ alg, enc }).encrypt(keys.publicKey ?? keys);
    results.push(hex((await compactDecrypt(sealed, keys.privateKey ?? keys)).plaintext), await outcome(() => compactDecrypt(`${sealed.slice(0, -8)}AAAAAAAA`, keys.privateKey ?? keys)));
  }
  return results;
}
