// Requests and connections through the host's gates. Each takes one step at a time, whose outcome comes as an event.

import { bindContext } from "./context";
import { call, type Failure, query, toError } from "./host";
import { complete } from "./loop";

export interface RequestHead {
  method: string;
  url: string;
  headers: [string, string][];
  follow: boolean;
}

export interface ResponseHead {
  status: number;
  statusText: string;
  url: string;
  headers: [string, string][];
}

type Then = (error: NodeJS.ErrnoException | null, payload?: Loose) => void;

/** The most that the host takes in one write. */
const maxPiece = 256 << 10;
/** Leaves a quarter of the plugin's descriptors to its files and sockets. */
const maxExchanges = 96;

/** By the number of a request or socket, which is negated for a socket's read. */
const waiting = new Map<number, Then>();

/** Takes the outcome of a step: JSON, a piece of data, or a failure. */
export function answer(id: number, failed: number, payload: string | Uint8Array): void {
  const then = waiting.get(id);
  waiting.delete(id);
  if (failed) then?.(toError(JSON.parse(payload as string) as Failure));
  else then?.(null, typeof payload === "string" ? JSON.parse(payload) : payload);
}

/** A connection of the TCP gate, or a WebSocket. Beside a read, it takes one step at a time. */
export class Channel {
  /** The most to write in one step, and so in one TLS record. */
  pieceSize = maxPiece;
  #closed = false;

  constructor(private readonly id: number) {}

  /** Two channels that are joined to each other. */
  static pipe(): Channel[] {
    return query<number[]>("pipe", {}).map((id) => new Channel(id));
  }

  /** Dials HOST:PORT, or looks up a name. */
  static open(op: "dial" | "lookup" | "SRV" | "TXT", name: string, then: Then): Channel | undefined {
    try {
      const id = query<number>(op, { name });
      waiting.set(id, bindContext(then));
      return new Channel(id);
    } catch (error) {
      return void complete(then, error);
    }
  }

  step(op: "socketRead" | "socketWrite" | "socketEnd" | "socketSecure", then: Then, data?: Uint8Array, tls?: object): void {
    try {
      call(op, { id: this.id, tls }, data);
      waiting.set(op === "socketRead" ? -this.id : this.id, bindContext(then));
    } catch (error) {
      complete(() => this.#closed || then(error as Error));
    }
  }

  write(data: Uint8Array, then: Then): void {
    const rest = data.subarray(this.pieceSize);
    this.step("socketWrite", (error) => (error || rest.length === 0 ? then(error) : this.write(rest, then)), data.subarray(0, this.pieceSize));
  }

  /** Nothing more is heard of the steps that are under way. */
  close(): void {
    this.#closed = true;
    waiting.delete(this.id);
    waiting.delete(-this.id);
    call("socketClose", { id: this.id });
  }
}

const open = new Set<Exchange>();
const queued = new Set<Exchange>();

/**
 * One request and its response, whose body is pulled a piece at a time. Requests that the host has no room
 * for wait their turn. While any does, bodies are read ahead, since their readers may be waiting for it.
 */
export class Exchange {
  readonly head: Promise<ResponseHead>;
  /** Set if the request was a WebSocket's handshake, and the server agreed. */
  channel: Channel | undefined;
  #started = Promise.withResolvers<ResponseHead>();
  #id = 0;
  #body: Uint8Array | undefined;
  #pieces: Uint8Array[] = [];
  #readers: PromiseWithResolvers<Uint8Array | undefined>[] = [];
  #end: { failed: boolean; reason?: unknown } | undefined;

  constructor(
    private readonly request: RequestHead,
    body?: Uint8Array,
    private readonly op: "http" | "webSocket" = "http",
  ) {
    this.head = this.#started.promise;
    this.#body = body;
    queued.add(this);
    Exchange.#admit();
    if (queued.size === 1) for (const other of open) other.#advance();
  }

  static #admit(): void {
    for (const next of queued) {
      if (open.size >= maxExchanges || !next.#start()) return;
    }
  }

  /** Returns false if it must go on waiting. */
  #start(): boolean {
    try {
      this.#id = query<number>(this.op, this.request, this.#body);
    } catch (error) {
      if (open.size > 0 && /^(EMFILE|ENOBUFS)$/.test((error as Failure).code)) return false;
      this.#finish(true, error);
      return true;
    }
    this.#body = undefined;
    queued.delete(this);
    open.add(this);
    this.#await((head: ResponseHead) => {
      this.#started.resolve(head);
      if (this.op === "http" || head.status !== 101) return;
      this.channel = new Channel(this.#id);
      this.#finish(false);
    });
    return true;
  }

  #await(take: (payload: Loose) => void): void {
    waiting.set(this.#id, (error, payload) => {
      // Its call has ended. What was queued in that call must not be sent in this one.
      if (error?.code === "ECONNABORTED") for (const other of queued) other.#finish(true, error);
      if (error) this.#finish(true, error);
      else take(payload);
      this.#advance();
      Exchange.#admit();
    });
  }

  #finish(failed: boolean, reason?: unknown): void {
    this.#end = { failed, reason };
    this.#body = undefined;
    queued.delete(this);
    open.delete(this);
    if (failed) this.#started.reject(reason);
  }

  /** Gives readers what there is, and asks for more if anyone needs it. */
  #advance(): void {
    while (this.#readers.length > 0 && (this.#pieces.length > 0 || this.#end)) {
      const reader = this.#readers.shift()!;
      if (this.#pieces.length === 0 && this.#end!.failed) reader.reject(this.#end!.reason);
      else reader.resolve(this.#pieces.shift());
    }
    if (!open.has(this) || waiting.has(this.#id) || this.#readers.length + queued.size === 0) return;
    try {
      call("httpRead", { id: this.#id });
    } catch (error) {
      this.abort(error);
      return;
    }
    this.#await((piece: Uint8Array) => (piece.length > 0 ? this.#pieces.push(piece) : this.#finish(false)));
  }

  /** The next piece of the body, or undefined at its end. */
  read(): Promise<Uint8Array | undefined> {
    const reader = Promise.withResolvers<Uint8Array | undefined>();
    this.#readers.push(reader);
    this.#advance();
    return reader.promise;
  }

  abort(reason: unknown): void {
    if (open.has(this)) {
      call("httpClose", { id: this.#id });
      waiting.delete(this.#id);
    }
    this.#pieces = [];
    this.#finish(true, reason);
    this.#advance();
    Exchange.#admit();
  }
}
