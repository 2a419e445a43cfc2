// Parses a server's files ahead of time, starts it, and gives the host what its imports call.

import { query, toError, type Failure } from "../host";
import { process } from "../process";
import { Module, mainModule, parsed, requireAddon, requireBuiltin } from "./commonjs";
import { appPath, compileCommonJS, loadModule, resolve } from "./engine";
import { deliver, describeModule, evaluated, fileURL, pick } from "./esm";
import { otherRuntime } from "./runtimes";

/** The module's head (internal/driver/quickjs/jspack/head.go). */
interface Head {
  entry: string;
  command?: string;
  scripts?: string[];
  modules?: string[];
}

let entry = "";

const importOf = (file: string): string => `import ${JSON.stringify(fileURL(file))};`;

function importError(text: string): Error {
  const failure = JSON.parse(text) as Failure;
  return failure.code === "SyntaxError" ? new SyntaxError(failure.message) : toError(failure);
}

export const loading = {
  deliver,
  evaluated,
  importError,
  otherRuntime,
  pick,
  requireAddon,
  describe: (meta: object, url: string, file: string): void => describeModule(meta, url, file, url === resolve(entry, entry, "require").url),
  builtinExports: (name: string): string => JSON.stringify(Object.keys(requireBuiltin(name) as object)),
  imported: (path: string): unknown => (path.startsWith("/") ? Module._load(path, undefined) : requireBuiltin(path)),
  fail(failure: string): never {
    throw importError(failure);
  },
};

/** Runs before the first image is taken, so that no start pays for parsing these files again. */
export function parseAhead(): void {
  const head = query<Head>("head");
  entry = `${appPath}/${head.entry}`;
  process.entry = head.command ? `${appPath}/${head.command}` : entry;
  const attempt = (parse: (file: string) => unknown) => (name: string) => {
    try {
      parse(`${appPath}/${name}`);
    } catch {
      // It fails again if the server does load it.
    }
  };
  head.modules?.forEach(attempt((file) => loadModule(importOf(file), false)));
  head.scripts?.forEach(attempt((file) => parsed.set(file, compileCommonJS(file))));
}

/** Runs the main file. An ES module's promise says whether it ran to its end. */
export function runMain(): Promise<unknown> | undefined {
  if (!parsed.has(entry) && resolve(entry, entry, "require").format === "script") parsed.set(entry, compileCommonJS(entry));
  if (!parsed.get(entry)) return (async () => loadModule(importOf(entry), true))();
  Object.defineProperty(process, "mainModule", { get: mainModule, configurable: true });
  Module._load(entry, null, true);
  return undefined;
}
