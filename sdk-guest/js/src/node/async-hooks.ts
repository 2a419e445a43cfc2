// async_hooks. Stores follow asynchronous work (context.ts); hooks are accepted and never called.

import { type Context, currentContext, enterContext, followPromises, runInContext } from "../context";
import { validateType } from "../errors";
import { EventEmitter } from "./emitter";

type Task = (...args: Loose[]) => Loose;

const root = {};
let lastID = 1;
let active: AsyncResource | undefined;

class AsyncLocalStorage<T> {
  /** A new key leaves behind all that was stored under the old one. */
  #key = {};

  constructor() {
    followPromises();
  }

  static bind(task: Task): Task {
    return AsyncResource.bind(task);
  }

  static snapshot(): Task {
    return AsyncResource.bind((task: Task, ...args: unknown[]) => task(...args));
  }

  #with(store: T | undefined): Context {
    return new Map(currentContext()).set(this.#key, store);
  }

  getStore(): T | undefined {
    return currentContext()?.get(this.#key) as T | undefined;
  }

  enterWith(store: T): void {
    enterContext(this.#with(store));
  }

  disable(): void {
    this.#key = {};
  }

  run(store: T | undefined, task: Task, ...args: unknown[]): unknown {
    return runInContext(this.#with(store), task, null, args);
  }

  exit(task: Task, ...args: unknown[]): unknown {
    return this.run(undefined, task, ...args);
  }
}

const executionAsyncId = (): number => active?.asyncId() ?? 1;

class AsyncResource {
  readonly #context = currentContext();
  readonly #id = ++lastID;
  readonly #trigger = executionAsyncId();

  constructor(type: string) {
    validateType(type, "type", "string");
  }

  static bind(task: Task, type?: string, self?: unknown): Task {
    return new AsyncResource(type || "bound-anonymous-fn").bind(task, self);
  }

  bind(task: Task, self?: unknown): Task {
    validateType(task, "fn", "function");
    const run = (caller: unknown, args: unknown[]): unknown => this.runInAsyncScope(task, self ?? caller, ...args);
    function bound(this: unknown, ...args: unknown[]): unknown {
      return run(this, args);
    }
    return Object.defineProperties(bound, { length: { value: task.length }, asyncResource: { value: this, enumerable: true } });
  }

  runInAsyncScope(task: Task, self?: unknown, ...args: unknown[]): Loose {
    const outer = active;
    // oxlint-disable-next-line no-this-alias
    active = this;
    try {
      return runInContext(this.#context, task, self, args);
    } finally {
      active = outer;
    }
  }

  asyncId(): number {
    return this.#id;
  }

  triggerAsyncId(): number {
    return this.#trigger;
  }

  emitDestroy(): this {
    return this;
  }
}

export class EventEmitterAsyncResource extends EventEmitter {
  readonly asyncResource: AsyncResource;

  constructor(options?: Loose) {
    super(options);
    this.asyncResource = Object.assign(new AsyncResource(options?.name ?? new.target.name), { eventEmitter: this });
  }

  override emit(name: string | symbol, ...args: unknown[]): boolean {
    return this.asyncResource.runInAsyncScope(super.emit, this, name, ...args);
  }

  get asyncId(): number {
    return this.asyncResource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.asyncResource.triggerAsyncId();
  }

  emitDestroy(): void {}
}

function createHook(): object {
  const hook = { enable: (): object => hook, disable: (): object => hook };
  return hook;
}

export default {
  AsyncLocalStorage,
  AsyncResource,
  createHook,
  executionAsyncId,
  triggerAsyncId: (): number => active?.triggerAsyncId() ?? 0,
  executionAsyncResource: (): object => active ?? root,
  asyncWrapProviders: Object.freeze({ NONE: 0 }),
};
