import { adopt, type Buffer } from "../buffer";
import { coded, invalidType, outOfRange, validateObject, validateType } from "../errors";
import { bytes, view } from "../host";
import { isBinary, report } from "./compute";

const maxSize = 2 ** 31 - 1;

export const random = (length: number): Buffer => adopt(bytes("random", { length }));

function checkedSize(value: number, name: string, max: number, unit = 1): number {
  validateType(value, name, "number");
  if (!(value >= 0 && value * unit <= max)) throw outOfRange(name, `>= 0 && <= ${max}`, value * unit);
  return Math.trunc(value * unit);
}

export function randomBytes(size: number, done?: unknown): Buffer | void {
  const length = checkedSize(size, "size", maxSize);
  return done === undefined ? random(length) : report(done, () => [random(length)]);
}

export function randomFillSync(target: Loose, offset = 0, size?: number): Loose {
  if (!isBinary(target)) throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", target);
  const unit = (target as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const from = checkedSize(offset, "offset", target.byteLength, unit);
  const length = size === undefined ? target.byteLength - from : checkedSize(size, "size", maxSize, unit);
  if (from + length > target.byteLength) throw outOfRange("size + offset", `<= ${target.byteLength}`, from + length);
  view(target).set(random(length), from);
  return target;
}

export function randomFill(target: unknown, ...rest: Loose[]): void {
  const done = typeof rest.at(-1) === "function" || rest.length > 2 ? rest.pop() : undefined;
  randomFillSync(target, ...rest);
  report(done, () => [target]);
}

export function randomInt(...args: Loose[]): number | void {
  const [min, max, done] = args[1] === undefined || typeof args[1] === "function" ? [0, ...args] : args;
  if (done !== undefined) validateType(done, "callback", "function");
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  const range = max - min;
  if (range >= 2 ** 48) throw outOfRange(args.length > (done ? 2 : 1) ? "max - min" : "max", `<= ${2 ** 48 - 1}`, range);
  let drawn: number;
  do drawn = random(6).readUIntBE(0, 6);
  while (drawn >= 2 ** 48 - (2 ** 48 % range));
  return done ? report(done, () => [min + (drawn % range)]) : min + (drawn % range);
}

export function randomUUID(options?: { disableEntropyCache?: boolean }): string {
  if (options !== undefined) validateObject(options, "options");
  validateType(options?.disableEntropyCache ?? false, "options.disableEntropyCache", "boolean");
  const id = random(16);
  id[6] = (id[6] & 0x0f) | 0x40;
  id[8] = (id[8] & 0x3f) | 0x80;
  return id.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

export function getRandomValues<T extends ArrayBufferView>(...args: [T]): T {
  const [target] = args;
  if (args.length < 1) throw coded(TypeError, "ERR_MISSING_ARGS", "1 argument required, but only 0 present.");
  if (!ArrayBuffer.isView(target) || !/Int|Uint/.test(String(Reflect.get(target, Symbol.toStringTag)))) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (target.byteLength > 65536) throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  return randomFillSync(target);
}
