// The modules that turn data from one form into another.
import stream from "node:stream";
import consumers from "node:stream/consumers";
import url from "node:url";
import vm from "node:vm";
import zlib from "node:zlib";
import { outcome } from "./scenarios.mjs";

export function theStreamModuleIsStream() {
  class Legacy extends stream {}
  return [stream.name, stream === stream.Stream, stream === stream.Readable, "read" in new Legacy(), new stream.Writable() instanceof stream, process.stdout instanceof stream];
}

export function theEnvironmentHoldsStrings() {
  Object.assign(process.env, { SUITE_NUMBER: 1, SUITE_NOTHING: undefined, SUITE_LIST: [1, null], SUITE_GONE: "x" });
  delete process.env.SUITE_GONE;
  return Object.entries(process.env).filter(([name]) => name.startsWith("SUITE_"));
}

export function urlFormatTakesOptions() {
  const address = new URL("https://ana:secret@xn--bcher-kva.example/a?b=c#d");
  return [{}, { auth: false }, { search: false, fragment: false }, { unicode: true }].map((options) => url.format(address, options));
}

export async function gunzipReadsEveryMember() {
  const joined = Buffer.concat([zlib.gzipSync("one "), zlib.gzipSync("two"), Buffer.alloc(3)]);
  const byteByByte = stream.Readable.from(Array.from(joined, (byte) => Buffer.of(byte)));
  return [`${zlib.gunzipSync(joined)}`, `${zlib.unzipSync(joined)}`, await consumers.text(byteByByte.pipe(zlib.createGunzip()))];
}

export async function everyCompressionComesBackOrFails() {
  const text = "é moss ".repeat(20_000);
  const pairs = { gzip: "gunzip", deflate: "inflate", deflateRaw: "inflateRaw", brotliCompress: "brotliDecompress", zstdCompress: "zstdDecompress" };
  const found = [zlib.crc32("moss", 7)];
  for (const [pack, unpack] of Object.entries(pairs)) {
    const packed = zlib[`${pack}Sync`](text);
    found.push(pack, packed.length < 1000, `${zlib[`${unpack}Sync`](packed)}` === text, await outcome(() => zlib[`${unpack}Sync`](packed, { maxOutputLength: 10 })));
    if (pack !== "zstdCompress") found.push(await outcome(() => zlib[`${unpack}Sync`](packed.subarray(0, -4))));
  }
  return [found, `${zlib.brotliDecompressSync(Buffer.from("iwGAbW9zcwM=", "base64"))}`];
}

export function contextsHaveTheirOwnGlobals() {
  const context = vm.createContext({ given: 2 });
  const made = vm.runInContext("var declared = given * 2; assigned = typeof process; [declared]", context);
  return [context, made, made instanceof Array, Array.isArray(made), typeof declared, vm.runInThisContext("typeof process")];
}
