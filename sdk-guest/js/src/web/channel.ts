// Message channels, within the one thread that there is.

import { Queue } from "../loop";
import { timers } from "../timers";
import { structuredClone } from "./clone";
import { asInterface, defineHandlers, Event, type EventInit, EventTarget, listenersOf } from "./events";

export class MessageEvent extends Event {
  readonly data: unknown;
  readonly origin: string;
  readonly lastEventId: string;
  readonly source: unknown;
  readonly ports: unknown[];

  constructor(type: string, init?: EventInit & { data?: unknown; origin?: string; lastEventId?: string; source?: unknown; ports?: unknown[] }) {
    super(type, init);
    this.data = init?.data ?? null;
    this.origin = init?.origin ?? "";
    this.lastEventId = init?.lastEventId ?? "";
    this.source = init?.source ?? null;
    this.ports = init?.ports ?? [];
  }
}

/** What receives messages. They wait until it has a listener. */
export class Receiver extends EventTarget {
  readonly #inbox = new Queue<unknown>();

  static send(to: Receiver, message: unknown): void {
    to.#inbox.push(message);
    to.#wake();
  }

  /** Takes the oldest message, in place of its listeners. */
  static take(from: Receiver): { message: unknown } | undefined {
    return from.#inbox.size > 0 ? { message: from.#inbox.shift() } : undefined;
  }

  #wake(): void {
    timers.setImmediate(() => {
      while (this.#inbox.size > 0 && listenersOf(this, "message").length > 0 && this.#deliver());
    });
  }

  /** Reports whether more may be delivered in this turn: an answer to a message waits for the next. */
  #deliver(): boolean {
    const waiting = this.#inbox.size;
    this.dispatchEvent(new MessageEvent("message", { data: this.#inbox.shift() }));
    return this.#inbox.size < waiting;
  }

  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...args);
    if (this.#inbox.size > 0) this.#wake();
  }

  ref(): void {}
  unref(): void {}
}
defineHandlers(Receiver.prototype, "message messageerror");

const peers = new WeakMap<MessagePort, MessagePort>();

export class MessagePort extends Receiver {
  /** The listener that stands for each of Node's kind, which takes the message itself. */
  readonly #adapters = new WeakMap<object, (event: MessageEvent) => void>();

  postMessage(message: unknown, transfer?: Loose): void {
    const copy = structuredClone(message, Array.isArray(transfer) ? { transfer } : transfer);
    if (peers.has(this)) Receiver.send(peers.get(this)!, copy);
  }

  close(): void {
    for (const port of [this, peers.get(this)]) if (port && peers.delete(port)) timers.setImmediate(() => port.dispatchEvent(new Event("close")));
  }

  on(type: string, listener: (message: unknown) => void, once = false): this {
    if (!this.#adapters.has(listener)) this.#adapters.set(listener, (event) => listener.call(this, event.data));
    this.addEventListener(type, this.#adapters.get(listener)!, { once });
    return this;
  }

  once(type: string, listener: (message: unknown) => void): this {
    return this.on(type, listener, true);
  }

  off(type: string, listener: object): this {
    this.removeEventListener(type, this.#adapters.get(listener)!);
    return this;
  }

  start(): void {}
}
Object.assign(MessagePort.prototype, { addListener: MessagePort.prototype.on, removeListener: MessagePort.prototype.off });

export class MessageChannel {
  readonly port1 = new MessagePort();
  readonly port2 = new MessagePort();

  constructor() {
    peers.set(this.port1, this.port2).set(this.port2, this.port1);
  }
}

const broadcasters = new Set<BroadcastChannel>();

export class BroadcastChannel extends Receiver {
  readonly name: string;

  constructor(name: string) {
    super();
    this.name = `${name}`;
    broadcasters.add(this);
  }

  postMessage(message: unknown): void {
    if (!broadcasters.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    for (const other of broadcasters) if (other !== this && other.name === this.name) Receiver.send(other, structuredClone(message));
  }

  close(): void {
    broadcasters.delete(this);
  }
}

for (const [name, Kind] of Object.entries({ MessageEvent, MessagePort, MessageChannel, BroadcastChannel })) asInterface(Kind, name);
