// The operations on one path, in their synchronous form. fs.ts derives the others.

import { invalidType, invalidValue, outOfRange, validateInteger } from "../errors";
import { process } from "../process";
import { ask, codeOf, constants, encoded, failingAs, fsError, modeOf, optionsOf, type Path, pathText, syscall } from "./fs-gate";
import { type Stats, statsOf, type Status } from "./fs-records";

interface StatOptions {
  bigint?: boolean;
  throwIfNoEntry?: boolean;
}

function status(name: string, path: Path, options?: StatOptions): Stats | undefined {
  try {
    return statsOf(ask<Status>(name, { path }), options);
  } catch (error) {
    if (options?.throwIfNoEntry === false && (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR")) return undefined;
    throw error;
  }
}

export const stat = (path: Path, options?: StatOptions): Stats | undefined => status("stat", path, options);
export const lstat = (path: Path, options?: StatOptions): Stats | undefined => status("lstat", path, options);
export const unlink = (path: Path): void => void syscall("unlink", { path });
export const rename = (from: Path, to: Path): void => void syscall("rename", { path: pathText(from, "oldPath"), to: pathText(to, "newPath") });
export const link = (from: Path, to: Path): void => void syscall("link", { path: pathText(from, "existingPath"), to: pathText(to, "newPath") });
export const chmod = (path: Path, mode: unknown): void => void syscall("chmod", { path: pathText(path), mode: modeOf(mode) });

export function readlink(path: Path, given?: unknown): string | Buffer {
  const options = optionsOf(given);
  return encoded(syscall("readlink", { path }) as string, options);
}

export function realpath(path: Path, given?: unknown): string | Buffer {
  const options = optionsOf(given);
  return encoded(syscall("realpath", { path: path === "" ? "." : path }) as string, options);
}

export function symlink(target: Path, path: Path, type?: string | null): void {
  const [name, at] = [pathText(target, "target"), pathText(path)];
  if (typeof type === "string" && !["dir", "file", "junction"].includes(type)) throw invalidValue("type", type, "must be one of: 'dir', 'file', 'junction', null, undefined");
  failingAs("symlink", name, at, () => syscall("symlink", { name, path: at }));
}

/** Only the file's own mode is asked. Whether the grant lets a call write shows when it tries. */
export function access(path: Path, mode?: number | null): void {
  const text = pathText(path);
  if (mode !== undefined && mode !== null && typeof mode !== "number") throw invalidType("mode", "integer", mode);
  if (!((mode ?? 0) >= 0 && (mode ?? 0) < 8)) throw outOfRange("mode", ">= 0 && <= 7", mode);
  syscall("access", { path: text });
  if (mode! & constants.X_OK && !(stat(text)!.mode & 0o111)) throw fsError("EACCES", "access", text);
}

export function toUnixTimestamp(time: Loose, name = "time"): number {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (time instanceof Date) return time.getTime() / 1000;
  throw invalidType(name, "an instance of Date or an Time in seconds", time);
}

export function utimes(path: Path, accessed: unknown, modified: unknown): void {
  syscall("utime", { path: pathText(path), atime: toUnixTimestamp(accessed) * 1000, mtime: toUnixTimestamp(modified) * 1000 });
}

/** The gate cannot change a link itself. */
function notOnLink(name: string, path: Path): Path {
  if (failingAs(name, pathText(path), undefined, () => lstat(path)!).isSymbolicLink()) throw fsError("ENOSYS", name, pathText(path));
  return path;
}

export const lutimes = (path: Path, accessed: unknown, modified: unknown): void => utimes(notOnLink("lutime", path), accessed, modified);

/** Every file is the one user's, who may not give it away. */
export function keepOwner(name: string, path: string | undefined, uid: number, gid: number, find: () => unknown): void {
  const ids = [validateInteger(uid, "uid", -1, 2 ** 32 - 1), validateInteger(gid, "gid", -1, 2 ** 32 - 1)];
  failingAs(name, path, undefined, find);
  if (ids.some((id) => id !== -1 && id !== process.getuid())) throw fsError("EPERM", name, path);
}

export const chown = (path: Path, uid: number, gid: number): void => keepOwner("chown", pathText(path), uid, gid, () => stat(path));
export const lchown = (path: Path, uid: number, gid: number): void => keepOwner("lchown", pathText(path), uid, gid, () => lstat(path));

/** The size of the user's disk is not a plugin's to know. */
export function statfs(path: Path): never {
  throw fsError("ENOSYS", "statfs", pathText(path));
}
