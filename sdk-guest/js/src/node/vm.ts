// vm. A context is a realm of the engine, whose global object forwards to the server's object.
// There is no `timeout`: the call's own limit stops a script that runs on.

import { Buffer } from "../buffer";
import { invalidType, validateInteger, validateObject, validateType } from "../errors";
import { call } from "../host";
import { headStacks } from "../stack";
import { unavailableExports } from "./unavailable";

type Options = string | { filename?: string; lineOffset?: number };

const constants = Object.freeze({
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
  DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
});

/** What the engine puts in a realm, and V8 does not. */
const extras = ["performance", "queueMicrotask", "atob", "btoa", "DOMException", "InternalError", "mcprunRealm"];
const unnamed = "evalmachine.<anonymous>";

const evaluate = (code: string, path: string, more?: { realm?: number; parseOnly?: boolean }): unknown => call("evaluate", { path, ...more }, code);

class Realm {
  readonly global: Loose = call("realm");
  /** The address of the engine's context, and a function that keeps it alive. */
  readonly #context: [number, unknown] = [this.global.mcprunRealm, this.global.eval];
  /** The language's own globals, which stay out of the server's object. */
  readonly #builtIn: Map<string | symbol, unknown>;
  readonly #forwarded = new Set<string | symbol>();
  readonly object: Loose;

  constructor(object?: object) {
    for (const name of extras) delete this.global[name];
    headStacks(this.global.Error);
    this.global.Math.random = Math.random;
    Object.defineProperty(this.global, "console", { value: silentConsole(), writable: true, configurable: true });
    // What the engine lacks is shared with the server's realm.
    for (const name of ["Atomics", "Intl", "WebAssembly"]) Object.defineProperty(this.global, name, { value: Reflect.get(globalThis, name), writable: true, configurable: true });
    this.#builtIn = new Map(Reflect.ownKeys(this.global).map((name) => [name, this.global[name]]));
    this.object = object ?? this.global;
    // So a global that is first assigned after an `await` reaches the object too.
    const set = (_: object, name: string | symbol, value: unknown): boolean => Reflect.set(object!, name, value) && (this.#forward(), true);
    if (object) Object.setPrototypeOf(this.global, new Proxy(object, { set }));
  }

  run(code: string, path: string): unknown {
    const [realm] = this.#context;
    if (this.object === this.global) return evaluate(code, path, { realm });
    this.#forward();
    try {
      return evaluate(code, path, { realm });
    } finally {
      this.#collect();
      this.#forward();
    }
  }

  /** Makes each property of the object a global. */
  #forward(): void {
    const { global, object } = this;
    for (const name of this.#forwarded) if (!Object.hasOwn(object, name) && this.#forwarded.delete(name)) Reflect.deleteProperty(global, name);
    for (const name of Reflect.ownKeys(object)) {
      if (this.#forwarded.has(name)) continue;
      const get = (): unknown => (object[name] === object ? global : object[name]);
      const enumerable = Object.prototype.propertyIsEnumerable.call(object, name);
      if (Reflect.defineProperty(global, name, { get, set(value) { Reflect.set(object, name, value); }, enumerable, configurable: true })) this.#forwarded.add(name);
      else Reflect.set(global, name, object[name]);
    }
  }

  /** Moves to the object what a script has declared, assigned or deleted. */
  #collect(): void {
    const { global, object } = this;
    for (const name of this.#forwarded) if (!Object.hasOwn(global, name)) Reflect.deleteProperty(object, name);
    for (const name of Reflect.ownKeys(global)) {
      const found = Object.getOwnPropertyDescriptor(global, name)!;
      if (this.#forwarded.has(name) && found.get) continue;
      if (this.#builtIn.has(name) && Object.is(this.#builtIn.get(name), found.value)) continue;
      this.#forwarded.delete(name);
      if (Object.hasOwn(object, name) && "value" in found) Reflect.set(object, name, found.value);
      else Reflect.defineProperty(object, name, found);
    }
  }
}

const silentConsole = (): object => Object.fromEntries(Object.keys(console).map((name) => [name, () => {}]));

const realms = new WeakMap<object, Realm>();

function isContext(object: object): boolean {
  if (typeof object !== "object" || object === null) throw invalidType("object", "object", object);
  return realms.has(object);
}

function createContext(object: Loose = {}, options: unknown = {}): object {
  const plain = object === constants.DONT_CONTEXTIFY;
  if (!plain && isContext(object)) return object;
  if (typeof options !== "string") validateObject(options, "options");
  const realm = new Realm(plain ? undefined : object);
  realms.set(realm.object, realm);
  return realm.object;
}

function realmOf(context: object): Realm {
  if (typeof context !== "object" || context === null) throw invalidType("contextifiedObject", "object", context);
  if (!realms.has(context)) throw invalidType("contextifiedObject", "an vm.Context", context);
  return realms.get(context)!;
}

class Script {
  readonly #code: string;
  readonly #path: string;
  readonly sourceMapURL: string | undefined;

  constructor(code: string, options: Options = {}) {
    if (typeof options !== "string") validateObject(options, "options");
    const { filename = unnamed, lineOffset = 0 } = typeof options === "string" ? { filename: options } : options;
    validateType(filename, "options.filename", "string");
    validateInteger(lineOffset, "options.lineOffset", -(2 ** 31), 2 ** 31 - 1);
    [this.#code, this.#path] = [`${code}`, filename];
    this.sourceMapURL = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(this.#code)?.[1];
    evaluate(this.#code, filename, { parseOnly: true }); // reports a syntax error now
  }

  runInThisContext(): unknown {
    return evaluate(this.#code, this.#path);
  }

  runInContext(context: object): unknown {
    return realmOf(context).run(this.#code, this.#path);
  }

  runInNewContext(object?: object): unknown {
    return this.runInContext(createContext(object));
  }

  createCachedData(): Buffer {
    return Buffer.alloc(0);
  }
}

function compileFunction(code: string, parameters: string[] = [], options: { filename?: string; parsingContext?: object; contextExtensions?: object[] } = {}): unknown {
  validateType(code, "code", "string");
  if (!Array.isArray(parameters)) throw invalidType("params", "an instance of Array", parameters);
  const { filename = "", parsingContext, contextExtensions = [] } = options;
  const scopes = contextExtensions.map((_, i) => `with (this[${i}]) `).join("");
  const source = `(function () { ${scopes}return function (${parameters.join(", ")}) {${code}\n} })`;
  return ((parsingContext ? realmOf(parsingContext).run(source, filename) : evaluate(source, filename)) as () => unknown).call(contextExtensions);
}

export default {
  ...unavailableExports("vm", "measureMemory"),
  Script,
  constants,
  compileFunction,
  createContext,
  isContext,
  createScript: (code: string, options?: Options): Script => new Script(code, options),
  runInThisContext: (code: string, options?: Options): unknown => new Script(code, options).runInThisContext(),
  runInContext: (code: string, context: object, options?: Options): unknown => new Script(code, options).runInContext(context),
  runInNewContext: (code: string, object?: object, options?: Options): unknown => new Script(code, options).runInNewContext(object),
};
