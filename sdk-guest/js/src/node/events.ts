// The functions of the events module, which take an EventEmitter or an EventTarget.

import { AbortError, invalidType, outOfRange, validateObject, validateSignal, validateType } from "../errors";
import { defineLazily } from "../lazy";
import { Queue } from "../loop";
import { EventTarget, listenersOf } from "../web/events";
import { EventEmitter } from "./emitter";

type Listener = (...args: Loose[]) => void;

const limits = new WeakMap<object, number>();
const either = "an instance of EventEmitter or EventTarget";

/** Adds a listener, and returns what removes it. */
function listen(source: Loose, name: string | symbol, listener: Listener): () => void {
  if (typeof source?.on === "function") {
    source.on(name, listener);
    return () => source.removeListener(name, listener);
  }
  if (typeof source?.addEventListener !== "function") throw invalidType("emitter", "an instance of EventEmitter", source);
  source.addEventListener(name, listener);
  return () => source.removeEventListener(name, listener);
}

/** Listens for an event, and for an error or an abort in its place. */
function watch(source: Loose, name: string, options: { signal?: AbortSignal }, take: Listener, fail: Listener): (() => void)[] {
  validateObject(options, "options");
  const { signal } = options;
  validateSignal(signal);
  if (signal?.aborted) throw new AbortError(signal);
  const removers = [listen(source, name, take)];
  if (name !== "error" && typeof source.on === "function") removers.push(listen(source, "error", fail));
  if (signal) removers.push(listen(signal, "abort", () => fail(new AbortError(signal))));
  return removers;
}

function once(source: unknown, name: string, options = {}): Promise<unknown[]> {
  return new Promise((resolve, reject) => {
    const stop = (): void => removers.forEach((remove) => remove());
    const removers = watch(source, name, options, (...args) => (stop(), resolve(args)), (error) => (stop(), reject(error)));
  });
}

export function on(source: Loose, name: string, options: { signal?: AbortSignal; close?: string[]; highWaterMark?: number } = {}): AsyncIterableIterator<Loose[]> {
  type Result = IteratorResult<unknown[]>;
  const [events, waiting] = [new Queue<unknown[]>(), new Queue<PromiseWithResolvers<Result>>()];
  const done: Result = { value: undefined, done: true };
  let [ended, paused] = [false, false];
  let failure: { error: unknown } | undefined;

  function end(): Promise<Result> {
    ended = true;
    for (const remove of removers) remove();
    while (waiting.size > 0) waiting.shift()!.resolve(done);
    return Promise.resolve(done);
  }

  function fail(error: unknown): void {
    if (waiting.size > 0) waiting.shift()!.reject(error);
    else failure = { error };
    void end();
  }

  function take(...value: unknown[]): void {
    if (waiting.size > 0) return waiting.shift()!.resolve({ value, done: false });
    events.push(value);
    if (paused || events.size <= (options.highWaterMark ?? Infinity)) return;
    paused = true;
    source.pause();
  }

  const removers = watch(source, name, options, take, fail);
  for (const event of options.close ?? []) removers.push(listen(source, event, end));
  return {
    next() {
      if (paused && events.size <= 1) {
        paused = false;
        source.resume();
      }
      if (events.size > 0) return Promise.resolve({ value: events.shift()!, done: false });
      const cause = failure;
      failure = undefined;
      if (cause || ended) return cause ? Promise.reject(cause.error) : Promise.resolve(done);
      const next = Promise.withResolvers<Result>();
      waiting.push(next);
      return next.promise;
    },
    return: end,
    throw(error: unknown): Loose {
      if (!(error instanceof Error)) throw invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function addAbortListener(signal: AbortSignal, listener: () => void): Disposable {
  validateSignal(signal ?? null, "signal");
  validateType(listener, "listener", "function");
  if (signal.aborted) queueMicrotask(() => listener());
  else signal.addEventListener("abort", listener, { once: true });
  return { [Symbol.dispose]: () => signal.removeEventListener("abort", listener) };
}

const functions = {
  on,
  once,
  addAbortListener,
  getEventListeners(source: Loose, name: string): unknown[] {
    if (typeof source?.listeners === "function") return source.listeners(name);
    if (source instanceof EventTarget) return listenersOf(source, name);
    throw invalidType("emitter", either, source);
  },
  getMaxListeners(source: Loose): number {
    if (typeof source?.getMaxListeners === "function") return source.getMaxListeners();
    if (source instanceof EventTarget) return limits.get(source) ?? ("aborted" in source ? 0 : EventEmitter.defaultMaxListeners);
    throw invalidType("emitter", either, source);
  },
  setMaxListeners(count = EventEmitter.defaultMaxListeners, ...sources: Loose[]): void {
    validateType(count, "setMaxListeners", "number");
    if (!(count >= 0)) throw outOfRange("setMaxListeners", ">= 0", count);
    if (sources.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const source of sources) {
      if (typeof source?.setMaxListeners === "function") source.setMaxListeners(count);
      else if (typeof source?.addEventListener === "function") limits.set(source, count);
      else throw invalidType("eventTargets", either, source);
    }
  },
};

defineLazily(Object.assign(EventEmitter, functions), { EventEmitterAsyncResource: () => require("./async-hooks").EventEmitterAsyncResource }, true);

export default EventEmitter;
