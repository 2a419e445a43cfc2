// The objects that stand for an open file or folder.

import { Buffer, toBuffer } from "../buffer";
import { builtin } from "../builtins";
import { coded, invalidType, validateInteger, validateObject, validateType } from "../errors";
import { report } from "../loop";
import { EventEmitter } from "./emitter";
import * as files from "./fs-files";
import { failingAs, fsError, optionsOf, type Path, pathText, stopIfAborted } from "./fs-gate";
import type { Dirent } from "./fs-records";
import { readdir } from "./fs-trees";

/** The arguments of a read, in which the buffer may be left out or be among the options. */
export function readArguments(...args: Loose[]): [ArrayBufferView, ...Loose[]] {
  if (ArrayBuffer.isView(args[0]) || args.length > 1) return args as [ArrayBufferView];
  if (args[0] !== undefined && args[0] !== null) validateObject(args[0], "options");
  const { buffer = Buffer.alloc(16384) } = args[0] ?? {};
  return [buffer, args[0]];
}

/** In this style the data may also come in pieces. */
export async function writeAll(file: Path | number | FileHandle, data: Loose, given: unknown, append = false): Promise<void> {
  const [options, write] = [optionsOf(given), append ? files.appendFile : files.writeFile];
  const target = file instanceof FileHandle ? descriptorOf(file, "writeFile") : file;
  if (typeof data === "string" || ArrayBuffer.isView(data) || !(data?.[Symbol.iterator] ?? data?.[Symbol.asyncIterator])) return write(target, data, options);
  stopIfAborted(options.signal);
  const fd = typeof target === "number" ? target : files.open(target, options.flag ?? (append ? "a" : "w"), options.mode);
  try {
    for await (const piece of data) write(fd, ArrayBuffer.isView(piece) ? piece : toBuffer(piece, options.encoding), options);
  } finally {
    if (fd !== target) files.close(fd);
  }
}

export function descriptorOf(handle: FileHandle, operation: string): number {
  if (handle.fd < 0) throw Object.assign(fsError("EBADF", operation), { message: "file closed" });
  return handle.fd;
}

export class FileHandle extends EventEmitter {
  #fd: number;

  constructor(fd: number) {
    super();
    this.#fd = fd;
  }

  get fd(): number {
    return this.#fd;
  }

  async read(...given: unknown[]): Promise<{ bytesRead: number; buffer: ArrayBufferView }> {
    const args = readArguments(...given);
    return { __proto__: null, bytesRead: files.read(descriptorOf(this, "read"), ...args), buffer: args[0] } as Loose;
  }

  async write(buffer: unknown, ...span: []): Promise<object> {
    return { __proto__: null, bytesWritten: files.write(descriptorOf(this, "write"), buffer, ...span), buffer };
  }

  async readv(buffers: ArrayBufferView[], position?: number): Promise<object> {
    return { __proto__: null, bytesRead: files.readv(descriptorOf(this, "readv"), buffers, position), buffers };
  }

  async writev(buffers: ArrayBufferView[], position?: number): Promise<object> {
    return { __proto__: null, bytesWritten: files.writev(descriptorOf(this, "writev"), buffers, position), buffers };
  }

  writeFile(data: unknown, options?: unknown): Promise<void> {
    return writeAll(this, data, options);
  }

  appendFile(data: unknown, options?: unknown): Promise<void> {
    return writeAll(this, data, options);
  }

  createReadStream(options?: object): NodeJS.ReadableStream {
    return builtin("fs").createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options?: object): unknown {
    return builtin("fs").createWriteStream(undefined, { ...options, fd: this });
  }

  readLines(options?: object): unknown {
    return builtin("readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(): unknown {
    return builtin("stream").Readable.toWeb(this.createReadStream({ autoClose: false }));
  }

  async close(): Promise<void> {
    const fd = this.#fd;
    if (fd < 0) return;
    this.#fd = -1;
    files.close(fd);
    this.emit("close");
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

const onDescriptor = { chmod: "fchmod", chown: "fchown", datasync: "fdatasync", readFile: "readFile", stat: "fstat", sync: "fsync", truncate: "ftruncate", utimes: "futimes" };
for (const [method, name] of Object.entries(onDescriptor)) {
  async function value(this: FileHandle, ...args: unknown[]): Promise<unknown> {
    return Reflect.get(files, name)(descriptorOf(this, name), ...args);
  }
  Object.defineProperty(FileHandle.prototype, method, { value, writable: true, configurable: true });
}

/** Gives the outcome to a callback, or without one as a promise. */
function either<T>(operation: () => T, callback?: Loose): Promise<T> | undefined {
  if (callback === undefined) return Promise.try(operation);
  validateType(callback, "callback", "function");
  return void report(operation, callback);
}

export class Dir {
  #entries: Iterator<Dirent> | undefined;
  readonly #path: Path;

  constructor(path: Path, given?: unknown) {
    const { encoding, recursive, bufferSize = 32 } = optionsOf(given);
    if (path === undefined) throw invalidType("path", "of type string or an instance of Buffer or URL", path);
    validateInteger(bufferSize, "options.bufferSize", 1, 2 ** 32 - 1);
    this.#entries = failingAs("opendir", pathText(path), undefined, () => readdir(path, { encoding, recursive, withFileTypes: true })).values();
    this.#path = path;
  }

  get path(): Path {
    return this.#path;
  }

  readSync(): Dirent | null {
    if (!this.#entries) throw coded(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries.next().value ?? null;
  }

  closeSync(): void {
    this.readSync();
    this.#entries = undefined;
  }

  read(callback?: unknown): unknown {
    return either(() => this.readSync(), callback);
  }

  close(callback?: unknown): unknown {
    return either(() => this.closeSync(), callback);
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = this.readSync()); ) yield entry;
    } finally {
      this.#entries = undefined;
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = undefined;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#entries = undefined;
  }
}
