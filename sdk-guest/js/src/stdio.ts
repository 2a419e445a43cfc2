// The standard streams. They are emitters with the methods that servers use, since a full stream would
// add its cost to every message.

import { adopt, toBuffer } from "./buffer";
import { invalidType } from "./errors";
import { call } from "./host";
import { nextTick } from "./loop";
import { EventEmitter } from "./node/emitter";

type Chunk = Buffer | string;
type Done = () => void;

/** Loading the stream module puts its Stream above this class. */
export class Standard extends EventEmitter {
  destroyed = false;

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

export class Input extends Standard {
  readonly fd = 0;
  readonly readable = true;
  #queue: Buffer[] = [];
  #encoding: BufferEncoding | undefined;
  #paused = false;
  #pipes = new Map<unknown, (chunk: Chunk) => void>();

  /** Takes one whole line from the host, so that no character is ever split. */
  receive(line: Uint8Array): void {
    this.#queue.push(adopt(line));
    this.#flow();
  }

  #flow(): void {
    if (this.#queue.length > 0) this.emit("readable");
    while (this.#queue.length > 0 && !this.#paused && this.listenerCount("data") > 0) this.emit("data", this.read());
  }

  read(): Chunk | null {
    const chunk = this.#queue.shift();
    return chunk && this.#encoding ? chunk.toString(this.#encoding) : (chunk ?? null);
  }

  override on(event: string | symbol, listener: (...args: never[]) => void): this {
    if (this.#queue.length > 0) nextTick(() => this.#flow());
    return super.on(event, listener as (...args: unknown[]) => void);
  }

  override addListener(event: string | symbol, listener: (...args: never[]) => void): this {
    return this.on(event, listener);
  }

  setEncoding(encoding: BufferEncoding): this {
    this.#encoding = encoding;
    return this;
  }

  pause(): this {
    this.#paused = true;
    return this;
  }

  resume(): this {
    this.#paused = false;
    nextTick(() => this.#flow());
    return this;
  }

  isPaused(): boolean {
    return this.#paused;
  }

  destroy(): this {
    return this.pause();
  }

  unshift(chunk: Chunk): void {
    this.#queue.unshift(toBuffer(chunk));
  }

  get readableLength(): number {
    return this.#queue.reduce((sum, chunk) => sum + chunk.length, 0);
  }

  get readableFlowing(): boolean | null {
    return this.#paused ? false : this.listenerCount("data") > 0 || null;
  }

  pipe<T extends NodeJS.WritableStream>(target: T): T {
    this.#pipes.set(target, (chunk) => target.write(chunk));
    this.on("data", this.#pipes.get(target)!).resume();
    target.emit?.("pipe", this);
    return target;
  }

  unpipe(only?: unknown): this {
    for (const [target, pass] of this.#pipes) if ((!only || only === target) && this.#pipes.delete(target)) this.off("data", pass);
    return this;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Chunk> {
    for (;;) {
      const chunk = this.read();
      if (chunk === null) await new Promise((resolve) => this.once("readable", resolve));
      else yield chunk;
    }
  }
}

export class Output extends Standard {
  readonly writable = true;
  readonly writableLength = 0;
  readonly writableHighWaterMark = 65536;
  readonly writableNeedDrain = false;
  readonly writableEnded = false;
  /** Libraries know a writable stream by this and `_write`. */
  readonly _writableState = {};
  readonly _isStdio = true;

  constructor(readonly fd: 1 | 2) {
    super();
  }

  write(chunk: string | Uint8Array, encoding?: string | Done, done?: Done): boolean {
    if (typeof encoding === "function") [encoding, done] = [undefined, encoding];
    if (typeof chunk !== "string" && !ArrayBuffer.isView(chunk)) {
      throw invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);
    }
    call(this.fd === 1 ? "stdout" : "stderr", undefined, encoding || typeof chunk !== "string" ? toBuffer(chunk, encoding) : chunk);
    if (typeof done === "function") nextTick(done);
    return true;
  }

  _write(chunk: string | Uint8Array, encoding: string, done: Done): void {
    this.write(chunk, encoding, done);
  }

  /** The stream stays open, since the protocol needs it. */
  end(...args: Loose[]): this {
    const done = typeof args.at(-1) === "function" && args.pop();
    if (args[0]) this.write(args[0], args[1]);
    nextTick(() => this.emit("finish"));
    return done ? this.once("finish", done) : this;
  }

  pipe<T>(target: T): T {
    return target;
  }

  destroy(): this {
    return this;
  }

  setDefaultEncoding(): this {
    return this;
  }

  cork(): void {}
  uncork(): void {}
}
