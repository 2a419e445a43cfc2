// The methods of a Buffer that read and write numbers.

import { invalidType, outOfBounds, outOfRange, validateType } from "./errors";

export const numberMethods: Record<string, unknown> = {};

/** Checks that `size` bytes are there. */
function locate(data: Uint8Array, offset: number, size: number): void {
  if (typeof offset === "number" && data[offset] !== undefined && data[offset + size - 1] !== undefined) return;
  validateType(offset, "offset", "number");
  if (Math.floor(offset) !== offset) throw outOfRange("offset", "an integer", offset);
  throw data.length < size ? outOfBounds() : outOfRange("offset", `>= 0 and <= ${data.length - size}`, offset);
}

function validateSize(size: number): number {
  validateType(size, "byteLength", "number");
  if (Math.floor(size) !== size) throw outOfRange("byteLength", "an integer", size);
  if (size < 1 || size > 6) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  return size;
}

function tooLarge(value: number | bigint, size: number, signed: boolean): Error {
  const [bits, n] = [size * 8 - Number(signed), typeof value === "bigint" ? "n" : ""];
  const power = `2${n} ** ${bits}${n}`;
  return outOfRange("value", size > 4 ? `>= ${signed ? `-(${power})` : `0${n}`} and < ${power}` : `>= ${signed ? -(2 ** bits) : 0} and <= ${2 ** bits - 1}`, value);
}

function readInteger(data: Uint8Array, offset: number, size: number, signed: boolean, little: boolean): number {
  locate(data, offset, size);
  let value = 0;
  if (little) for (let at = offset + size - 1; at >= offset; at--) value = value * 256 + data[at];
  else for (let at = offset; at < offset + size; at++) value = value * 256 + data[at];
  return signed && value >= 2 ** (size * 8 - 1) ? value - 2 ** (size * 8) : value;
}

function writeInteger(data: Uint8Array, given: number, offset: number, size: number, signed: boolean, little: boolean): number {
  const span = 2 ** (size * 8);
  if (signed ? given >= span / 2 || given < -span / 2 : given >= span || given < 0) throw tooLarge(given, size, signed);
  locate(data, offset, size);
  for (let i = 0, value = Math.trunc(given); i < size; i++, value = Math.floor(value / 256)) data[little ? offset + i : offset + size - 1 - i] = value;
  return offset + size;
}

function define(type: string, read: unknown, write: unknown): void {
  for (const name of [type, type.replace("UInt", "Uint")]) Object.assign(numberMethods, { [`read${name}`]: read, [`write${name}`]: write });
}

function defineInteger(type: string, size: number, signed: boolean, little: boolean): void {
  define(
    type,
    function (this: Uint8Array, offset = 0): number {
      return readInteger(this, offset, size, signed, little);
    },
    function (this: Uint8Array, value: number, offset = 0): number {
      return writeInteger(this, value, offset, size, signed, little);
    },
  );
}

/** The types that a DataView reads. */
function defineWide(type: string, viewed: string, size: number, little: boolean): void {
  const [get, set] = [Reflect.get(DataView.prototype, `get${viewed}`), Reflect.get(DataView.prototype, `set${viewed}`)];
  const window = (data: Uint8Array, offset: number): DataView => (locate(data, offset, size), new DataView(data.buffer, data.byteOffset + offset, size));
  const signed = viewed === "BigInt64";
  define(
    type,
    function (this: Uint8Array, offset = 0): unknown {
      return get.call(window(this, offset), 0, little);
    },
    function (this: Uint8Array, value: bigint, offset = 0): number {
      if (viewed.startsWith("Big") && typeof value !== "bigint") throw invalidType("value", "bigint", value);
      if (viewed.startsWith("Big") && (signed ? value < -(2n ** 63n) || value >= 2n ** 63n : value < 0n || value >= 2n ** 64n)) throw tooLarge(value, size, signed);
      set.call(window(this, offset), 0, value, little);
      return offset + size;
    },
  );
}

for (const [order, little] of [["LE", true], ["BE", false]] as const) {
  for (const [kind, signed] of [["Int", true], ["UInt", false]] as const) {
    for (const size of [1, 2, 4]) defineInteger(`${kind}${size * 8}${size > 1 ? order : ""}`, size, signed, little);
    defineWide(`Big${kind}64${order}`, signed ? "BigInt64" : "BigUint64", 8, little);
    define(
      kind + order,
      function (this: Uint8Array, offset: number, size: number): number {
        if (offset === undefined) validateType(offset, "offset", "number");
        return readInteger(this, offset, validateSize(size), signed, little);
      },
      function (this: Uint8Array, value: number, offset: number, size: number): number {
        return writeInteger(this, value, offset, validateSize(size), signed, little);
      },
    );
  }
  defineWide(`Float${order}`, "Float32", 4, little);
  defineWide(`Double${order}`, "Float64", 8, little);
}
