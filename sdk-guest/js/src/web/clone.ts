// structuredClone, by what the engine knows of each value.

import { missingArgument } from "../errors";
import { classOf } from "../host";

const errorKinds = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];

export const uncloneable = new WeakSet<object>();
export const untransferable = new WeakSet<object>();

const refuse = (what: string): Error => new DOMException(`${what} could not be cloned.`, "DataCloneError");

/** A copy of an object without what it refers to. */
function shell(value: Loose, kind: string, copy: (inner: unknown) => Loose): Loose {
  if (ArrayBuffer.isView(value)) return new (Reflect.get(globalThis, kind))(copy(value.buffer), value.byteOffset, (value as Uint8Array).length ?? value.byteLength);
  switch (kind) {
    case "Array": return Array(value.length);
    case "Map": return new Map();
    case "Set": return new Set();
    case "Date": return new Date(value.getTime());
    case "RegExp": return new RegExp(value.source, value.flags);
    case "ArrayBuffer": return value.slice(0);
    case "SharedArrayBuffer": return value;
    case "DOMException": return new DOMException(value.message, value.name);
    case "BigInt": case "Boolean": case "Number": case "String": return Object(value.valueOf());
    case "Error": return Object.assign(new (Reflect.get(globalThis, errorKinds.includes(value.name) ? value.name : "Error"))(value.message), { stack: value.stack });
    // These cannot be changed, so they serve as their own copies.
    case "Object": return /^(Blob|File|CryptoKey|KeyObject)$/.test(value[Symbol.toStringTag]) ? value : {};
    default: throw refuse(`#<${kind === "Proxy" ? "Object" : kind}>`);
  }
}

export function structuredClone(root: unknown, options?: { transfer?: Iterable<Loose> }): unknown {
  if (arguments.length === 0) throw missingArgument("value");
  const transfers = [...(options?.transfer ?? [])];
  const copies = new Map<object, unknown>(transfers.filter((item) => classOf(item) !== "ArrayBuffer").map((port) => [port, port]));
  if (transfers.some((item) => untransferable.has(item) || item.detached)) throw refuse("An object that cannot be transferred");

  function copy(value: Loose): unknown {
    if (typeof value === "function" || typeof value === "symbol") throw refuse(String(value));
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    if (uncloneable.has(value)) throw refuse("#<Object>");
    const kind = classOf(value);
    const made = shell(value, kind, copy);
    copies.set(value, made);
    if (kind === "Map") for (const [key, item] of value) made.set(copy(key), copy(item));
    else if (kind === "Set") for (const item of value) made.add(copy(item));
    else if (kind === "Error" && Object.hasOwn(value, "cause")) Object.defineProperty(made, "cause", { value: copy(value.cause), writable: true, configurable: true });
    else if (made !== value && (kind === "Array" || kind === "Object")) {
      for (const key of Object.keys(value)) {
        if (key !== "__proto__") made[key] = copy(value[key]);
        else Object.defineProperty(made, key, { value: copy(value[key]), writable: true, configurable: true, enumerable: true });
      }
    }
    return made;
  }

  const result = copy(root);
  for (const item of transfers) if (classOf(item) === "ArrayBuffer") item.transfer(0);
  return result;
}
