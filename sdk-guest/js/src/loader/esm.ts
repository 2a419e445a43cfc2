// What ES modules need of the platform. The engine links and runs them (internal/driver/quickjs/imports.go).

import { toError, type Failure } from "../host";
import { loadModule, lookUp } from "./engine";

const coded = (code: string, message: string): Error => toError({ code, message });

export const dirname = (file: string): string => file.slice(0, file.lastIndexOf("/")) || "/";

export const fileURL = (file: string): string => "file://" + file.replace(/[%?#\\]/g, encodeURIComponent);

export function describeModule(meta: object, url: string, filename: string, main: boolean): void {
  function resolve(specifier: string): string {
    const found = lookUp(String(specifier), filename, "import");
    if (found.url) return found.url;
    if (URL.canParse(specifier)) return String(specifier);
    throw toError(found as Failure);
  }
  Object.assign(meta, { dirname: dirname(filename), filename, main, resolve, url });
}

/** Takes the promise of a module that has just run, with its state as the engine numbers it. */
export function evaluated(promise: Promise<unknown>, state: number, outcome: unknown): Promise<unknown> | undefined {
  const pending = 0;
  const rejected = 2;
  if (state === pending) return promise;
  if (state !== rejected) return undefined;
  promise.catch(() => {});
  throw outcome;
}

let delivered: object | undefined;

export function deliver(namespace: object): void {
  delivered = namespace;
}

function namespaceOf(file: string, more = ""): Record<string, unknown> {
  const from = JSON.stringify(fileURL(file));
  const self = more ? `import * as all from "mcprun:self";${more.replaceAll("FILE", () => from)}` : `import * as all from ${from};`;
  const waiting = loadModule(`${self} mcprunGuest.deliver(all);`, true) as Promise<unknown> | undefined;
  if (!waiting) return delivered as Record<string, unknown>;
  waiting.catch(() => {});
  throw coded("ERR_REQUIRE_ASYNC_MODULE", `require() cannot be used on an ESM graph with top-level await. Use import() instead.\n  Requiring ${file}`);
}

/** What require returns for an ES module. */
export function requireModule(file: string): unknown {
  const namespace = namespaceOf(file);
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  // Code that was compiled from ES modules takes `default` only from an object with this mark.
  return namespaceOf(file, "export * from FILE; export { default } from FILE; export const __esModule = true;");
}

/** Reads an export of a CommonJS or built-in module, whose getters may throw. */
export function pick(exports: Record<string, unknown> | undefined, name: string): unknown {
  try {
    return exports?.[name];
  } catch {
    return undefined;
  }
}
