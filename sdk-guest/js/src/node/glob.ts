// Glob patterns, for path.matchesGlob and fs.glob.

import picomatch from "picomatch/posix";
import { builtin } from "../builtins";
import { pathText } from "./fs-gate";
import type { Dirent } from "./fs-records";

interface Options {
  cwd?: string | URL;
  exclude?: string[] | ((entry: string | Dirent) => boolean);
  withFileTypes?: boolean;
}

export const matcher = (pattern: string | string[]): ((path: string) => boolean) => picomatch(pattern, { posix: true });

export function glob(patterns: string | string[], { cwd = ".", exclude = [], withFileTypes }: Options = {}): (string | Dirent)[] {
  const [{ readdirSync }, { join, resolve }] = [builtin("fs"), builtin("path")];
  const found = new Map<string, string | Dirent>();
  const excluded = Array.isArray(exclude) && exclude.length > 0 && matcher(exclude);

  function walk(folder: string, depth: number, matches: (path: string) => boolean): void {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(resolve(pathText(cwd), folder), { withFileTypes: true });
    } catch {
      // A folder that cannot be read has no matches.
    }
    for (const entry of entries) {
      const path = join(folder, entry.name);
      const result = withFileTypes ? entry : path;
      if (typeof exclude === "function" ? exclude(result) : excluded && excluded(path)) continue;
      if (matches(path) || (entry.isDirectory() && matches(`${path}/`))) found.set(path, result);
      if (entry.isDirectory() && depth > 1) walk(path, depth - 1, matches);
    }
  }

  for (const pattern of [patterns].flat()) {
    const { base, glob: rest } = picomatch.scan(pattern);
    walk(rest ? base : join(base, ".."), rest.includes("**") ? Infinity : rest.split("/").length, matcher(pattern));
  }
  return [...found.values()];
}
