// Timers. The host asks when the next one is due and fires it, and does so only while a call runs.

import { bindContext } from "./context";
import { validateType } from "./errors";
import { now } from "./host";
import { Queue } from "./loop";

type Callback = (...args: unknown[]) => void;

const maxDelay = 2 ** 31 - 1;
const id = Symbol("id");
const run = Symbol("run");
const referenced = Symbol("referenced");
/** The place in the heap of each timer that is set. */
const entries = new Map<number, Entry>();
/** A binary heap by due time, then by age. Entries of cleared timers are dropped when they surface. */
let heap: Entry[] = [];
let lastID = 0;
let lastOrder = 0;

interface Entry {
  due: number;
  order: number;
  timer: Timeout;
}

const before = (a: Entry, b: Entry): boolean => (a.due - b.due || a.order - b.order) < 0;
const live = (entry: Entry): boolean => entries.get(entry.timer[id]) === entry;

function push(entry: Entry): void {
  if (heap.length > 2 * entries.size + 64) {
    heap = heap.filter(live).toSorted((a, b) => (before(a, b) ? -1 : 1));
  }
  let at = heap.length;
  for (let parent; at > 0 && before(entry, heap[(parent = (at - 1) >> 1)]); at = parent) heap[at] = heap[parent];
  heap[at] = entry;
}

function pop(): void {
  const last = heap.pop()!;
  if (heap.length === 0) return;
  let at = 0;
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++;
    if (!before(heap[child], last)) break;
    heap[at] = heap[child];
  }
  heap[at] = last;
}

/** What timers and immediates share. No timer keeps a plugin running, so `ref` only records the wish. */
class Handle {
  [referenced] = true;
  _destroyed = false;

  ref(): this {
    this[referenced] = true;
    return this;
  }

  unref(): this {
    this[referenced] = false;
    return this;
  }

  hasRef(): boolean {
    return this[referenced];
  }
}

export class Timeout extends Handle {
  readonly [id] = ++lastID;
  readonly [run]: () => void;
  _idleTimeout: number;
  _onTimeout: Callback | null;
  _repeat: number | null;

  constructor(callback: Callback, delay: number, args: unknown[], repeats: boolean) {
    super();
    if (typeof callback !== "function") validateType(callback, "callback", "function");
    this._idleTimeout = delay;
    this._onTimeout = callback;
    this._repeat = repeats ? delay : null;
    this[run] = bindContext(() => this._onTimeout && Reflect.apply(this._onTimeout, this, args));
    this.refresh();
  }

  refresh(): this {
    if (this._idleTimeout < 0) return this;
    const entry = { due: now() + Math.trunc(this._idleTimeout), order: ++lastOrder, timer: this };
    this._destroyed = false;
    entries.set(this[id], entry);
    push(entry);
    return this;
  }

  close(): this {
    entries.delete(this[id]);
    this._destroyed = true;
    this._idleTimeout = -1;
    this._onTimeout = null;
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.toPrimitive](): number {
    return this[id];
  }
}

const immediates = new Queue<Immediate>();

class Immediate extends Handle {
  readonly [run]: () => void;

  constructor(callback: Callback, args: unknown[]) {
    super();
    if (typeof callback !== "function") validateType(callback, "callback", "function");
    this[run] = bindContext(() => Reflect.apply(callback, this, args));
    immediates.push(this);
  }

  override hasRef(): boolean {
    return super.hasRef() && !this._destroyed;
  }

  [Symbol.dispose](): void {
    this._destroyed = true;
  }
}

function clamp(given: unknown): number {
  const delay = Number(given);
  if (delay > maxDelay) {
    process.emitWarning(`${delay} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.`, "TimeoutOverflowWarning");
  }
  return delay >= 1 && delay <= maxDelay ? delay : 1;
}

function clear(timer?: Timeout | number | string): void {
  if (timer instanceof Timeout) timer.close();
  else if (typeof timer === "number" || typeof timer === "string") entries.get(Number(timer))?.timer.close();
}

export const timers = {
  setTimeout: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(callback, clamp(delay), args, false),
  setInterval: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(callback, clamp(delay), args, true),
  setImmediate: (callback: Callback, ...args: unknown[]) => new Immediate(callback, args),
  clearTimeout: (timer?: Timeout | number): void => clear(timer),
  clearInterval: (timer?: Timeout | number): void => clear(timer),
  clearImmediate: (immediate?: Immediate): void => (immediate instanceof Immediate ? immediate[Symbol.dispose]() : undefined),
};

const promisified = Symbol.for("nodejs.util.promisify.custom");
Object.defineProperty(timers.setTimeout, promisified, { get: () => require("./node/timers").promises.setTimeout });
Object.defineProperty(timers.setImmediate, promisified, { get: () => require("./node/timers").promises.setImmediate });

/** The kind of each timer that would keep Node running. */
export function activeTimers(): string[] {
  const timeouts = Array.from(entries.values(), ({ timer }) => timer).filter((timer) => timer.hasRef());
  return [...timeouts.map(() => "Timeout"), ...immediates.values().filter((immediate) => immediate.hasRef()).map(() => "Immediate")];
}

function earliest(): Entry | undefined {
  while (heap.length > 0 && !live(heap[0])) pop();
  return heap[0];
}

/** When the next timer is due, on the clock of `now`, or -1 if there is none. */
export const nextDue = (): number => (immediates.size > 0 ? 0 : (earliest()?.due ?? -1));

// As on Node, a round runs the timers that were due when it began, and then the immediates that were set by then.
let roundBegan = -1;
let immediatesLeft: number | undefined;

/** Runs the next timer or immediate. */
export function fire(): void {
  if (step()) return;
  [roundBegan, immediatesLeft] = [now(), undefined];
  step();
}

function step(): boolean {
  const entry = immediatesLeft === undefined ? earliest() : undefined;
  if (entry && entry.due <= roundBegan) {
    const { timer } = entry;
    pop();
    if (timer._repeat) timer.refresh();
    else timer._destroyed = entries.delete(timer[id]);
    timer[run]();
    return true;
  }
  for (immediatesLeft ??= immediates.size; immediatesLeft > 0; ) {
    immediatesLeft--;
    const immediate = immediates.shift()!;
    if (immediate._destroyed) continue;
    immediate._destroyed = true;
    immediate[run]();
    return true;
  }
  return false;
}
