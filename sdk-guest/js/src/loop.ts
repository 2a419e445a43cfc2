// What runs between two events of the host, in Node's order: ticks, the engine's jobs, unhandled rejections,
// and then the callbacks of operations that have completed.

import { bindContext, leaveContext } from "./context";
import { coded, validateType } from "./errors";
import { describe } from "./stack";

type Task = () => void;

/** A queue that costs the same however long it is. */
export class Queue<T> {
  #items: (T | undefined)[] = [];
  #next = 0;

  get size(): number {
    return this.#items.length - this.#next;
  }

  values(): T[] {
    return this.#items.slice(this.#next) as T[];
  }

  push(item: T): void {
    this.#items.push(item);
  }

  shift(): T | undefined {
    if (this.#next === this.#items.length) return undefined;
    const item = this.#items[this.#next];
    this.#items[this.#next++] = undefined;
    if (this.#next >= 1024 && 2 * this.#next >= this.#items.length) [this.#items, this.#next] = [this.#items.slice(this.#next), 0];
    return item;
  }
}

const ticks = new Queue<Task>();
const completions = new Queue<Task>();
const unhandled = new Map<Promise<unknown>, unknown>();
const reported = new WeakSet<Promise<unknown>>();
const excused = new WeakSet<object>();
const enqueue = queueMicrotask;
const nothing = (): void => {};
const process = (): typeof import("./process").process => require("./process").process;
let jobsFirst = false;

/** Set by process.setUncaughtExceptionCaptureCallback. */
export const capture: { callback?: (error: unknown) => void } = {};

export function nextTick(callback: (...args: Loose[]) => void, ...args: unknown[]): void {
  if (typeof callback !== "function") validateType(callback, "callback", "function");
  ticks.push(bindContext(args.length > 0 ? () => callback(...args) : callback));
}

/** Reports an operation that Node would run on another thread. Unlike a timer, it does not wait for the next call. */
export function complete(callback: (...args: Loose[]) => void, ...args: unknown[]): void {
  completions.push(bindContext(() => callback(...args)));
}

/** Runs an operation now, and completes it with a callback of Node's kind. */
export function report(operation: () => unknown, callback: (error: unknown, result?: unknown) => void): void {
  try {
    complete(callback, null, operation());
  } catch (error) {
    complete(callback, error);
  }
}

/** Does with an uncaught error what Node does: the server's handler has it, or the server ends. */
export function uncaught(error: unknown, origin = "uncaughtException"): void {
  try {
    process().emit("uncaughtExceptionMonitor", error, origin);
    if (capture.callback) return capture.callback(error);
    if (process().emit("uncaughtException", error, origin)) return;
  } catch (again) {
    error = again;
  }
  process().stderr.write(describe(error) + "\n");
  process().exit(1);
}

function attempt(task: Task): void {
  try {
    task();
  } catch (error) {
    uncaught(error);
  }
}

export function runTicks(): void {
  for (let tick; (tick = ticks.shift()); ) attempt(tick);
}

/** Lets the jobs of the present event run before its ticks, as they do when the main file is an ES module. */
export function afterJobs(): void {
  jobsFirst = true;
}

/** Makes a function for the host to call with an event. */
export function entry<A extends unknown[]>(handle: (...args: A) => void): (...args: A) => void {
  return (...args) => {
    try {
      handle(...args);
    } catch (error) {
      uncaught(error);
    }
    if (jobsFirst) jobsFirst = false;
    else runTicks();
  };
}

export function rejection(promise: Promise<unknown>, reason: unknown, handled: number): void {
  if (!handled) unhandled.set(promise, reason);
  else if (!unhandled.delete(promise) && reported.delete(promise)) nextTick(() => process().emit("rejectionHandled", promise));
}

/** Marks an error that Node would not have had, so that a rejection with it does not end the server. */
export const mayGoUnhandled = <E extends object>(error: E): E => (excused.add(error), error);

function reportRejections(): void {
  for (const [promise, reason] of Array.from(unhandled)) {
    if (!unhandled.delete(promise) || excused.has(reason as object)) continue;
    reported.add(promise);
    attempt(() => {
      if (process().emit("unhandledRejection", reason, promise)) return;
      const plain = (): Error => coded(Error, "ERR_UNHANDLED_REJECTION", `A promise was rejected with ${require("./console").format(reason)}, and nothing handled it`);
      uncaught(typeof reason === "object" && reason !== null && "stack" in reason ? reason : plain(), "unhandledRejection");
    });
  }
}

/** Takes the next step when the engine has no job. If it took one, it queues a job, so that the host comes back. */
export function settle(): void {
  leaveContext();
  if (ticks.size > 0) runTicks();
  else if (unhandled.size > 0) reportRejections();
  else if (completions.size > 0) attempt(completions.shift()!);
  else return;
  runTicks();
  enqueue(nothing);
}
