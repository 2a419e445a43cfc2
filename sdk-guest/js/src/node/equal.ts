// Deep equality, as assert and util.isDeepStrictEqual judge it.

import { classOf, view } from "../host";

/** "partial" is strict, but lets the first value hold more than the second. */
export type Mode = "loose" | "strict" | "partial";

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;
const tagOf = (value: unknown): string => Object.prototype.toString.call(value);
const enumerates = (value: object, key: string | symbol): boolean => Object.prototype.propertyIsEnumerable.call(value, key);

export function isDeepEqual(actual: unknown, expected: unknown, mode: Mode): boolean {
  /** The pairs under comparison, which count as equal if they are met again. */
  const open = new Map<object, Set<object>>();
  const fits = (a: number, b: number): boolean => (mode === "partial" ? a >= b : a === b);
  const keysOf = (value: object): (string | symbol)[] => (mode === "loose" ? Object.keys(value) : Reflect.ownKeys(value).filter((key) => enumerates(value, key)));

  function equal(a: Loose, b: Loose): boolean {
    if (Object.is(a, b)) return true;
    // oxlint-disable-next-line eqeqeq
    if (!isObject(a) || !isObject(b)) return mode === "loose" && !isObject(a) && !isObject(b) && a == b;
    if (tagOf(a) !== tagOf(b) || Array.isArray(a) !== Array.isArray(b)) return false;
    if (mode === "strict" && Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
    const partners = open.get(a) ?? open.set(a, new Set()).get(a)!;
    if (partners.has(b)) return true;
    partners.add(b);
    const same = sameContents(a, b) && sameProperties(a, b);
    partners.delete(b);
    return same;
  }

  function sameProperties(a: Loose, b: Loose): boolean {
    if (mode === "partial" && Array.isArray(a)) return true;
    const skipped = ArrayBuffer.isView(a) ? ((a as Uint8Array).length ?? 0) : 0;
    const keys = keysOf(b).slice(skipped);
    return fits(keysOf(a).length - skipped, keys.length) && keys.every((key) => enumerates(a, key) && equal(a[key], b[key]));
  }

  /** Finds for each wanted item another of its own among those given. */
  function pairOff(given: Loose[], wanted: Loose[], inOrder = false): boolean {
    return wanted.every((item) => {
      const at = given.findIndex((other) => equal(other, item));
      if (inOrder) given.splice(0, at + 1);
      else given.splice(at, 1);
      return at >= 0;
    });
  }

  function sameContents(a: Loose, b: Loose): boolean {
    if (Array.isArray(a)) return mode === "partial" ? pairOff([...a], b, true) : a.length === b.length;
    const kind = classOf(a);
    if (kind !== classOf(b)) return kind === "Proxy" || classOf(b) === "Proxy";
    if (ArrayBuffer.isView(a) || kind.endsWith("ArrayBuffer")) {
      const [x, y]: Loose[] = mode === "loose" && kind.startsWith("Float") ? [a, b] : [view(a), view(b)];
      return x.length === y.length && x.every((item: number, i: number) => item === y[i]);
    }
    switch (kind) {
      case "Date": case "Number": case "String": case "Boolean": case "BigInt": case "Symbol": {
        const { valueOf }: Loose = Reflect.get(globalThis, kind).prototype;
        return Object.is(valueOf.call(a), valueOf.call(b));
      }
      case "RegExp":
        return a.source === b.source && a.flags === b.flags && a.lastIndex === b.lastIndex;
      case "Error":
        return ["name", "message", "cause", "errors"].every((key) => (mode === "partial" && !b[key]) || (key in a === key in b && equal(a[key], b[key])));
      case "Set":
        return fits(a.size, b.size) && pairOff([...a].filter((item) => !b.has(item)), [...b].filter((item) => !a.has(item)));
      case "Map": {
        const unmatched = (of: Loose, other: Loose): unknown[] => [...of].filter(([key]) => !other.has(key) || !equal(a.get(key), b.get(key)));
        return fits(a.size, b.size) && pairOff(unmatched(a, b), unmatched(b, a));
      }
      case "WeakMap": case "WeakSet":
        return false;
      default:
        return tagOf(a) !== "[object URL]" || a.href === b.href;
    }
  }

  return equal(actual, expected);
}
