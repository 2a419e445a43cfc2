// fs in its three styles. Every operation is done at once; the styles differ in how they report it.

import { AbortError, validateType } from "../errors";
import { defineLazily } from "../lazy";
import { complete, nextTick } from "../loop";
import * as files from "./fs-files";
import { constants, optionsOf, type Path } from "./fs-gate";
import { descriptorOf, Dir, FileHandle, readArguments, writeAll } from "./fs-handles";
import * as paths from "./fs-paths";
import { Dirent, Stats } from "./fs-records";
import * as trees from "./fs-trees";
import { unavailable } from "./unavailable";
import { promisify, resultNames } from "./util-functions";

type Operation = (...args: Loose[]) => Loose;

const streams = (): typeof import("./fs-streams") => require("./fs-streams");
const watching = (): typeof import("./fs-watch") => require("./fs-watch");
const { toUnixTimestamp, keepOwner: _, ...onPaths } = paths;
const { copyTree, ...onTrees } = trees;

const operations: Record<string, Operation> = {
  ...files,
  ...onPaths,
  ...onTrees,
  glob: (...args) => require("./glob").glob(...args),
  opendir: (path, options) => new Dir(path, options),
};

/** What the callbacks of these get beside the count, and what util.promisify calls the two. */
const counted: Record<string, string[]> = {
  read: ["bytesRead", "buffer"], readv: ["bytesRead", "buffers"], write: ["bytesWritten", "buffer"], writev: ["bytesWritten", "buffers"],
};

function withCallback(name: string, operation: Operation): Operation {
  function later(...args: Loose[]): void {
    while (args.length > 0 && args.at(-1) === undefined) args.pop();
    if (name === "close" && args.length < 2) args.push(throwIfFailed);
    const done = typeof args.at(-1) === "function" ? args.pop() : validateType(args.at(-1), "cb", "function");
    if (name === "read") args = [args[0], ...readArguments(...args.slice(1))];
    try {
      const result = operation(...args);
      if (counted[name]) complete(done, null, result, args[1]);
      else if (result === undefined) complete(done, null);
      else complete(done, null, result);
    } catch (error) {
      // A wrong argument is thrown in this style too.
      if (!(error as NodeJS.ErrnoException).syscall && !(error instanceof AbortError)) throw error;
      complete(done, error);
    }
  }
  return Object.defineProperties(later, { name: { value: name }, [resultNames]: { value: counted[name] } });
}

function throwIfFailed(error: unknown): void {
  if (error) throw error;
}

function existsSync(path: Path): boolean {
  try {
    paths.access(path);
    return true;
  } catch {
    return false;
  }
}

function exists(path: Path, done: Operation): void {
  validateType(done, "cb", "function");
  complete(done, existsSync(path));
}
Object.defineProperty(exists, promisify.custom, { value: async (path: Path) => existsSync(path) });

const promises: Record<string, Loose> = { constants };
const fs: Record<string, Loose> = {
  F_OK: constants.F_OK, R_OK: constants.R_OK, W_OK: constants.W_OK, X_OK: constants.X_OK,
  constants,
  promises,
  Dir,
  Dirent,
  Stats,
  exists,
  existsSync,
  _toUnixTimestamp: toUnixTimestamp,
  // Only macOS has these.
  lchmod: undefined,
  lchmodSync: undefined,
  createReadStream: (path: Path, options?: unknown): unknown => new fs.ReadStream(path, options),
  createWriteStream: (path: Path, options?: unknown): unknown => new fs.WriteStream(path, options),
  openAsBlob: async (path: Path, options?: { type?: string }): Promise<Blob> => new Blob([files.readFile(path) as Buffer], options),
  watch: (...args: [Path]): unknown => watching().watch(...args),
  watchFile: (...args: [Path]): unknown => watching().watchFile(...args),
  unwatchFile: (...args: [Path]): unknown => watching().unwatchFile(...args),
};

for (const [name, operation] of Object.entries(operations)) {
  fs[`${name}Sync`] = operation;
  fs[name] = withCallback(name, operation);
  const takesDescriptor = name.startsWith("f") || name === "close" || counted[name];
  if (!takesDescriptor) promises[name] = async (...args: unknown[]): Promise<unknown> => operation(...args);
}

Object.assign(promises, {
  open: async (...args: [Path]): Promise<FileHandle> => new FileHandle(files.open(...args)),
  readFile: async (file: Path | FileHandle, options?: unknown) => files.readFile(file instanceof FileHandle ? descriptorOf(file, "read") : file, options),
  writeFile: (file: Path, data: unknown, options?: unknown) => writeAll(file, data, options),
  appendFile: (file: Path, data: unknown, options?: unknown) => writeAll(file, data, options, true),
  lchmod: async () => unavailable("fs.lchmod", "only macOS has it")(),
  watch: (path: Path, options?: unknown) => watching().changes(path, optionsOf(options)),
  async *glob(...args: unknown[]): AsyncGenerator<unknown> {
    yield* operations.glob(...args);
  },
  async cp(...args: [Path, Path]): Promise<void> {
    const steps = copyTree(...args);
    for (let step = steps.next(); !step.done; ) step = steps.next(await step.value);
  },
});

fs.cp = (from: Path, to: Path, options: Loose, done = options): void => {
  validateType(done, "cb", "function");
  promises.cp(from, to, options === done ? undefined : options).then(() => nextTick(done, null), (error: unknown) => nextTick(done, error));
};
for (const realpath of [fs.realpath, fs.realpathSync]) realpath.native = realpath.bind(undefined);
for (const prefix of ["", "File"]) defineLazily(fs, { [`${prefix}ReadStream`]: () => streams().ReadStream, [`${prefix}WriteStream`]: () => streams().WriteStream }, true);

export default fs;
