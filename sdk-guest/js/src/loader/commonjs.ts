// CommonJS: Node's Module, with the parts of it that libraries call and patch.

import { builtin } from "../builtins";
import { toError } from "../host";
import { unavailable } from "../node/unavailable";
import { appPath, compileCommonJS, findRequired, type Format, type Target, type Wrapper } from "./engine";
import { dirname, requireModule } from "./esm";

type Parent = Module | null | undefined;
type Extension = (module: Module, filename: string) => void;

/** The functions of files that were parsed ahead, until they run. */
export const parsed = new Map<string, Wrapper | undefined>();
const formats = new Map<string, Format>();
/** All that each list of children has held. A server may take some out. */
const adopted = new WeakMap<Module[], WeakSet<Module>>();
let main: Module | undefined;

export function requireAddon(file: string): never {
  const name = /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file)?.[1] ?? file.replace(`${appPath}/`, "");
  return unavailable(`the native addon ${name}`, "a plugin cannot load native code")();
}

function checkName(name: unknown): void {
  if (typeof name === "string" && name !== "") return;
  const code = typeof name === "string" ? "ERR_INVALID_ARG_VALUE" : "ERR_INVALID_ARG_TYPE";
  throw Object.assign(new TypeError(`The "id" argument must be a non-empty string. Received ${String(name)}`), { code });
}

function notFound(message: string, parent: Parent): Error {
  const requireStack: string[] = [];
  for (let at = parent; at && requireStack.length < 20; at = at.parent) requireStack.push(at.filename ?? at.id);
  const trail = requireStack.length > 0 ? `\nRequire stack:\n- ${requireStack.join("\n- ")}` : "";
  return Object.assign(new Error(message + trail), { code: "MODULE_NOT_FOUND", requireStack });
}

/** The files from which a name is looked for. */
function origins(parent: Parent, options?: { paths?: string[] }): string[] {
  if (!options?.paths?.length && parent?.filename) return [parent.filename];
  const folders = options?.paths ?? [parent?.paths?.[0] ?? "."];
  return folders.map((folder) => builtin("path").resolve(folder, "noop.js"));
}

/** Tries the extensions that tools have registered, of which the host knows nothing. */
function withAddedExtension(name: string, from: string): Omit<Target, "url"> | undefined {
  for (const extension of Object.keys(Module._extensions)) {
    const found = /^\.(js|json|node)$/.test(extension) ? undefined : findRequired(name + extension, from);
    if (found && !("code" in found)) return found;
  }
  return undefined;
}

/** Adds a child once. Searching every time would be quadratic in an index of thousands of files. */
function adopt(children: Module[], child: Module): void {
  let seen = adopted.get(children);
  if (!seen) adopted.set(children, (seen = new WeakSet(children)));
  if (!seen.has(child) || !children.includes(child)) children.push(child);
  seen.add(child);
}

function runScript(module: Module, filename: string, wrapper: Wrapper | undefined): unknown {
  if (wrapper) return wrapper.call(module.exports, module.exports, makeRequire(module), module, filename, dirname(filename));
  module.exports = requireModule(filename);
  return undefined;
}

export class Module {
  static _cache: Record<string, Module | undefined> = Object.create(null);
  static _pathCache: Record<string, string> = Object.create(null);
  static globalPaths: string[] = [];
  static _extensions: Record<string, Extension> = Object.assign(Object.create(null), {
    ".js"(module: Module, filename: string): void {
      if (formats.get(filename) === "module") return void runScript(module, filename, undefined);
      // A tool that translates code on the way replaces _compile. Otherwise the text need not pass through here.
      if (module._compile !== compile) return void module._compile(builtin("fs").readFileSync(filename, "utf8"), filename);
      const wrapper = parsed.get(filename) ?? compileCommonJS(filename);
      parsed.delete(filename);
      runScript(module, filename, wrapper);
    },
    ".json"(module: Module, filename: string): void {
      const text: string = builtin("fs").readFileSync(filename, "utf8");
      try {
        module.exports = JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
      } catch (error) {
        throw Object.assign(error as Error, { message: `${filename}: ${(error as Error).message}` });
      }
    },
    ".node": (_: Module, filename: string): void => requireAddon(filename),
  });

