// The timers module, and timers/promises.

import { AbortError, validateObject, validateSignal, validateType } from "../errors";
import { timers } from "../timers";
import { unavailableExports } from "./unavailable";

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

function check(delay: unknown, options: Options): void {
  if (delay !== undefined) validateType(delay, "delay", "number");
  validateObject(options, "options");
  validateSignal(options.signal);
  if (options.ref !== undefined) validateType(options.ref, "options.ref", "boolean");
  if (options.signal?.aborted) throw new AbortError(options.signal);
}

function wait<T>(set: (done: () => void, delay?: number) => Disposable, delay: number | undefined, value: T, options: Options): Promise<T> {
  return new Promise((resolve, reject) => {
    check(delay, options);
    const { signal } = options;
    const abort = (): void => {
      timer[Symbol.dispose]();
      reject(new AbortError(signal));
    };
    const timer = set(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, delay);
    signal?.addEventListener("abort", abort, { once: true });
  });
}

async function* setInterval<T>(delay?: number, value?: T, options: Options = {}): AsyncGenerator<T | undefined> {
  check(delay, options);
  const { signal } = options;
  let owed = 0;
  let wake: (() => void) | undefined;
  const timer = timers.setInterval(() => (owed++, wake?.()), delay);
  const abort = (): void => (timer.close(), wake?.());
  signal?.addEventListener("abort", abort);
  try {
    for (;;) {
      for (; owed > 0; owed--) yield value;
      if (signal?.aborted) throw new AbortError(signal);
      await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    timer.close();
    signal?.removeEventListener("abort", abort);
  }
}

export const promises = {
  setTimeout: <T>(delay?: number, value?: T, options: Options = {}) => wait(timers.setTimeout, delay, value, options),
  setImmediate: <T>(value?: T, options: Options = {}) => wait(timers.setImmediate, undefined, value, options),
  setInterval,
  scheduler: {
    wait: (delay: number, options?: Options): Promise<unknown> => promises.setTimeout(delay, undefined, options),
    yield: (): Promise<unknown> => promises.setImmediate(),
  },
};

export default { ...timers, promises, ...unavailableExports("timers", "active _unrefActive enroll unenroll", "Node has deprecated it") };
