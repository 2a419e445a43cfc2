// EventTarget without a tree.

import { coded, invalidType, missingArgument, validateObject } from "../errors";
import { nextTick } from "../loop";

type Listener = ((event: Loose) => unknown) | { handleEvent(event: Loose): unknown };

interface ListenerOptions {
  capture?: boolean;
  once?: boolean;
  signal?: Loose;
}

export interface EventInit {
  bubbles?: boolean;
  cancelable?: boolean;
  composed?: boolean;
}

/** Gives a class the tag by which libraries know it, and its members the enumerability that the standards ask for. */
export function asInterface(Kind: { prototype: object }, name: string): void {
  for (const key of Object.getOwnPropertyNames(Kind.prototype)) if (key !== "constructor") Object.defineProperty(Kind.prototype, key, { enumerable: true });
  Object.defineProperty(Kind.prototype, Symbol.toStringTag, { value: name, configurable: true });
  Object.defineProperty(Kind, "name", { value: name });
}

/** What dispatching changes in an event. */
const course = Symbol("course");

export class Event {
  static readonly NONE = 0;
  static readonly CAPTURING_PHASE = 1;
  static readonly AT_TARGET = 2;
  static readonly BUBBLING_PHASE = 3;
  readonly #type: string;
  readonly #init: EventInit;
  #time: number | undefined;
  #prevented = false;
  #kept = false;
  readonly [course] = { target: null as EventTarget | null, active: false, stopped: false, trusted: false };

  constructor(type: string, init?: EventInit) {
    if (arguments.length === 0) throw missingArgument("type");
    if (init !== undefined && init !== null) validateObject(init, "options");
    this.#type = `${type}`;
    this.#init = { bubbles: Boolean(init?.bubbles), cancelable: Boolean(init?.cancelable), composed: Boolean(init?.composed) };
  }

  get type(): string { return this.#type; }
  get bubbles(): boolean { return this.#init.bubbles!; }
  get cancelable(): boolean { return this.#init.cancelable!; }
  get composed(): boolean { return this.#init.composed!; }
  get defaultPrevented(): boolean { return this.#prevented; }
  get returnValue(): boolean { return !this.#prevented; }
  get isTrusted(): boolean { return this[course].trusted; }
  get timeStamp(): number { return (this.#time ??= performance.now()); }
  get target(): EventTarget | null { return this[course].target; }
  get srcElement(): EventTarget | null { return this[course].target; }
  get currentTarget(): EventTarget | null { return this[course].active ? this[course].target : null; }
  get eventPhase(): number { return this[course].active ? Event.AT_TARGET : Event.NONE; }
  get cancelBubble(): boolean { return this.#kept; }
  set cancelBubble(keep: boolean) { this.#kept ||= Boolean(keep); }

  composedPath(): unknown[] {
    return this[course].active ? [this[course].target] : [];
  }

  preventDefault(): void {
    this.#prevented = this.cancelable;
  }

  stopPropagation(): void {
    this.#kept = true;
  }

  stopImmediatePropagation(): void {
    this.#kept = this[course].stopped = true;
  }
}

export class CustomEvent extends Event {
  readonly #detail: unknown;

  constructor(type: string, init?: EventInit & { detail?: unknown }) {
    super(type, init);
    this.#detail = init?.detail ?? null;
  }

  get detail(): unknown { return this.#detail; }
}

/** Makes an event of the platform's own. */
export function trusted<E extends Event>(event: E): E {
  event[course].trusted = true;
  return event;
}

interface Registration {
  listener: Listener;
  capture: boolean;
  once: boolean;
}

/** The listeners of one type of event, for events.getEventListeners. */
export let listenersOf: (target: EventTarget, type: string) => Listener[];

const captures = (options?: ListenerOptions | boolean): boolean => options === true || Boolean((options as ListenerOptions)?.capture);

/** What a listener throws or rejects with is uncaught, and keeps no other from running. */
function throwLater(error: unknown): void {
  nextTick(() => {
    throw error;
  });
}

export class EventTarget {
  static {
    listenersOf = (target, type) => Array.from(target.#listeners?.get(type) ?? [], ({ listener }) => listener);
  }

  #listeners: Map<string, Set<Registration>> | undefined;

  #find(type: string, listener: Listener, capture: boolean): Registration | undefined {
    for (const other of this.#listeners?.get(type) ?? []) if (other.listener === listener && other.capture === capture) return other;
    return undefined;
  }

  addEventListener(type: string, listener: Listener | null, options?: ListenerOptions | boolean): void {
    const { once = false, signal } = typeof options === "object" && options ? options : {};
    if (listener === null || listener === undefined || signal?.aborted) return;
    if (Object(listener) !== listener) throw invalidType("listener", "an instance of EventListener", listener);
    const [name, capture] = [`${type}`, captures(options)];
    if (this.#find(name, listener, capture)) return;
    const listeners = (this.#listeners ??= new Map()).get(name) ?? new Set();
    this.#listeners.set(name, listeners.add({ listener, capture, once }));
    signal?.addEventListener("abort", () => this.removeEventListener(name, listener, capture), { once: true });
  }

  removeEventListener(type: string, listener: Listener, options?: ListenerOptions | boolean): void {
    this.#listeners?.get(`${type}`)?.delete(this.#find(`${type}`, listener, captures(options))!);
  }

  dispatchEvent(event: Event): boolean {
    if (!(event instanceof Event)) throw invalidType("event", "an instance of Event", event);
    if (event[course].active) throw coded(Error, "ERR_EVENT_RECURSION", `The event "${event.type}" is already being dispatched`);
    Object.assign(event[course], { target: this, active: true });
    const listeners = this.#listeners?.get(event.type);
    for (const registration of Array.from(listeners ?? [])) {
      if (event[course].stopped || !listeners!.has(registration)) continue;
      const { listener, once } = registration;
      if (once) listeners!.delete(registration);
      try {
        const result: Loose = typeof listener === "function" ? listener.call(this, event) : listener.handleEvent?.(event);
        result?.then?.(undefined, throwLater);
      } catch (error) {
        throwLater(error);
      }
    }
    event[course].active = false;
    return !event.defaultPrevented;
  }
}

/** Adds properties such as `onabort`, whose function is a listener from when it is first set. */
export function defineHandlers(prototype: EventTarget, types: string): void {
  for (const type of types.split(" ")) {
    const handlers = new WeakMap<object, unknown>();
    Object.defineProperty(prototype, `on${type}`, {
      configurable: true,
      enumerable: true,
      get(): unknown {
        return handlers.get(this) ?? null;
      },
      set(this: EventTarget, handler: unknown) {
        if (!handlers.has(this)) this.addEventListener(type, (event) => (handlers.get(this) as Loose)?.call?.(this, event));
        handlers.set(this, handler);
      },
    });
  }
}

for (const [name, Kind] of Object.entries({ Event, CustomEvent, EventTarget })) asInterface(Kind, name);
