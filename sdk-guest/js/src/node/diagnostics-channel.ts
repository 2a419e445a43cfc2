import { invalidType, validateType } from "../errors";
import { nextTick, uncaught } from "../loop";

type Task = (...args: Loose[]) => Loose;
type Name = string | symbol;

/** A subscriber's failure must not reach the publisher. */
function guarded(task: () => void): void {
  try {
    task();
  } catch (error) {
    nextTick(uncaught, error);
  }
}

class Channel {
  #subscribers: Task[] = [];
  #stores = new Map<{ run: Task }, Task>();

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length + this.#stores.size > 0;
  }

  subscribe(subscriber: Task): void {
    validateType(subscriber, "subscription", "function");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Task): boolean {
    const at = this.#subscribers.indexOf(subscriber);
    if (at >= 0) this.#subscribers = this.#subscribers.toSpliced(at, 1);
    return at >= 0;
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) guarded(() => subscriber(message, this.name));
  }

  bindStore(store: { run: Task }, transform: Task = (message) => message): void {
    this.#stores.set(store, transform);
  }

  unbindStore(store: { run: Task }): boolean {
    return this.#stores.delete(store);
  }

  runStores(message: unknown, task: Task, self?: unknown, ...args: unknown[]): Loose {
    let run = (): unknown => (this.publish(message), Reflect.apply(task, self, args));
    for (const [store, transform] of this.#stores) {
      guarded(() => (run = store.run.bind(store, transform(message), run)));
    }
    return run();
  }
}

const channels = new Map<Name, Channel>();

function channel(name: Name): Channel {
  if (typeof name !== "string" && typeof name !== "symbol") throw invalidType("channel", "one of type string or symbol", name);
  return channels.get(name) ?? channels.set(name, new Channel(name)).get(name)!;
}

const stages = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Stages<T> = Record<(typeof stages)[number], T>;

class TracingChannel {
  declare start: Channel;
  declare end: Channel;
  declare asyncStart: Channel;
  declare asyncEnd: Channel;
  declare error: Channel;

  constructor(from: string | Stages<Channel>) {
    if (typeof from !== "string" && typeof from !== "object") {
      throw invalidType("nameOrChannels", "of type string or an instance of TracingChannel or Object", from);
    }
    for (const stage of stages) {
      this[stage] = typeof from === "string" ? channel(`tracing:${from}:${stage}`) : from[stage];
      if (!(this[stage] instanceof Channel)) throw invalidType(`nameOrChannels.${stage}`, "an instance of Channel", this[stage]);
    }
  }

  get hasSubscribers(): boolean {
    return stages.some((stage) => this[stage].hasSubscribers);
  }

  subscribe(handlers: Partial<Stages<Task>>): void {
    for (const stage of stages) if (handlers[stage]) this[stage].subscribe(handlers[stage]);
  }

  unsubscribe(handlers: Partial<Stages<Task>>): boolean {
    return !stages.map((stage) => !handlers[stage] || this[stage].unsubscribe(handlers[stage])).includes(false);
  }

  #fail(context: Loose, error: unknown): void {
    context.error = error;
    this.error.publish(context);
  }

  #trace(context: object, task: () => unknown): unknown {
    return this.start.runStores(context, () => {
      try {
        return task();
      } catch (error) {
        this.#fail(context, error);
        throw error;
      } finally {
        this.end.publish(context);
      }
    });
  }

  traceSync(task: Task, context: Loose = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return task.apply(self, args);
    return this.#trace(context, () => (context.result = task.apply(self, args)));
  }

  tracePromise(task: Task, context: Loose = {}, self?: unknown, ...args: unknown[]): unknown {
    if (!this.hasSubscribers) return task.apply(self, args);
    const settled = (): void => [this.asyncStart, this.asyncEnd].forEach((stage) => stage.publish(context));
    return this.#trace(context, () =>
      Promise.resolve(task.apply(self, args)).then(
        (result) => ((context.result = result), settled(), result),
        (error) => (this.#fail(context, error), settled(), Promise.reject(error)),
      ),
    );
  }

  traceCallback(task: Task, position = -1, context: Loose = {}, self?: unknown, ...args: Loose[]): unknown {
    if (!this.hasSubscribers) return task.apply(self, args);
    const callback = args.at(position);
    validateType(callback, "callback", "function");
    args.splice(position, 1, (...outcome: unknown[]) => {
      if (outcome[0]) this.#fail(context, outcome[0]);
      else context.result = outcome[1];
      return this.asyncStart.runStores(context, () => {
        try {
          return callback(...outcome);
        } finally {
          this.asyncEnd.publish(context);
        }
      });
    });
    return this.#trace(context, () => task.apply(self, args));
  }
}

export default {
  Channel,
  channel,
  hasSubscribers: (name: Name): boolean => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name: Name, subscriber: Task): void => channel(name).subscribe(subscriber),
  unsubscribe: (name: Name, subscriber: Task): boolean => channel(name).unsubscribe(subscriber),
  tracingChannel: (from: string | Stages<Channel>): TracingChannel => new TracingChannel(from),
};
