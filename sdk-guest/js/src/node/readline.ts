// Reading a stream line by line. There is no terminal to edit on.

import { AbortError, coded, invalidValue, validateSignal, validateType } from "../errors";
import { nextTick } from "../loop";
import { EventEmitter } from "./emitter";
import { on } from "./events";
import { unavailableExports } from "./unavailable";
import { inherits } from "./util-functions";

type Done = (...args: Loose[]) => void;

const take = Symbol("take");
const lines = Symbol("lines");
const asked = Symbol("asked");

/** Returns what turns pieces of text into lines. It flushes the last line when it gets nothing. */
function splitter(give: (line: string) => void): (text?: string) => void {
  let [rest, afterReturn] = ["", false];
  return (text) => {
    if (text === undefined) return void (rest && give(rest));
    const found = (afterReturn && text[0] === "\n" ? text.slice(1) : text).split(/\r\n|\n|\r/);
    if (text) afterReturn = text.endsWith("\r");
    found[0] = rest + found[0];
    rest = found.pop()!;
    for (const line of found) give(line);
  };
}

function Interface(this: Loose, from: Loose, output?: unknown): unknown {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, [from, output]);
  return begin(this, from?.input ? from : { input: from, output });
}

function begin(self: Loose, { input, output, prompt = "> ", signal, crlfDelay, completer }: Loose): undefined {
  Reflect.apply(EventEmitter, self, []);
  validateSignal(signal);
  if (completer !== undefined && typeof completer !== "function") throw invalidValue("completer", completer);
  const split = splitter((line) => {
    const answer = self[asked];
    self[asked] = undefined;
    if (answer) answer(line);
    else self.emit("line", line);
  });
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const listeners = {
    data: (self[take] = (chunk: string | Uint8Array) => split(typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true }))),
    error: (error: Error) => self.emit("error", error),
    end: () => (split(decoder.decode()), split(), self.close()),
  };
  Object.assign(self, { input, output, terminal: false, line: "", cursor: 0, history: [], crlfDelay: Math.max(crlfDelay || 0, 100), _prompt: prompt });
  for (const [name, listener] of Object.entries(listeners)) {
    input.on(name, listener);
    self.once("close", () => input.removeListener(name, listener));
  }
  if (signal?.aborted) nextTick(() => self.close());
  signal?.addEventListener("abort", () => self.close(), { once: true });
  input.resume();
}
inherits(Interface, EventEmitter);

function ask(self: Loose, query: string, signal: AbortSignal | undefined, answer: Done, abort?: Done): void {
  validateSignal(signal);
  if (signal?.aborted) return abort?.(new AbortError(signal));
  if (self.closed) throw coded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
  const cancel = (): void => ((self[asked] = undefined), abort?.(new AbortError(signal)));
  signal?.addEventListener("abort", cancel, { once: true });
  self[asked] ??= (line: string): void => (signal?.removeEventListener("abort", cancel), answer(line));
  self.resume().output?.write(query);
}

function setPaused(self: Loose, paused: boolean): unknown {
  if (Boolean(self.paused) === paused) return self;
  const change = paused ? "pause" : "resume";
  self.input[change]();
  self.paused = paused;
  self.emit(change);
  return self;
}

const methods: ThisType<Loose> & Record<string | symbol, unknown> = {
  close(): void {
    if (this.closed) return;
    this.pause().closed = true;
    this.emit("close");
  },
  pause(): unknown {
    return setPaused(this, true);
  },
  resume(): unknown {
    return setPaused(this, false);
  },
  setPrompt(prompt: string): void {
    this._prompt = prompt;
  },
  getPrompt(): string {
    return this._prompt;
  },
  prompt(): void {
    this.resume().output?.write(this._prompt);
  },
  write(data: string): void {
    this.resume()[take](data);
  },
  question(query: string, options: Loose, answer = options): void {
    ask(this, query, options?.signal, answer);
  },
  getCursorPos: () => ({ rows: 0, cols: 0 }),
  [Symbol.dispose](): void {
    this.close();
  },
  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    if (this[lines]) return this[lines];
    const events = on(this, "line", { close: ["close"], highWaterMark: 1024 });
    const next = (): Promise<IteratorResult<string>> => events.next().then(({ done, value }) => ({ done, value: value?.[0] }) as IteratorResult<string>);
    return (this[lines] = { ...events, next }) as Loose;
  },
};
Object.assign(Interface.prototype, methods);

function promisedAnswer(this: unknown, query: string, options?: { signal?: AbortSignal }): Promise<string> {
  return new Promise((resolve, reject) => ask(this, query, options?.signal, resolve, reject));
}
Object.defineProperty(methods.question, Symbol.for("nodejs.util.promisify.custom"), { value: promisedAnswer });

const escapes = {
  clearLine: (direction: number): string => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: (): string => "\x1b[0J",
  cursorTo: (x: number, y?: number): string => (typeof x !== "number" ? "" : typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
  moveCursor: (x: number, y: number): string => (x ? `\x1b[${Math.abs(x)}${x < 0 ? "D" : "C"}` : "") + (y ? `\x1b[${Math.abs(y)}${y < 0 ? "A" : "B"}` : ""),
};

/** Gathers movements of the cursor, and writes them together. */
class Readline {
  pending = "";

  constructor(
    readonly stream: NodeJS.WritableStream,
    readonly options?: { autoCommit?: boolean },
  ) {}

  commit(): Promise<void> {
    const text = this.pending;
    return new Promise((resolve) => this.rollback().stream.write(text, () => resolve()));
  }

  rollback(): this {
    this.pending = "";
    return this;
  }
}

const readline: Record<string, unknown> = {
  ...unavailableExports("readline", "emitKeypressEvents", "there is no terminal"),
  Interface,
  createInterface: (...args: unknown[]): unknown => Reflect.construct(Interface, args),
};

for (const [name, escape] of Object.entries<Loose>(escapes)) {
  readline[name] = (stream: Loose, ...args: Loose[]): boolean => {
    const done = args.length > escape.length || typeof args.at(-1) === "function" ? args.pop() : undefined;
    if (done !== undefined) validateType(done, "callback", "function");
    if (stream && escape(...args)) return stream.write(escape(...args), done);
    return done && nextTick(done, null), true;
  };
  Reflect.set(Readline.prototype, name, function (this: Readline, ...args: unknown[]): unknown {
    this.pending += escape(...args);
    if (this.options?.autoCommit) void this.commit();
    return this;
  });
}

const Promised: Loose = class Interface extends (readline.Interface as Loose) {};
Promised.prototype.question = promisedAnswer;
readline.promises = { Interface: Promised, Readline, createInterface: (...args: unknown[]): unknown => new Promised(...args) };

export default readline;
