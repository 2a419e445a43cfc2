// The operations on a file's contents, in their synchronous form. fs.ts derives the others.

import { adopt, Buffer, toBuffer } from "../buffer";
import { invalidType, invalidValue, outOfRange, validateInteger, validateObject, validateType } from "../errors";
import { call, view } from "../host";
import { absolute, ask, constants, failingAs, fsError, modeOf, openFlags, optionsOf, type Path, pathText, stopIfAborted, syscall, validateDescriptor } from "./fs-gate";
import { chmod, keepOwner, stat, toUnixTimestamp, utimes } from "./fs-paths";
import { noStatus, type Stats, statsOf, type Status } from "./fs-records";

/** How much of a file one step reads. */
const pieceSize = 1 << 20;
const binary = "an instance of Buffer, TypedArray, or DataView";

/** The descriptors that the gate has no part in. None has anything to read. */
const nowhere = 2 ** 30 - 1;
const devices = new Map([["/dev/null", nowhere], ["/dev/stdout", 1], ["/dev/stderr", 2]]);
const isDevice = (fd: number): boolean => fd === 0 || fd === 1 || fd === 2 || fd === nowhere;

/** Where each open file was, for what the gate does only by path. */
const places = new Map<number, string>();

export function open(path: Path, flags?: unknown, mode?: unknown): number {
  const params = { path: pathText(path), flags: openFlags(flags ?? "r"), mode: mode === undefined || mode === null ? undefined : modeOf(mode) };
  if (devices.has(params.path)) return devices.get(params.path)!;
  const fd = ask<number>("open", params);
  places.set(fd, absolute(params.path)!);
  return fd;
}

function onFile(name: string, fd: number, more?: object): void {
  if (!isDevice(fd)) syscall(name, { fd, ...more });
}

function byPlace(name: string, fd: number, change: (path: string) => void): void {
  if (!places.has(validateDescriptor(fd))) throw fsError("EBADF", name);
  failingAs(name, undefined, undefined, () => change(places.get(fd)!));
}

export const close = (fd: number): void => (places.delete(fd), onFile("close", fd));
export const fsync = (fd: number): void => onFile("fsync", fd);
export const fdatasync = (fd: number): void => failingAs("fdatasync", undefined, undefined, () => fsync(fd));
export const ftruncate = (fd: number, length = 0): void => onFile("ftruncate", fd, { length: Math.max(validateInteger(length, "len"), 0) });
export const fchown = (fd: number, uid: number, gid: number): void => (validateDescriptor(fd), keepOwner("fchown", undefined, uid, gid, () => fstat(fd)));

export function fstat(fd: number, options?: object): Stats {
  return statsOf(isDevice(fd) ? { ...noStatus, mode: fd === nowhere ? constants.S_IFCHR : constants.S_IFIFO } : ask<Status>("fstat", { fd }), options);
}

export function fchmod(fd: number, given: unknown): void {
  const mode = (validateDescriptor(fd), modeOf(given));
  byPlace("fchmod", fd, (path) => chmod(path, mode));
}

export function futimes(fd: number, accessed: unknown, modified: unknown): void {
  const times = [toUnixTimestamp(accessed, "atime"), toUnixTimestamp(modified, "mtime")] as const;
  byPlace("futime", fd, (path) => utimes(path, ...times));
}

/** The bytes that an offset and a length, or an object of them, choose, and the position in the file. */
function span(data: ArrayBufferView, offset?: Loose, length?: Loose, position?: Loose): [Uint8Array, Loose] {
  if (typeof offset === "object" && offset !== null) {
    validateObject(offset, "options");
    ({ offset, length, position } = offset);
  }
  const start = validateInteger(offset ?? 0, "offset", 0);
  if (start > data.byteLength) throw outOfRange("offset", `<= ${data.byteLength}`, start);
  const room = data.byteLength - start;
  if (typeof length !== "number") length = room;
  if (length < 0 || length > room) throw outOfRange("length", length < 0 ? ">= 0" : `<= ${room}`, length);
  return [view(data).subarray(start, start + length), position];
}

export function read(fd: number, into: ArrayBufferView, offset?: unknown, length?: number, at?: unknown): number {
  validateDescriptor(fd);
  if (!ArrayBuffer.isView(into)) throw invalidType("buffer", binary, into);
  if (into.byteLength === 0 && length) throw invalidValue("buffer", into, "is empty and cannot be written");
  const [target, given] = span(into, offset, length, at);
  if (typeof (given ?? -1) !== "number" && typeof given !== "bigint") throw invalidType("position", "of type bigint or integer", given);
  const position = validateInteger(Number(given ?? -1), "position", -1);
  if (fd === 0) throw fsError("EAGAIN", "read");
  if (isDevice(fd) || target.length === 0) return 0;
  const data = syscall("read", { fd, length: target.length, position }) as Uint8Array;
  target.set(data);
  return data.length;
}

