import { coded, invalidValue, validateInteger, validateObject, validateType } from "../errors";
import { unavailable } from "../node/unavailable";
import { bothStyles, compute, report } from "./compute";
import { AsymmetricKeyObject, checkEncoding, type KeyInfo, nistCurve, publicHalf, SecretKeyObject } from "./keys";
import { random } from "./random";

export function knownCurve(name: string, argument: string): string {
  validateType(name, argument, "string");
  const curve = nistCurve(name);
  if (!curve) throw coded(TypeError, "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
  return curve;
}

/** What the host is asked for. */
function keyRequest(type: string, options: Loose): Record<string, unknown> {
  if (type === "ed25519" || type === "x25519") return { name: type };
  if (["rsa-pss", "dsa", "dh", "ed448", "x448"].includes(type)) unavailable(`A key of the type ${type}`, "use rsa, ec, ed25519 or x25519")();
  if (type !== "ec" && type !== "rsa") throw invalidValue("type", type, "must be a supported key type");
  validateObject(options, "options");
  const { namedCurve, paramEncoding, modulusLength, publicExponent } = options;
  if (type === "ec") {
    if ((paramEncoding ?? "named") !== "named") throw invalidValue("options.paramEncoding", paramEncoding);
    return { name: knownCurve(namedCurve, "options.namedCurve") };
  }
  validateInteger(modulusLength, "options.modulusLength", 0, 2 ** 32 - 1);
  if (validateInteger(publicExponent ?? 65537, "options.publicExponent", 0, 2 ** 32 - 1) !== 65537) {
    unavailable("A new RSA key with that exponent", "use 65537")();
  }
  return { name: type, length: modulusLength };
}

function preparePair(type: string, options: Loose): () => { publicKey: Loose; privateKey: Loose } {
  validateType(type, "type", "string");
  if (options !== undefined) validateObject(options, "options");
  const { publicKeyEncoding, privateKeyEncoding } = options ?? {};
  for (const [name, encoding] of Object.entries({ publicKeyEncoding, privateKeyEncoding })) {
    if (encoding === undefined || encoding === null) continue;
    if (typeof encoding !== "object") throw invalidValue(`options.${name}`, encoding);
    checkEncoding(encoding, name === "privateKeyEncoding", type, `options.${name}`);
  }
  const request = keyRequest(type, options);
  const written = (key: AsymmetricKeyObject, encoding?: object): unknown => (encoding ? key.export(encoding) : key);
  return () => {
    const info = compute<KeyInfo>("generate", request);
    return { publicKey: written(publicHalf(info), publicKeyEncoding), privateKey: written(new AsymmetricKeyObject(info), privateKeyEncoding) };
  };
}

export const generateKeyPairSync = (type: string, options?: object) => preparePair(type, options)();

export function generateKeyPair(type: string, options: Loose, done?: unknown): void {
  if (typeof options === "function") return generateKeyPair(type, undefined, options);
  const run = preparePair(type, options);
  report(done, () => Object.values(run()));
}

Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: async (type: string, options?: object) => generateKeyPairSync(type, options),
});

export const secretGenerators = bothStyles("generateKey", (type: string, options: { length: number }) => {
  validateType(type, "type", "string");
  validateObject(options, "options");
  const { length } = options;
  if (type === "hmac") validateInteger(length, "options.length", 8, 2 ** 31 - 1);
  else if (type !== "aes") throw invalidValue("type", type, "must be a supported key type");
  else if (![128, 192, 256].includes(length)) throw invalidValue("options.length", length, "must be one of: 128, 192, 256");
  return () => new SecretKeyObject(random(length >> 3));
});
