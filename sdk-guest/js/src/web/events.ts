// EventTarget without a tree, and the abort signals built on it.

import { timers } from "../timers";

type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };

interface ListenerOptions {
  once?: boolean;
  signal?: AbortSignal;
}

export class Event {
  target: EventTarget | null = null;
  currentTarget: EventTarget | null = null;
  defaultPrevented = false;
  stopped = false;
  readonly cancelable: boolean;

  constructor(
    readonly type: string,
    init?: { cancelable?: boolean },
  ) {
    this.cancelable = init?.cancelable ?? false;
  }

  preventDefault(): void {
    this.defaultPrevented = this.cancelable;
  }

  stopPropagation(): void {}

  stopImmediatePropagation(): void {
    this.stopped = true;
  }
}

export class CustomEvent extends Event {
  readonly detail: unknown;

  constructor(type: string, init?: { cancelable?: boolean; detail?: unknown }) {
    super(type, init);
    this.detail = init?.detail ?? null;
  }
}

/** The listeners of one type of event, for events.getEventListeners. */
export let listenersOf: (target: EventTarget, type: string) => Listener[];

export class EventTarget {
  static {
    listenersOf = (target, type) => Array.from(target.#listeners?.get(type)?.keys() ?? []);
  }

  /** By event type, each listener and whether it runs only once. */
  #listeners: Map<string, Map<Listener, boolean>> | undefined;

  addEventListener(type: string, listener: Listener | null, options?: ListenerOptions): void {
    if (!listener || options?.signal?.aborted) return;
    this.#listeners ??= new Map();
    const listeners = this.#listeners.get(type) ?? new Map<Listener, boolean>();
    this.#listeners.set(type, listeners.set(listener, options?.once ?? false));
    options?.signal?.addEventListener("abort", () => listeners.delete(listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners?.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event): boolean {
    event.target = event.currentTarget = this;
    const listeners = this.#listeners?.get(event.type);
    for (const [listener, once] of Array.from(listeners ?? [])) {
      if (event.stopped || !listeners!.has(listener)) continue;
      if (once) listeners!.delete(listener);
      if (typeof listener === "function") listener.call(this, event);
      else listener.handleEvent(event);
    }
    return !event.defaultPrevented;
  }
}

function abort(signal: AbortSignal, reason: unknown): AbortSignal {
  if (signal.aborted) return signal;
  signal.aborted = true;
  signal.reason = reason === undefined ? new DOMException("This operation was aborted", "AbortError") : reason;
  const event = new Event("abort");
  signal.dispatchEvent(event);
  signal.onabort?.(event);
  return signal;
}

export class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;
  onabort: ((event: Event) => void) | null = null;

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(), reason);
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal();
    timers.setTimeout(() => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")), delay);
    return signal;
  }

  static any(sources: Iterable<AbortSignal>): AbortSignal {
    const signal = new AbortSignal();
    for (const source of sources) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason), { signal });
    }
    return signal;
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  get [Symbol.toStringTag](): string {
    return "AbortSignal";
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}
