// The events package, with what Node's EventEmitter has gained since.

import { EventEmitter } from "events";
import { coded, validateType } from "../errors";
import { nextTick } from "../loop";

export const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");
const capturing = Symbol("kCapture");
const base: Loose = EventEmitter;
const { listenerCount } = base.prototype;

function passRejection(emitter: Loose, result: Loose, name: unknown, args: unknown[]): void {
  function report(error: unknown): void {
    if (typeof emitter[captureRejectionSymbol] === "function") return emitter[captureRejectionSymbol](error, name, ...args);
    emitter[capturing] = false; // or a failing listener of "error" would loop
    try {
      emitter.emit("error", error);
    } finally {
      emitter[capturing] = true;
    }
  }
  try {
    const { then } = result;
    if (typeof then === "function") then.call(result, undefined, (error: unknown) => nextTick(report, error));
  } catch (error) {
    emitter.emit("error", error);
  }
}

function unheard(context: unknown): unknown {
  if (context instanceof Error) return context;
  return Object.assign(coded(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${require("./inspect").inspect(context)})`), { context });
}

Object.assign(base.prototype, {
  [capturing]: false,
  emit(this: Loose, name: string | symbol, ...args: unknown[]): boolean {
    if (name === "error" && this._events?.[errorMonitor]) this.emit(errorMonitor, ...args);
    const found = this._events?.[name];
    if (found === undefined) {
      if (name === "error") throw unheard(args[0]);
      return false;
    }
    if (typeof found === "function" && !this[capturing]) Reflect.apply(found, this, args);
    else {
      for (const listener of typeof found === "function" ? [found] : found.slice()) {
        const result = Reflect.apply(listener, this, args);
        if (result && this[capturing]) passRejection(this, result, name, args);
      }
    }
    return true;
  },
  listenerCount(this: EventEmitter, name: string, listener?: unknown): number {
    if (!listener) return listenerCount.call(this, name);
    return this.rawListeners(name).filter((other: Loose) => other === listener || other.listener === listener).length;
  },
});

// The package's constructor takes no options, so this one stands before it, with the same prototype.
function Emitter(this: Loose, options?: { captureRejections?: boolean }): void {
  base.init.call(this);
  if (!options?.captureRejections) return;
  validateType(options.captureRejections, "options.captureRejections", "boolean");
  this[capturing] = true;
}

Object.defineProperties(Emitter, {
  ...Object.getOwnPropertyDescriptors(base),
  name: { value: "EventEmitter" },
  captureRejections: {
    enumerable: true,
    get: () => base.prototype[capturing],
    set(value: boolean) {
      validateType(value, "EventEmitter.captureRejections", "boolean");
      base.prototype[capturing] = value;
    },
  },
});
base.prototype.constructor = Object.assign(Emitter, { EventEmitter: Emitter, errorMonitor, captureRejectionSymbol, usingDomains: false });

const Public = Emitter as unknown as typeof EventEmitter;
type Public = EventEmitter;
export { Public as EventEmitter };
