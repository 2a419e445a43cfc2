// Prints keys, signatures and a secret message of Node's making.
const crypto = require("node:crypto");

const kinds = { rsa: ["rsa", { modulusLength: 2048 }], p256: ["ec", { namedCurve: "P-256" }], p384: ["ec", { namedCurve: "secp384r1" }], ed25519: ["ed25519"], x25519: ["x25519"] };
const keys = {};
for (const [name, kind] of Object.entries(kinds)) {
  const { privateKey } = crypto.generateKeyPairSync(...kind);
  const locked = privateKey.export({ format: "pem", type: name === "p256" ? "sec1" : "pkcs8", cipher: "aes-256-cbc", passphrase: "open" });
  keys[name] = { pem: privateKey.export({ format: "pem", type: "pkcs8" }), locked };
}
const schemes = [["rsa", "sha1"], ["rsa", null], ["rsa", "sha256", { padding: 6 }], ["p256", "sha256"], ["p384", "sha512", { dsaEncoding: "ieee-p1363" }], ["ed25519", null]];
const signatures = schemes.map(([name, hash, options]) => ({ name, hash, options, signature: crypto.sign(hash, Buffer.from("message"), { key: keys[name].pem, ...options }).toString("hex") }));
console.log(JSON.stringify({ keys, signatures, encrypted: crypto.publicEncrypt(keys.rsa.pem, Buffer.from("from Node")).toString("hex") }));
