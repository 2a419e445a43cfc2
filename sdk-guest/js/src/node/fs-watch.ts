// Watching files, by looking at them again on a timer. So a change is noticed only while a call runs.

import { builtin } from "../builtins";
import { validateType } from "../errors";
import { now } from "../host";
import { nextTick } from "../loop";
import { timers } from "../timers";
import { EventEmitter } from "./emitter";
import { on } from "./events";
import { absolute, encoded, failingAs, optionsOf, type Path, pathText } from "./fs-gate";
import { lstat, stat } from "./fs-paths";
import { noStatus, type Stats, statsOf } from "./fs-records";
import { readdir } from "./fs-trees";

const usualInterval = 250;
/** A watcher waits this many times as long as its last look took, so that a large folder cannot take over. */
const restFactor = 50;

const versionOf = (stats?: Stats): string => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}` : "");

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined; // it has gone, or may no longer be read
  }
}

class Watcher extends EventEmitter {
  #timer: ReturnType<typeof timers.setTimeout> | undefined;

  constructor(look: () => void, interval: number, persistent = true) {
    super();
    const wait = (delay: number, keeps: boolean): void => {
      const timer = (this.#timer = timers.setTimeout(() => {
        const began = now();
        look();
        if (this.#timer) wait(Math.max(interval, (now() - began) * restFactor), timer.hasRef());
      }, delay));
      if (!keeps) timer.unref();
    };
    wait(interval, persistent);
  }

  close(): void {
    if (this.#timer?.close()) nextTick(() => this.emit("close"));
    this.#timer = undefined;
  }

  ref(): this {
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#timer?.unref();
    return this;
  }
}

export function watch(path: Path, given?: unknown, listener = given): Watcher {
  const [options, root] = [optionsOf(given), absolute(pathText(path))!];
  const isFolder = failingAs("watch", pathText(path), undefined, () => stat(root)!).isDirectory();
  function versions(): Map<string, string> {
    const names: string[] = isFolder ? (orNothing(() => readdir(root, { recursive: options.recursive })) ?? []) : [builtin("path").basename(root)];
    return new Map(names.map((name) => [name, orNothing(() => (isFolder ? lstat(`${root}/${name}`) : stat(root)))] as const).map(([name, stats]) => [name, stats?.isDirectory() ? "folder" : versionOf(stats)]));
  }
  let known = versions();
  const watcher = new Watcher(() => {
    const before = known;
    known = versions();
    for (const name of new Set([...before.keys(), ...known.keys()])) {
      if (before.get(name) !== known.get(name)) watcher.emit("change", before.get(name) && known.get(name) ? "change" : "rename", encoded(name, options));
    }
  }, usualInterval, options.persistent);
  if (options.signal?.aborted) watcher.close();
  options.signal?.addEventListener("abort", () => watcher.close(), { once: true });
  return typeof listener === "function" ? watcher.on("change", listener as () => void) : watcher;
}

export async function* changes(path: Path, options: { signal?: AbortSignal }): AsyncGenerator<object> {
  const watcher = watch(path, options);
  try {
    for await (const [eventType, filename] of on(watcher, "change", { signal: options.signal })) yield { eventType, filename };
  } finally {
    watcher.close();
  }
}

const watched = new Map<string, Watcher>();

export function watchFile(path: Path, given?: Loose, listener = given): Watcher {
  const file: string = builtin("path").resolve(pathText(path));
  validateType(listener, "listener", "function");
  const options = optionsOf(given);
  const look = (): Stats => orNothing(() => stat(file, options)) ?? statsOf(noStatus, options);
  if (!watched.has(file)) {
    let known = look();
    const watcher = new Watcher(() => {
      const before = known;
      if (versionOf((known = look())) !== versionOf(before)) watcher.emit("change", known, before);
    }, options.interval ?? 5007, options.persistent);
    if (!known.mode) nextTick(() => watcher.emit("change", known, known));
    watched.set(file, watcher);
  }
  return watched.get(file)!.on("change", listener);
}

export function unwatchFile(path: Path, listener?: () => void): void {
  const file: string = builtin("path").resolve(pathText(path));
  const watcher = listener ? watched.get(file)?.off("change", listener) : watched.get(file)?.removeAllListeners("change");
  if (watcher?.listenerCount("change") === 0 && watched.delete(file)) watcher.close();
}
