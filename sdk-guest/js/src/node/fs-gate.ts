// The file operations of the host, with Node's paths, flags, options and errors.

import { toBuffer } from "../buffer";
import { findCodec } from "../encodings";
import { AbortError, invalidType, invalidValue, systemErrors, validateInteger, validateSignal } from "../errors";
import { call } from "../host";
import { process } from "../process";

export type Path = string | URL | Uint8Array;

export const constants = Object.assign(Object.create(null) as object, {
  F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4,
  O_RDONLY: 0, O_WRONLY: 1, O_RDWR: 2, O_CREAT: 0o100, O_EXCL: 0o200, O_NOCTTY: 0o400, O_TRUNC: 0o1000, O_APPEND: 0o2000, O_NONBLOCK: 0o4000,
  O_DSYNC: 0o10000, O_DIRECT: 0o40000, O_DIRECTORY: 0o200000, O_NOFOLLOW: 0o400000, O_NOATIME: 0o1000000, O_SYNC: 0o4010000,
  S_IFMT: 0o170000, S_IFIFO: 0o10000, S_IFCHR: 0o20000, S_IFDIR: 0o40000, S_IFBLK: 0o60000, S_IFREG: 0o100000, S_IFLNK: 0o120000, S_IFSOCK: 0o140000,
  S_IRWXU: 0o700, S_IRUSR: 0o400, S_IWUSR: 0o200, S_IXUSR: 0o100, S_IRWXG: 0o70, S_IRGRP: 0o40, S_IWGRP: 0o20, S_IXGRP: 0o10,
  S_IRWXO: 7, S_IROTH: 4, S_IWOTH: 2, S_IXOTH: 1,
  COPYFILE_EXCL: 1, COPYFILE_FICLONE: 2, COPYFILE_FICLONE_FORCE: 4, UV_FS_COPYFILE_EXCL: 1, UV_FS_COPYFILE_FICLONE: 2, UV_FS_COPYFILE_FICLONE_FORCE: 4,
  UV_FS_SYMLINK_DIR: 1, UV_FS_SYMLINK_JUNCTION: 2, UV_FS_O_FILEMAP: 0,
  UV_DIRENT_UNKNOWN: 0, UV_DIRENT_FILE: 1, UV_DIRENT_DIR: 2, UV_DIRENT_LINK: 3, UV_DIRENT_FIFO: 4, UV_DIRENT_SOCKET: 5, UV_DIRENT_CHAR: 6, UV_DIRENT_BLOCK: 7,
});

export function pathText(path: Loose, name = "path"): string {
  let text = path;
  if (typeof path !== "string") {
    if (ArrayBuffer.isView(path)) text = toBuffer(path).toString();
    else if (path?.href && path.protocol) text = require("./url").fileURLToPath(path);
    else throw invalidType(name, "of type string or an instance of Buffer or URL", path);
  }
  if (text.includes("\0")) throw invalidValue(name, text, "must be a string, Uint8Array, or URL without null bytes");
  return text;
}

export const absolute = (path?: string): string | undefined => (!path || path.startsWith("/") ? path : `${process.cwd()}/${path}`);

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export function fsError(code: string, syscall: string, path?: string, dest?: string, cause = code): Error {
  const [errno, text] = systemErrors[code] ?? [-5, cause];
  const where = (path === undefined ? "" : ` '${path}'`) + (dest === undefined ? "" : ` -> '${dest}'`);
  return Object.assign(new Error(`${code}: ${text}, ${syscall}${where}`), { errno, code, syscall }, path !== undefined && { path }, dest !== undefined && { dest });
}

/** Runs steps, and reports their failure as that of one operation of Node's. */
export function failingAs<T>(name: string, path: string | undefined, dest: string | undefined, steps: () => T): T {
  try {
    return steps();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? fsError(codeOf(error)!, name, path, dest, (error as Error).message) : error;
  }
}

interface Params {
  path?: Path;
  to?: Path;
  [other: string]: unknown;
}

/** Runs the file operation that Node's errors call `syscall`. */
export function syscall(name: string, params: Params, data?: string | Uint8Array): string | Uint8Array | undefined {
  const path = "path" in params ? pathText(params.path) : undefined;
  const to = "to" in params ? pathText(params.to) : undefined;
  if ("fd" in params) validateDescriptor(params.fd);
  try {
    return call(name, { ...params, path: absolute(path), to: absolute(to) }, data);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code ? fsError(code, name === "readSmall" ? "open" : name, path, to, message) : error;
  }
}

export const ask = <T>(name: string, params: Params, data?: string | Uint8Array): T => JSON.parse(syscall(name, params, data) as string) as T;

export const validateDescriptor = (fd: unknown): number => validateInteger(fd, "fd", 0, 2 ** 31 - 1);

export function openFlags(flags: unknown): number {
  if (typeof flags === "number") return validateInteger(flags, "flags", -(2 ** 31), 2 ** 31 - 1);
  if (typeof flags !== "string" || !/^(s?r|rs|x?[wa]|[wa]x|as|sa)\+?$/.test(flags)) throw invalidValue("flags", flags);
  const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND, O_EXCL } = constants;
  const access = flags.includes("+") ? O_RDWR : flags.includes("r") ? O_RDONLY : O_WRONLY;
  const start = flags.includes("w") ? O_CREAT | O_TRUNC : flags.includes("a") ? O_CREAT | O_APPEND : 0;
  return access | start | (flags.includes("x") ? O_EXCL : 0);
}

export function modeOf(mode: unknown): number {
  if (typeof mode === "string" && !/^[0-7]+$/.test(mode)) throw invalidValue("mode", mode, "must be a 32-bit unsigned integer or an octal string");
  return validateInteger(typeof mode === "string" ? parseInt(mode, 8) : mode, "mode", 0, 2 ** 32 - 1) & 0o7777;
}

/** Reads the argument that is an encoding or an object. */
export function optionsOf(given: unknown): Loose {
  if (given === undefined || given === null || typeof given === "function") return {};
  if (typeof given !== "string" && typeof given !== "object") throw invalidType("options", "one of type string or object", given);
  const options: Loose = typeof given === "string" ? { encoding: given } : given;
  if (options.encoding && options.encoding !== "buffer" && !findCodec(options.encoding)) throw invalidValue("encoding", options.encoding, "is invalid encoding");
  validateSignal(options.signal);
  return options;
}

export function stopIfAborted(signal?: AbortSignal): void {
  if (signal?.aborted) throw new AbortError(signal);
}

/** Gives a name in the encoding that the options ask for. */
export function encoded(name: string, { encoding }: { encoding?: string }): string | Buffer {
  if (!encoding || encoding === "utf8") return name;
  return encoding === "buffer" ? toBuffer(name) : toBuffer(name).toString(encoding as BufferEncoding);
}