  path: string;
  exports: unknown = {};
  filename: string | null = null;
  loaded = false;
  children: Module[] = [];
  declare parent: Parent;
  #paths: string[] | undefined;

  constructor(
    public id = "",
    parent?: Parent,
  ) {
    this.path = dirname(id);
    Object.defineProperty(this, "parent", { value: parent, writable: true, configurable: true });
    if (!parent?.children) return;
    parent.children.push(this);
    adopted.get(parent.children)?.add(this);
  }

  get paths(): string[] | undefined {
    return (this.#paths ??= this.filename ? Module._nodeModulePaths(dirname(this.filename)) : undefined);
  }

  set paths(paths: string[] | undefined) {
    this.#paths = paths;
  }

  static _nodeModulePaths(from: string): string[] {
    const paths: string[] = [];
    for (let at: string = builtin("path").resolve(from); at !== "/"; at = dirname(at)) {
      if (!at.endsWith("/node_modules")) paths.push(`${at}/node_modules`);
    }
    return [...paths, "/node_modules"];
  }

  static _resolveFilename(name: string, parent: Parent, _isMain?: boolean, options?: { paths?: string[] }): string {
    let message: string | undefined;
    for (const from of origins(parent, options)) {
      let found = findRequired(name, from);
      if ("code" in found && found.code === "MODULE_NOT_FOUND") found = withAddedExtension(name, from) ?? found;
      if (!("code" in found)) {
        formats.set(found.path, found.format);
        return found.format === "builtin" ? name : found.path;
      }
      if (found.code !== "MODULE_NOT_FOUND") throw toError(found);
      message = found.message;
    }
    message ??= `Cannot find module '${name}'`;
    // An addon is often missing because no install script ran, and building it would not help.
    throw notFound(name.endsWith(".node") ? `${message}: it is a native addon, and a plugin cannot load native code` : message, parent);
  }

  static _load(name: string, parent: Parent, isMain = false): unknown {
    const filename = Module._resolveFilename(name, parent, isMain);
    const cached = Module._cache[filename];
    if (cached) {
      if (parent?.children) adopt(parent.children, cached);
      return cached.exports;
    }
    if (!filename.startsWith("/")) return requireBuiltin(filename);
    const module = new Module(filename, parent);
    if (isMain) main = Object.assign(module, { id: "." });
    Module._cache[filename] = module;
    try {
      module.load(filename);
    } finally {
      // Catching and throwing again would cost the error its place.
      if (!module.loaded) {
        delete Module._cache[filename];
        if (parent?.children?.includes(module)) parent.children.splice(parent.children.indexOf(module), 1);
      }
    }
    return module.exports;
  }

  load(filename: string): void {
    this.filename = filename;
    (Module._extensions[filename.slice(filename.lastIndexOf("."))] ?? Module._extensions[".js"])(this, filename);
    this.loaded = true;
  }

  require(name: string): unknown {
    checkName(name);
    return Module._load(name, this, false);
  }

  _compile(source: string, filename: string): unknown {
    return runScript(this, filename, compileCommonJS(filename, source));
  }
}

const compile = Module.prototype._compile;

export const mainModule = (): Module | undefined => main;

export function requireBuiltin(name: string): unknown {
  const found = builtin(name);
  if (found === undefined) throw toError({ code: "ERR_UNKNOWN_BUILTIN_MODULE", message: `No such built-in module: ${name}` });
  return found;
}

export function makeRequire(module: Module): (name: string) => unknown {
  function require(name: string): unknown {
    return module.require(name);
  }
  function resolve(name: string, options?: { paths?: string[] }): string {
    checkName(name);
    return Module._resolveFilename(name, module, false, options);
  }
  resolve.paths = (name: string): string[] | null | undefined => {
    if (/^\.\.?(\/|$)/.test(name)) return [module.path];
    return builtin("module").isBuiltin(name) ? null : module.paths;
  };
  return Object.assign(require, { resolve, main, extensions: Module._extensions, cache: Module._cache });
}
