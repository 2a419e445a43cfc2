// The operations on folders and all that they hold, in their synchronous form. fs.ts derives the others.

import { builtin } from "../builtins";
import { invalidValue, systemErrors, validateInteger, validateObject, validateType } from "../errors";
import { bytes } from "../host";
import { copyFile } from "./fs-files";
import { ask, codeOf, encoded, failingAs, modeOf, optionsOf, type Path, pathText, syscall } from "./fs-gate";
import { chmod, lstat, readlink, stat, symlink, unlink, utimes } from "./fs-paths";
import { Dirent } from "./fs-records";

const paths = (): typeof import("node:path") => builtin("path");
const ifThere = { throwIfNoEntry: false };

/** One of the errors that Node's own code finds, in place of the system. */
function refusal(code: string, systemCode: string, syscallName: string, summary: string, path: string): Error {
  const info = { code: systemCode, path, syscall: syscallName, errno: -systemErrors[systemCode][0] };
  return Object.assign(new Error(`${summary}: ${syscallName} returned ${systemCode} ${path}`), info, { name: syscallName === "cp" ? "Error" : "SystemError", code, info });
}

function validateSwitches(options: Loose, names: string): void {
  validateObject(options, "options");
  for (const name of names.split(" ")) if (options[name] !== undefined) validateType(options[name], `options.${name}`, "boolean");
}

export function readdir(path: Path, given?: unknown): Loose[] {
  const options = optionsOf(given);
  validateType(options.recursive ?? false, "options.recursive", "boolean");
  const [found, folders, root]: [unknown[], string[], string] = [[], [""], pathText(path)];
  for (const below of folders) {
    const folder = below ? paths().join(root, below) : root;
    for (const { name, mode } of ask<{ name: string; mode: number }[]>("scandir", { path: folder })) {
      const entry = new Dirent(encoded(name, options) as string, mode, folder);
      const relative = below ? `${below}/${name}` : name;
      found.push(options.withFileTypes ? entry : encoded(relative, options));
      if (options.recursive && entry.isDirectory()) folders.push(relative);
    }
  }
  return found;
}

function makeFolder(path: string, mode: number): void {
  syscall("mkdir", { path });
  // The gate chooses a new folder's mode, but a server that asks for a private one must get it.
  if ((mode & 0o755) !== 0o755) chmod(path, stat(path)!.mode & mode);
}

function makeFolders(path: string, mode: number): string | undefined {
  try {
    return makeFolder(path, mode), path;
  } catch (error) {
    if (codeOf(error) === "EEXIST" && stat(path)!.isDirectory()) return undefined;
    if (codeOf(error) !== "ENOENT" || paths().dirname(path) === path || path === "") throw error;
    const first = makeFolders(paths().dirname(path), mode);
    if (!stat(path, ifThere)) makeFolder(path, mode);
    return first;
  }
}

/** With `recursive`, it returns the first folder that it made. */
export function mkdir(path: Path, options?: Loose): string | undefined {
  const { recursive = false, mode = 0o777 } = typeof options === "object" ? (options ?? {}) : { mode: options };
  const text = pathText(path);
  validateType(recursive, "options.recursive", "boolean");
  return failingAs("mkdir", text, undefined, () => (recursive ? makeFolders(text, modeOf(mode)) : void makeFolder(text, modeOf(mode))));
}

export function mkdtemp(prefix: Path, given?: unknown): string | Buffer {
  const [options, start] = [optionsOf(given), pathText(prefix, "prefix")];
  const path = start + bytes("random", { length: 24 }).toBase64().replace(/[+/]/g, "").slice(0, 6);
  failingAs("mkdtemp", `${start}XXXXXX`, undefined, () => makeFolder(path, 0o700));
  return encoded(path, options);
}

export function rmdir(path: Path, options: Loose = {}): void {
  const text = pathText(path);
  validateSwitches(options, "recursive");
  if (options.recursive && lstat(text)!.isDirectory()) rm(text, options);
  else syscall("rmdir", { path: text });
}

export function rm(path: Path, options: Loose = {}): void {
  const text = pathText(path);
  validateSwitches(options, "recursive force");
  const found = lstat(text, { throwIfNoEntry: !options.force });
  if (!found) return;
  if (!found.isDirectory()) return unlink(text);
  if (!options.recursive) throw refusal("ERR_FS_EISDIR", "EISDIR", "rm", "Path is a directory", text);
  for (const name of readdir(text)) rm(`${text}/${name}`, options);
  syscall("rmdir", { path: text });
}

/** Copies, and yields each answer of the filter, for the caller to wait for and send back. */
export function* copyTree(from: Path, to: Path, options: Loose = {}): Generator<unknown, void, unknown> {
  const [source, target] = [pathText(from, "src"), pathText(to, "dest")];
  validateSwitches(options, "dereference errorOnExist force preserveTimestamps recursive verbatimSymlinks");
  if (options.filter !== undefined) validateType(options.filter, "options.filter", "function");
  validateInteger(options.mode ?? 0, "mode", 0, 7);
  if (options.filter && !(yield options.filter(source, target))) return;
  const { dirname, join, resolve } = paths();
  const look = options.dereference ? stat : lstat;
  const [own, other] = [look(source)!, look(target, ifThere)];
  const refuse = (code: string, systemCode: string, summary: string): Error => refusal(code, systemCode, "cp", summary, target);
  if (`${resolve(target)}/`.startsWith(`${resolve(source)}/`)) throw refuse("ERR_FS_CP_EINVAL", "EINVAL", `Cannot copy ${source} to or into itself`);
  if (other && own.isDirectory() && !other.isDirectory()) throw refuse("ERR_FS_CP_DIR_TO_NON_DIR", "EISDIR", "Cannot overwrite non-directory with directory");
  if (other?.isDirectory() && !own.isDirectory()) throw refuse("ERR_FS_CP_NON_DIR_TO_DIR", "ENOTDIR", "Cannot overwrite directory with non-directory");
  if (own.isDirectory()) {
    if (!options.recursive) throw refusal("ERR_FS_EISDIR", "EISDIR", "cp", "Path is a directory", source);
    const names = readdir(source);
    makeFolders(target, own.mode | 0o700);
    for (const name of names) yield* copyTree(join(source, name), join(target, name), options);
    return;
  }
  if (other && options.force === false) {
    if (options.errorOnExist) throw refuse("ERR_FS_CP_EEXIST", "EEXIST", "Target already exists");
    return;
  }
  if (!other) makeFolders(dirname(target), 0o777);
  if (own.isSymbolicLink()) {
    const leadsTo = readlink(source) as string;
    if (other?.isSymbolicLink()) unlink(target);
    return symlink(options.verbatimSymlinks ? leadsTo : resolve(dirname(source), leadsTo), target);
  }
  copyFile(source, target, options.mode);
  if (options.preserveTimestamps) utimes(target, own.atime, own.mtime);
}

export function cp(from: Path, to: Path, options?: object): void {
  const steps = copyTree(from, to, options);
  for (let step = steps.next(); !step.done; step = steps.next(step.value)) {
    if (step.value instanceof Promise) throw invalidValue("options.filter", step.value, "must return a boolean");
  }
}
