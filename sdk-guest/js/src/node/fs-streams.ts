// Streams of files. Packages such as graceful-fs call their constructors without `new`, and replace their `open`.

import { Buffer } from "../buffer";
import { builtin } from "../builtins";
import { invalidType, outOfRange, validateInteger, validateType } from "../errors";
import { optionsOf, type Path, pathText, validateDescriptor } from "./fs-gate";
import { FileHandle } from "./fs-handles";
import { inherits } from "./util-functions";

type Done = (error?: unknown) => void;

const { Readable, Writable, finished } = builtin("stream");
/** The functions that a stream reaches its file with, and how it lets go of that. */
const through = Symbol("fs");
const release = Symbol("release");

/** Sets what both kinds of stream have, and returns the options of their base. */
function prepare(stream: Loose, path: Path, given: unknown, flags: string): Loose {
  const options: Loose = {};
  const source = optionsOf(given);
  for (const name in source) options[name] = source[name];
  const { fd, start, flush } = options;
  const fs = (stream[through] = options.fs ?? builtin("fs"));
  if (fd === undefined || fd === null) {
    Object.assign(stream, { fd: null, path: ArrayBuffer.isView(path) ? path : pathText(path), flags: options.flags ?? flags, mode: options.mode });
    validateType(fs.open, "options.fs.open", "function");
  } else if (fd instanceof FileHandle) {
    stream.fd = fd.fd;
    stream[release] = (done: Done): unknown => fd.close().then(() => done(), done);
    fd.on("close", () => stream.close());
  } else if (typeof fd === "number") stream.fd = validateDescriptor(fd);
  else throw invalidType("options.fd", "of type number or an instance of FileHandle", fd);
  if (options.autoClose !== false) validateType(fs.close, "options.fs.close", "function");
  validateType(flush ?? false, "options.flush", "boolean");
  Object.assign(stream, { start, flush, pos: start === undefined ? start : validateInteger(start, "start", 0) });
  return { ...options, autoDestroy: options.autoClose ?? true };
}

const shared = {
  _construct(this: Loose, done: Done): void {
    if (typeof this.fd === "number") return done();
    if (this.open === shared.open) {
      return this[through].open(this.path, this.flags, this.mode, (error: unknown, fd: number) => {
        if (error) return done(error);
        this.fd = fd;
        done();
        this.emit("open", fd);
        this.emit("ready");
      });
    }
    // Another `open` tells how it went only by an event.
    const { emit } = this;
    this.emit = (name: string, ...args: unknown[]): unknown => {
      if (name !== "open" && name !== "error") return emit.call(this, name, ...args);
      this.emit = emit;
      done(name === "error" ? args[0] : undefined);
      return name === "open" && emit.call(this, name, ...args);
    };
    const { destroy } = this;
    this.destroy = (...args: unknown[]): unknown => (args[0] && this.emit !== emit && this.emit("error", args[0]), destroy.apply(this, args));
    this.open();
  },

  _destroy(this: Loose, cause: unknown, done: Done): void {
    const { fd } = this;
    if (fd === null) return done(cause);
    const close = (failure?: unknown): void => {
      const closed = (error?: unknown): void => done(error ?? failure ?? cause);
      if (this[release]) this[release](closed);
      else this[through].close(fd, closed);
      this.fd = null;
    };
    if (this.flush) this[through].fsync(fd, close);
    else close();
  },

  open(): void {},
};

export function ReadStream(this: Loose, path: Path, given?: unknown): unknown {
  if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, given]);
  const options = prepare(this, path, given, "r");
  const { start, end = Infinity } = options;
  if (end !== Infinity) validateInteger(end, "end", 0);
  if (start > end) throw outOfRange("start", `<= "end" (here: ${end})`, start);
  validateType(Reflect.get(this, through).read, "options.fs.read", "function");
  return Readable.call(Object.assign(this, { end, bytesRead: 0 }), { ...options, highWaterMark: options.highWaterMark ?? 65536 });
}
inherits(ReadStream, Readable);

Object.assign(ReadStream.prototype, shared, {
  _read(this: Loose, size: number): void {
    const length = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    this[through].read(this.fd, Buffer.allocUnsafe(length), 0, length, this.pos, (error: unknown, count: number, piece: Buffer) => {
      if (this.destroyed) return;
      if (error) return fail(this, error);
      if (this.pos !== undefined) this.pos += count;
      this.bytesRead += count;
      this.push(count === 0 ? null : count < length ? Buffer.from(piece.subarray(0, count)) : piece);
    });
  },
  close(this: Loose, done?: Done): void {
    if (typeof done === "function") finished(this, done);
    this.destroy();
  },
});

function fail(stream: Loose, error: unknown): void {
  if (stream.autoClose) stream.destroy(error);
  else stream.emit("error", (stream._readableState.errored = error));
}

export function WriteStream(this: Loose, path: Path, given?: unknown): unknown {
  if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, given]);
  const options = prepare(this, path, given, "w");
  const { write, writev } = Reflect.get(this, through);
  if (write || !writev) validateType(write, "options.fs.write", "function");
  if (writev) validateType(writev, "options.fs.writev", "function");
  Object.assign(this, { bytesWritten: 0 }, !write && { _write: null }, !writev && { _writev: null });
  return Writable.call(this, { ...options, decodeStrings: true, defaultEncoding: options.encoding });
}
inherits(WriteStream, Writable);

/** Counts what a write is about to add, and returns its position and its callback. */
function advance(stream: Loose, length: number, done: Done): [number | undefined, (error: unknown, count: number) => void] {
  const at = stream.pos;
  if (at !== undefined) stream.pos += length;
  return [at, (error, count) => ((stream.bytesWritten += error ? 0 : count), done(error))];
}

Object.assign(WriteStream.prototype, shared, {
  destroySoon: Writable.prototype.end,
  _write(this: Loose, piece: Buffer, _: unknown, done: Done): void {
    this[through].write(this.fd, piece, 0, piece.length, ...advance(this, piece.length, done));
  },
  _writev(this: Loose, writes: { chunk: Buffer }[], done: Done): void {
    const pieces = writes.map(({ chunk }) => chunk);
    this[through].writev(this.fd, pieces, ...advance(this, pieces.reduce((sum, piece) => sum + piece.length, 0), done));
  },
  close(this: Loose, done?: Done): void {
    if (done && this.closed) return process.nextTick(done);
    if (done) this.on("close", done);
    if (!this.autoClose) this.on("finish", this.destroy);
    this.end();
  },
});

for (const [{ prototype }, state] of [[ReadStream, "_readableState"], [WriteStream, "_writableState"]] as const) {
  Object.defineProperties(prototype, {
    pending: { configurable: true, get(): boolean { return Reflect.get(this, "fd") === null; } },
    autoClose: {
      get(): boolean { return Reflect.get(this, state).autoDestroy; },
      set(value: boolean) { Reflect.get(this, state).autoDestroy = value; },
    },
  });
}
