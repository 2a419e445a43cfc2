// What fs tells of a file, and of a folder's entries.

import { process } from "../process";
import { constants } from "./fs-gate";

export interface Status {
  dev: number;
  ino: number;
  mode: number;
  nlink: number;
  size: number;
  atimeMs: number;
  mtimeMs: number;
  ctimeMs: number;
}

const kinds = { File: "REG", Directory: "DIR", SymbolicLink: "LNK", BlockDevice: "BLK", CharacterDevice: "CHR", FIFO: "IFO", Socket: "SOCK" };
const type = Symbol("type");

function addQuestions(prototype: object, modeIn: (record: Loose) => number): void {
  for (const [name, kind] of Object.entries(kinds)) {
    const wanted = Reflect.get(constants, `S_IF${kind}`);
    function value(this: unknown): boolean {
      return (modeIn(this) & constants.S_IFMT) === wanted;
    }
    Object.defineProperty(prototype, `is${name}`, { value, writable: true, configurable: true });
  }
}

export class Dirent {
  declare isDirectory: () => boolean;
  declare path: string;
  declare [type]: number;

  constructor(
    public name: string,
    mode: number,
    readonly parentPath: string,
  ) {
    this.path = parentPath;
    this[type] = mode;
  }
}
addQuestions(Dirent.prototype, (entry) => entry[type]);

export type Stats = import("node:fs").Stats;

export function Stats(): void {}
addQuestions(Stats.prototype, (stats) => Number(stats.mode));

export function statsOf({ dev, mode, nlink, ino, size, atimeMs, mtimeMs, ctimeMs }: Status, options?: { bigint?: boolean }): Stats {
  const [uid, gid, blocks] = [process.getuid(), process.getgid(), Math.ceil(size / 512)];
  // The gate knows no time of birth. Node too falls back on the time of the last change.
  const stats: Loose = { __proto__: Stats.prototype, dev, mode, nlink, uid, gid, rdev: 0, blksize: 4096, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs: ctimeMs };
  const times = ["atime", "mtime", "ctime", "birthtime"];
  if (options?.bigint) {
    for (const time of times) stats[`${time}Ns`] = BigInt(Math.floor(stats[`${time}Ms`] * 1e3)) * 1000n;
    for (const [name, value] of Object.entries(stats)) if (typeof value === "number") stats[name] = BigInt(Math.floor(value));
  }
  for (const time of times) stats[time] = new Date(Math.round(Number(stats[`${time}Ms`])));
  return stats;
}

export const noStatus: Status = { dev: 0, ino: 0, mode: 0, nlink: 0, size: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0 };
