// The host's operations that find and compile code (internal/driver/quickjs/loader.go).

import { call, query, toError, type Failure } from "../host";

export type Format = "builtin" | "module" | "script" | "json" | "addon";

/** What a specifier means. */
export interface Target {
  format: Format;
  /** A file's real path, or "node:" and a name. */
  path: string;
  url: string;
}

/** Why a specifier means nothing. `url` is the place that it names, if it names one. */
export interface Miss extends Failure {
  url: string;
}

export type Wrapper = (this: unknown, exports: unknown, require: unknown, module: unknown, filename: string, dirname: string) => unknown;

export const appPath = "/.mcprun/app";

export const lookUp = (name: string, from: string, mode: "require" | "import"): Target | Miss => query("resolve", { name, path: from, mode });

/** Is lookUp for require, which a large server calls thousands of times as it starts. */
export function findRequired(name: string, from: string): Omit<Target, "url"> | Failure {
  const parts = (call("require", undefined, `${from}\0${name}`) as string).split("\0");
  return parts[0] ? { format: parts[0] as Format, path: parts[1] } : { code: parts[1], message: parts[2] };
}

export function resolve(name: string, from: string, mode: "require" | "import"): Target {
  const found = lookUp(name, from, mode);
  if ("code" in found) throw toError(found);
  return found;
}

/** Compiles a CommonJS file, or the source given for it. The result is undefined if that is an ES module. */
export const compileCommonJS = (path: string, source?: string): Wrapper | undefined => call("commonjs", { path }, source) as Wrapper | undefined;

/** Evaluates a script in the global scope, under a name for stack traces, and returns its value. */
export const compileScript = (source: string, filename: string): unknown => call("script", { path: filename }, source);

let made = 0;

/** Parses an ES module and all that it imports. With `run`, it evaluates them as far as they go without waiting. */
export const loadModule = (source: string, run: boolean): unknown => call("module", { name: `mcprun:load-${++made}`, run }, source);
