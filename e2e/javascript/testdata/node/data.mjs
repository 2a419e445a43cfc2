// The modules that turn data from one form into another.
import stream from "node:stream";
import consumers from "node:stream/consumers";
import { StringDecoder } from "node:string_decoder";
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

export function theEnvironmentSetsTheTimeZone() {
  const hours = () => [new Date(0).getHours(), Intl.DateTimeFormat().resolvedOptions().timeZone];
  process.env.TZ = "Asia/Tokyo";
  const east = hours();
  process.env.TZ = "UTC";
  return [east, hours()];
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
  const text = Array.from({ length: 20_000 }, (_, i) => `é moss ${i}`).join();
  const pairs = { gzip: "gunzip", deflate: "inflate", deflateRaw: "inflateRaw", brotliCompress: "brotliDecompress", zstdCompress: "zstdDecompress" };
  const found = [zlib.crc32("moss", 7)];
  for (const [pack, unpack] of Object.entries(pairs)) {
    const packed = zlib[`${pack}Sync`](text);
    found.push(pack, packed.length < text.length / 4, `${zlib[`${unpack}Sync`](packed)}` === text, await outcome(() => zlib[`${unpack}Sync`](packed, { maxOutputLength: 10 })));
    found.push((await consumers.text(stream.Readable.from([packed]).pipe(zlib[`create${unpack[0].toUpperCase()}${unpack.slice(1)}`]()))) === text);
    if (pack !== "zstdCompress") found.push(await outcome(() => zlib[`${unpack}Sync`](packed.subarray(0, -4))));
  }
  return [found, `${zlib.brotliDecompressSync(Buffer.from("iwGAbW9zcwM=", "base64"))}`];
}

export async function contextsHaveTheirOwnGlobals() {
  const context = vm.createContext({ given: 2 });
  const made = vm.runInContext("var declared = given * 2; assigned = typeof process; [declared]", context);
  await vm.runInContext("let kept = 5; (async () => { await 0; late = 1; })()", context);
  const [kept, stack] = [vm.runInContext("kept", context), vm.runInContext("\nnew Error().stack", context, { filename: "own.js" })];
  return [kept, stack.includes("own.js:2"), Object.entries(context).toSorted(), made, made instanceof Array, Array.isArray(made), typeof declared, vm.runInThisContext("typeof process")];
}

/** Calls Buffer's methods with arguments that a seed chooses, wrong ones among them. */
export async function buffersOnRandomInput() {
  let seed = 18;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pick = (...items) => items[below(items.length)];
  const text = () => Array.from({ length: below(7) }, () => pick("a", "f", "0", "=", "-", "/", " ", "é", "€", "😀", "\ud800")).join("");
  const encoding = () => pick("utf8", "latin1", "ascii", "hex", "utf16le", undefined);
  const bytes = () => Buffer.from(Array.from({ length: below(10) }, () => pick(0, 48, 97, 97, 0x80, 0xa9, 0xc3, 0xe2, 0xed, 0xa0, 0xf0, 0x9f, 0xff)));
  const place = () => pick(0, 1, 2, 5, -1, 20, undefined);
  const calls = [
    (data) => data.toString(pick(encoding(), "base64", "base64url"), place(), place()),
    () => Buffer.from(text(), encoding()),
    (data) => Buffer.from(data.toString(pick("base64", "base64url")).replace(/^./, pick("$&", " $&")), "base64"),
    (data) => [data.write(text(), pick(0, 1), pick("utf8", "latin1", "utf16le")), data],
    (data) => data[pick("indexOf", "lastIndexOf")](pick("a", "aa", "é", 97, "", Buffer.of(97, 0)), place()),
    (data) => data.fill(pick("a", "é€", 258, Buffer.of(1, 2)), place(), place()),
    (data) => [bytes().copy(data, place(), place(), place()), data],
    (data) => [data.subarray(place(), place()), data.compare(bytes())],
    (data) => String(data[`read${pick("Int8", "UInt16BE", "Int32LE", "IntBE", "UIntLE", "FloatBE", "BigInt64LE")}`](place(), pick(1, 3, 6))),
    (data) => [data[`write${pick("Int8", "UInt16BE", "Int32LE", "IntBE", "UIntLE", "DoubleLE")}`](pick(0, -2, 200, -70_000, 2 ** 40, 1.5), place(), pick(1, 3, 6)), data],
    (data) => new TextDecoder(pick("utf-8", "utf-16le"), { fatal: pick(true, false) }).decode(data),
    (data) => ((decoder) => decoder.write(data.subarray(0, 3)) + decoder.end(data.subarray(3)))(new StringDecoder(pick("utf8", "utf16le", "base64url"))),
  ];
  const results = [];
  for (let i = 0; i < 2400; i++) {
    const result = [await outcome(() => calls[i % calls.length](bytes()))].flat();
    results.push(`${i % calls.length} ${result.map((part) => (Buffer.isBuffer(part) ? part.toString("hex") : String(part).replace(/^\w+Error ERR_/, "")))}`);
  }
  return results;
}

export async function clonesKeepTheirKindsAndCycles() {
  const memory = new ArrayBuffer(8);
  const original = { map: new Map([[1, new Set([new Date(5)])]]), view: new Uint16Array(memory, 2, 2), memory, error: new RangeError("far", { cause: 1 }), made: new (class Own { a = 1n; })() };
  original.self = original;
  const copy = structuredClone(original, { transfer: [memory] });
  const { port1, port2 } = new MessageChannel();
  port1.postMessage([/a/g]);
  const [posted] = await new Promise((resolve) => port2.once("message", resolve));
  port1.close();
  return [
    [copy.self === copy, copy.view.buffer === copy.memory, copy.view.byteOffset, memory.byteLength, [...copy.map.get(1)], `${copy.error} ${copy.error.cause}`],
    [copy.made.constructor.name, `${posted}`, await outcome(() => structuredClone({ run() {} }))],
  ];
}
