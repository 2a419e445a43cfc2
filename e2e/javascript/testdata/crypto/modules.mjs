// node:crypto. Where a result is random, each side checks what Node made earlier, and then its own.
import crypto from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { outcome } from "./scenarios.mjs";

const bytes = (length, seed = "seed") => crypto.createHash("shake128", { outputLength: length }).update(seed).digest();
const hex = (data) => Buffer.from(data).toString("hex");
const short = (data) => crypto.hash("sha1", data);

export async function hashes() {
  const names = "md5 SHA1 sha224 RSA-SHA256 sha-384 sha512 sha512-256 sha3-256 ripemd160 blake2b512 blake2s256".split(" ");
  const running = crypto.createHash("sha256");
  for (let i = 0; i < 5; i++) running.update(bytes(700_000, `${i}`));
  const copy = running.copy().update("more", "utf16le");
  return [
    names.map((name) => [crypto.createHash(name).update("é").update(new DataView(new ArrayBuffer(3))).digest("base64url"), crypto.createHmac(name, "").update("ff", "hex").digest("hex")]),
    running.digest("hex"), copy.digest("latin1").length,
    hex(await buffer(Readable.from(["a", "b"]).pipe(crypto.createHmac("sha1", crypto.createSecretKey(bytes(200)))))),
    ...(await Promise.all([() => running.digest(), () => crypto.createHmac("none", "k"), () => crypto.createHash("md5").update(1), () => crypto.timingSafeEqual(bytes(1), bytes(2))].map(outcome))),
  ];
}

export async function derivedKeys() {
  return [
    hex(crypto.pbkdf2Sync("pässword", "salt", 1000, 70, "sha512")), hex(await promisify(crypto.pbkdf2)("", "", 1, 20, "sha1")),
    hex(crypto.scryptSync("password", "salt", 40)), hex(await promisify(crypto.scrypt)("p", "s", 16, { N: 16, r: 2, p: 3 })),
    hex(crypto.hkdfSync("sha256", "key", "", "info", 50)),
    ...(await Promise.all([() => crypto.scryptSync("p", "s", 1, { N: 3 }), () => crypto.pbkdf2Sync("p", "s", 0, 1, "sha1"), () => crypto.hkdfSync("sha1", "k", "", "", 9999)].map(outcome))),
  ];
}

export async function ciphers() {
  const results = [];
  for (const name of "aes-128-cbc aes192 aes-256-ecb aes-256-ctr aes-128-gcm des-ede3-cbc chacha20-poly1305".split(" ")) {
    const { keyLength, ivLength = 0, mode } = crypto.getCipherInfo(name);
    const sealed = mode === "gcm" || mode === "stream";
    const start = (create) => {
      const made = create(name, bytes(keyLength), Buffer.alloc(ivLength, 255), { authTagLength: sealed ? 12 : undefined });
      return sealed ? made.setAAD(bytes(5)) : made;
    };
    const cipher = start(crypto.createCipheriv);
    const parts = [...[0, 1, 15, 16, 17, 100].map((length) => cipher.update(bytes(length))), cipher.final()];
    const open = (data) => {
      const decipher = start(crypto.createDecipheriv);
      if (sealed) decipher.setAuthTag(cipher.getAuthTag());
      return short(decipher.update(data.subarray(0, 32), undefined, "base64") + decipher.update(data.subarray(32), undefined, "base64") + decipher.final("base64"));
    };
    const whole = Buffer.concat(parts);
    results.push(name, parts.map((part) => part.length).join(), short(whole), sealed && hex(cipher.getAuthTag()), open(whole));
    results.push(await outcome(() => open(whole.subarray(1))), await outcome(() => open(Buffer.from(whole).reverse())));
  }
  return [
    results,
    hex(crypto.createCipheriv("id-aes128-wrap", bytes(16), Buffer.alloc(8, 0xa6)).update(bytes(32))),
    hex(await buffer(Readable.from(["é", "more"]).pipe(crypto.createCipheriv("aes-256-cbc", bytes(32), bytes(16))))),
    ...(await Promise.all([["aes-128-cbc", 15, 16], ["aes-128-cbc", 16, 15], ["rot13", 1, 1]].map(([name, key, iv]) => outcome(() => crypto.createCipheriv(name, bytes(key), bytes(iv)))))),
  ];
}

export async function keyFormats({ made }) {
  const results = [];
  for (const { pem, locked } of Object.values(made.keys)) {
    const key = crypto.createPrivateKey(pem);
    const shared = crypto.createPublicKey(key);
    const jwk = key.export({ format: "jwk" });
    const relocked = key.export({ format: "der", type: "pkcs8", cipher: "aes-128-cbc", passphrase: "other" });
    results.push(
      key.asymmetricKeyType, Object.values(key.asymmetricKeyDetails).map(String), Object.entries(jwk).toSorted(), shared.export({ format: "pem", type: "spki" }),
      ...(await Promise.all(["pkcs8", "pkcs1", "sec1"].map((type) => outcome(() => short(key.export({ format: "pem", type })))))),
      [{ key: jwk, format: "jwk" }, { key: locked, passphrase: "open" }, { key: relocked, format: "der", type: "pkcs8", passphrase: "other" }, `\ufeff${pem.replaceAll("\n", "\r\n")}`]
        .map((form) => short(JSON.stringify(crypto.createPrivateKey(form).export({ format: "jwk" }).d))),
      await outcome(() => crypto.createPrivateKey({ key: locked, passphrase: "wrong" })).then((said) => typeof said),
      await outcome(() => crypto.createPrivateKey(shared.export({ format: "pem", type: "spki" }))),
    );
  }
  return results;
}