export function write(fd: number, data: unknown, offset?: unknown, length?: Loose, at?: unknown): number {
  validateDescriptor(fd);
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw invalidType("buffer", `of type string or ${binary}`, data);
  const [source, position] = typeof data === "string" ? [toBuffer(data, length), offset] : span(data, offset, length, at);
  if (fd === 1 || fd === 2) call(fd === 1 ? "stdout" : "stderr", undefined, source);
  else if (fd !== nowhere) syscall("write", { fd, position: Number.isSafeInteger(position) ? position : -1 }, source);
  return source.length;
}

function gather(step: typeof read, fd: number, pieces: ArrayBufferView[], position?: unknown): number {
  validateDescriptor(fd);
  if (!Array.isArray(pieces) || !pieces.every(ArrayBuffer.isView)) throw invalidType("buffers", "an ArrayBufferView[]", pieces);
  return pieces.reduce((done, piece) => done + step(fd, piece, 0, piece.byteLength, typeof position === "number" && position >= 0 ? position + done : null), 0);
}

export const readv = (fd: number, pieces: ArrayBufferView[], position?: unknown): number => gather(read, fd, pieces, position);
export const writev = (fd: number, pieces: ArrayBufferView[], position?: unknown): number => gather(write, fd, pieces, position);

/** Runs use on a descriptor, which is opened for it and closed after it if a path is given. */
function opened<T>(file: Path | number, flags: unknown, use: (fd: number) => T, mode?: unknown): T {
  if (typeof file === "number") return use(file);
  const fd = open(file, flags, mode);
  try {
    return use(fd);
  } finally {
    close(fd);
  }
}

export function readFile(file: Path | number, given?: unknown): Buffer | string {
  const { encoding, flag = "r", signal } = optionsOf(given);
  stopIfAborted(signal);
  if (typeof file !== "number" && flag === "r" && (encoding === "utf8" || encoding === "utf-8") && !devices.has(file as string)) {
    const text = syscall("readSmall", { path: file });
    if (text !== undefined) return text as string;
  }
  const data = opened(file, flag, (fd) => {
    if (isDevice(fd)) return Buffer.alloc(read(fd, Buffer.alloc(1)));
    const pieces: Uint8Array[] = [];
    do pieces.push(syscall("read", { fd, length: pieceSize, position: -1 }) as Uint8Array);
    while (pieces.at(-1)!.length === pieceSize);
    return pieces.length === 1 ? adopt(pieces[0]) : Buffer.concat(pieces);
  });
  return encoding && encoding !== "buffer" ? data.toString(encoding) : data;
}

function store(file: Path | number, data: unknown, given: unknown, usualFlag: string): void {
  const { encoding, flag, mode, flush, signal } = optionsOf(given);
  validateType(flush ?? false, "options.flush", "boolean");
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw invalidType("data", `of type string or ${binary}`, data);
  stopIfAborted(signal);
  const contents = toBuffer(data, encoding);
  opened(file, flag || usualFlag, (fd) => (write(fd, contents), flush && fsync(fd)), mode);
}

export const writeFile = (file: Path | number, data: unknown, given?: unknown): void => store(file, data, given, "w");
export const appendFile = (file: Path | number, data: unknown, given?: unknown): void => store(file, data, given, "a");
export const truncate = (file: Path | number, length = 0): void => (validateInteger(length, "len"), opened(file, "r+", (fd) => ftruncate(fd, length)));

export function copyFile(from: Path, to: Path, mode?: number | null): void {
  const [source, target] = [pathText(from, "src"), pathText(to, "dest")];
  const exclusive = validateInteger(mode ?? 0, "mode", 0, 7) & constants.COPYFILE_EXCL;
  failingAs("copyfile", source, target, () =>
    opened(source, "r", (reader) => {
      const [own, other] = [fstat(reader), stat(target, { throwIfNoEntry: false })];
      if (own.isDirectory()) throw fsError("EISDIR", "read");
      // Opening it to write would empty it. Not every system numbers its files.
      if (!exclusive && other && syscall("realpath", { path: source }) === syscall("realpath", { path: target })) return;
      if (!exclusive && own.ino && other?.ino === own.ino && other.dev === own.dev && own.nlink > 1) return;
      const piece = new Uint8Array(Math.min(own.size + 1, pieceSize));
      const copy = (writer: number): void => {
        for (let length; (length = read(reader, piece)) > 0; ) write(writer, piece, 0, length);
      };
      opened(target, exclusive ? "wx" : "w", copy, own.mode | constants.S_IWUSR);
    }),
  );
}
