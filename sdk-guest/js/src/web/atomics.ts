// Atomics, which the engine lacks. With one thread, every operation is atomic.

import { now } from "../host";

type Change = (old: Loose, value: Loose, other?: Loose) => unknown;

const changes: Record<string, Change> = {
  add: (old, value) => old + value,
  sub: (old, value) => old - value,
  and: (old, value) => old & value,
  or: (old, value) => old | value,
  xor: (old, value) => old ^ value,
  exchange: (_, value) => value,
  compareExchange: (old, expected, value) => (old === expected ? value : old),
};

function load(array: Loose, index: number): Loose {
  if (array[index] === undefined) throw new RangeError("Invalid atomic access index");
  return array[index];
}

/** No other thread can wake it, so this is how libraries sleep. */
function wait(array: Loose, index: number, expected: unknown, timeout = Infinity): string {
  if (load(array, index) !== expected) return "not-equal";
  if (!Number.isFinite(timeout)) throw new TypeError("Atomics.wait would never return: a plugin has one thread");
  for (const end = now() + timeout; now() < end; );
  return "timed-out";
}

const atomics: Record<string | symbol, unknown> = {
  [Symbol.toStringTag]: "Atomics",
  load,
  wait,
  store: (array: Loose, index: number, value: unknown): unknown => (load(array, index), (array[index] = value)),
  notify: (): number => 0,
  isLockFree: (size: number): boolean => [1, 2, 4, 8].includes(size),
};

for (const [name, change] of Object.entries(changes)) {
  atomics[name] = (array: Loose, index: number, value: unknown, other?: unknown): unknown => {
    const old = load(array, index);
    array[index] = change(old, value, other);
    return old;
  };
}

export default atomics;
