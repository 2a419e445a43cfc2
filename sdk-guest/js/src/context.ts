// The stores of AsyncLocalStorage, carried from the code that schedules work to the code that does it.
//
// The engine has no hook for `await`, so two things stand in. Its jobs run in the order in which they were
// queued, so a marker job before each stretch of them can say whose they are. And an `await` of a promise
// reads that promise's `constructor`, where a getter notes the context to resume in. None of it runs until a
// server makes an AsyncLocalStorage.

import { call } from "./host";

export type Context = ReadonlyMap<object, unknown> | undefined;

interface Marker {
  context: Context;
}

let current: Context;
/** The context of the jobs that are running, and of those that are being queued. */
let running: Context;
let queueing: Context;
/** The context of just the next job, which resumes an `await`. */
let resuming: Marker | undefined;
/** The last marker queued, for as long as no job can have been queued behind it. */
let unused: Marker | undefined;
let afterMarker = false;
let following = false;

const enqueue = queueMicrotask;

export const currentContext = (): Context => current;

export function enterContext(context: Context): void {
  current = context;
  if (context === queueing) return;
  queueing = context;
  const marker = (unused = { context });
  enqueue(() => {
    running = marker.context;
    afterMarker = true;
    if (unused === marker) unused = undefined;
  });
}

export function runInContext<T>(context: Context, task: (...args: Loose[]) => T, self: unknown, args: unknown[]): T {
  const outer = current;
  enterContext(context);
  try {
    return Reflect.apply(task, self, args);
  } finally {
    enterContext(outer);
  }
}

/** Returns a function that runs task in the present context, whoever calls it. */
export function bindContext<F extends (...args: Loose[]) => unknown>(task: F): F {
  if (!following) return task;
  const context = current;
  return function (this: unknown, ...args: unknown[]) {
    return runInContext(context, task, this, args);
  } as F;
}

/** The host calls this before each job, once it has been asked to. */
export function beforeJob(): void {
  const { context } = resuming ?? { context: running };
  // Markers with nothing between them would queue one another for ever, so the last is used again.
  if (!afterMarker) unused = undefined;
  if (unused) queueing = unused.context = context;
  resuming = undefined;
  afterMarker = false;
  enterContext(context);
}

/** Ends a run of jobs. The queue is empty, so no marker is needed. */
export function leaveContext(): void {
  current = running = queueing = resuming = unused = undefined;
}

export function followPromises(): void {
  if (following) return;
  following = true;
  call("followJobs");
  const { then } = Promise.prototype;
  const { resolve } = Promise;
  let quiet = false;

  /** Calls a method that reads `constructor` for a reason of its own. */
  function quietly(method: Loose, self: unknown, args: unknown[]): unknown {
    const was = quiet;
    quiet = true;
    try {
      return Reflect.apply(method, self, args);
    } finally {
      quiet = was;
    }
  }

  const bound = (handler: Loose): unknown => (typeof handler === "function" ? bindContext(handler) : handler);
  Object.assign(Promise.prototype, {
    // oxlint-disable-next-line no-thenable -- this is the real one
    then(fulfilled: unknown, rejected: unknown) {
      return quietly(then, this, [bound(fulfilled), bound(rejected)]);
    },
  });
  Object.assign(Promise, {
    resolve(value: unknown) {
      return quietly(resolve, this, [value]);
    },
  });
  // oxlint-disable-next-line no-extend-native
  Object.defineProperty(Promise.prototype, "constructor", {
    get(): unknown {
      if (quiet) return Promise;
      const marker = { context: current };
      const resume = (): void => void (resuming = marker);
      try {
        quietly(then, this, [resume, resume]);
      } catch {
        // It only inherits from Promise.prototype.
      }
      return Promise;
    },
    set(value: unknown): void {
      Object.defineProperty(this, "constructor", { value, writable: true, configurable: true, enumerable: true });
    },
  });
}
