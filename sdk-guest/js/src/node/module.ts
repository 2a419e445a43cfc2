// node:module, which is the class of CommonJS modules.

import { builtin, builtinNames } from "../builtins";
import { Module, makeRequire } from "../loader/commonjs";
import { unavailable } from "./unavailable";

/** Node has these only with "node:" before them. */
const prefixOnly = ["sea", "sqlite", "test", "test/reporters"];
const builtinModules = builtinNames.filter((name) => !prefixOnly.includes(name) && name !== "undici");

function isBuiltin(name: string): boolean {
  const bare = String(name).replace(/^node:/, "");
  return builtinModules.includes(bare) || (bare !== name && prefixOnly.includes(bare));
}

function createRequire(from: string | URL): (name: string) => unknown {
  const file: string = String(from).startsWith("file:") ? builtin("url").fileURLToPath(String(from)) : from;
  if (typeof file !== "string" || !file.startsWith("/")) {
    const message = `The argument 'filename' must be a file URL object, file URL string, or absolute path string. Received ${String(from)}`;
    throw Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_VALUE" });
  }
  const filename = file.endsWith("/") ? `${file}noop.js` : file;
  return makeRequire(Object.assign(new Module(filename), { filename }));
}

const wrapper = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"];
const nothing = (): void => {};
const compileCacheStatus = { FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 };
const absent = (name: string): (() => never) => unavailable(`module.${name}`, "the sandbox does not provide it");

export default Object.assign(Module, {
  Module,
  builtinModules,
  createRequire,
  isBuiltin,
  wrapper,
  wrap: (source: string): string => wrapper[0] + source + wrapper[1],
  constants: { compileCacheStatus },
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED }),
  getCompileCacheDir: nothing,
  flushCompileCache: nothing,
  findSourceMap: nothing,
  getSourceMapsSupport: () => ({ enabled: false, nodeModules: false, generatedCode: false }),
  setSourceMapsSupport: nothing,
  // Hooks are what tracing libraries add, and a server runs as well without them.
  register: nothing,
  registerHooks: () => ({ deregister: nothing }),
  syncBuiltinESMExports: nothing,
  _debug: nothing,
  _initPaths: nothing,
  _preloadModules: nothing,
  _resolveLookupPaths: (name: string, parent: Module) => (name.startsWith(".") ? [parent.path] : parent.paths),
  _findPath(name: string, paths?: string[]): string | false {
    try {
      return Module._resolveFilename(name, undefined, false, { paths: paths ?? ["/"] });
    } catch {
      return false;
    }
  },
  SourceMap: absent("SourceMap"),
  findPackageJSON: absent("findPackageJSON"),
  runMain: absent("runMain"),
  stripTypeScriptTypes: absent("stripTypeScriptTypes"),
});