export async function signatures({ made }) {
  const data = Buffer.from("message");
  const results = made.signatures.map(({ name, hash, options, signature }) => {
    const key = { key: made.keys[name].pem, ...options };
    const check = (claimed, message = data) => crypto.verify(hash, message, key, claimed);
    const own = crypto.sign(hash, data, key);
    return [name, check(Buffer.from(signature, "hex")), check(own), check(own, Buffer.from("other")), check(Buffer.from(own).reverse()), hex(own) === signature].join();
  });
  const { pem } = made.keys.rsa;
  const signature = crypto.createSign("RSA-SHA256").update("a").update("b").sign(pem, "base64");
  const oaep = { key: pem, oaepHash: "sha256", oaepLabel: bytes(4) };
  return [
    results, signature, crypto.createVerify("sha256").update("ab").verify(crypto.createPublicKey(pem), signature, "base64"),
    String(crypto.privateDecrypt(pem, Buffer.from(made.encrypted, "hex"))), String(crypto.privateDecrypt(oaep, crypto.publicEncrypt(oaep, data))),
    String(crypto.publicDecrypt(pem, crypto.privateEncrypt(pem, data))), await outcome(() => crypto.privateDecrypt(oaep, crypto.publicEncrypt(pem, data))),
  ];
}

export async function agreement({ made }) {
  const [own, other] = [crypto.createECDH("prime256v1"), crypto.createECDH("prime256v1")];
  own.setPrivateKey(bytes(31));
  const point = other.generateKeys("hex", "compressed");
  const pairs = [crypto.generateKeyPairSync("x25519"), await promisify(crypto.generateKeyPair)("x25519")];
  const between = (a, b) => hex(crypto.diffieHellman({ privateKey: a.privateKey, publicKey: b.publicKey }));
  const fixed = { privateKey: crypto.createPrivateKey(made.keys.x25519.pem), publicKey: crypto.createPublicKey(made.keys.x25519.pem) };
  return [
    own.getPublicKey("hex"), own.computeSecret(point, "hex").equals(other.computeSecret(own.getPublicKey())), await outcome(() => own.computeSecret(bytes(65))),
    between(...pairs) === between(...pairs.toReversed()), between(fixed, fixed),
  ];
}

export async function primes() {
  const group = crypto.getDiffieHellman("modp2");
  const own = crypto.createDiffieHellman(group.getPrime("hex"), "hex").setPrivateKey(bytes(40));
  const safe = crypto.generatePrimeSync(70, { safe: true, bigint: true });
  return [
    [1, 2, 5, 14, 15, 16, 17, 18].map((number) => short(crypto.getDiffieHellman(`modp${number}`).getPrime())),
    own.generateKeys("hex"), own.computeSecret(group.generateKeys()).equals(group.computeSecret(own.getPublicKey())), await outcome(() => own.computeSecret(Buffer.of(1))),
    safe.toString(2).length, [safe, safe >> 1n, 561n, 2n ** 127n - 1n, 0n].map((number) => crypto.checkPrimeSync(number)),
  ];
}

export function certificates({ certificate, key }) {
  const read = new crypto.X509Certificate(certificate);
  const fields = "subject issuer subjectAltName validFrom validTo fingerprint256 keyUsage serialNumber ca".split(" ");
  return [
    fields.map((name) => read[name]), new crypto.X509Certificate(read.raw).toString(), read.checkPrivateKey(crypto.createPrivateKey(key)),
    read.verify(read.publicKey), read.verify(crypto.generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey), read.checkIssued(read),
    read.checkHost("example.com"), read.checkHost("example.org"), read.checkIP("::1"), read.checkIP("127.0.0.2"),
  ];
}

export async function jsonwebtoken({ made }) {
  const jwt = (await import("jsonwebtoken")).default;
  const results = [];
  for (const [algorithm, key] of Object.entries({ HS256: "secret", RS512: made.keys.rsa.pem, PS256: made.keys.rsa.pem, ES256: made.keys.p256.pem })) {
    const token = jwt.sign({ sub: "é", iat: 1 }, key, { algorithm });
    const shared = algorithm === "HS256" ? key : crypto.createPublicKey(key);
    results.push(/^[HR]/.test(algorithm) && token, jwt.verify(token, shared), await outcome(() => jwt.verify(token.replace(".e", ".f"), shared)));
  }
  return results;
}
