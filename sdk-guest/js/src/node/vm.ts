// vm. A context is a realm of the engine, whose global object forwards to the server's object.
// There is no `timeout`: the call's own limit stops a script that runs on.

import { Buffer } from "../buffer";
import { invalidType, validateObject, validateType } from "../errors";
import { call } from "../host";
import { headStacks } from "../stack";
import { unavailableExports } from "./unavailable";

type Options = string | { filename?: string; lineOffset?: number };

const constants = Object.freeze({
  USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
  DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
});

/** What the engine puts in a realm, and V8 does not. */
const extras = ["performance", "queueMicrotask", "atob", "btoa", "DOMException", "InternalError"];

class Realm {
  readonly global: Loose = call("realm");
  readonly #evaluate: (code: string) => unknown = this.global.eval;
  /** The language's own globals, which stay out of the server's object. */
  readonly #builtIn: Map<string | symbol, unknown>;
  readonly #forwarded = new Set<string | symbol>();
  readonly object: Loose;

  constructor(object?: object) {
    for (const name of extras) delete this.global[name];
    headStacks(this.global.Error);
    this.global.Math.random = Math.random;
    Object.defineProperty(this.global, "console", { value: silentConsole(), writable: true, configurable: true });
    this.#builtIn = new Map(Reflect.ownKeys(this.global).map((name) => [name, this.global[name]]));
    this.object = object ?? this.global;
    if (object) Object.setPrototypeOf(this.global, object);
  }

  run(code: string): unknown {
    if (this.object === this.global) return (0, this.#evaluate)(code);
    this.#forward();
    try {
      return (0, this.#evaluate)(code);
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
      if (Reflect.defineProperty(global, name, { get, set: (value) => void Reflect.set(object, name, value), enumerable, configurable: true })) this.#forwarded.add(name);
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

// oxlint-disable-next-line no-eval -- running code is this module's job
const evaluate = eval;

class Script {
  readonly #code: string;
  readonly sourceMapURL: string | undefined;

  constructor(code: string, options: Options = {}) {
    if (typeof options !== "string") validateObject(options, "options");
    this.#code = `${code}`;
    this.sourceMapURL = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(this.#code)?.[1];
    Function(this.#code.replace(/^#!/, "//")); // reports a syntax error now
  }

  runInThisContext(): unknown {
    return evaluate(this.#code);
  }

  runInContext(context: object): unknown {
    return realmOf(context).run(this.#code);
  }

  runInNewContext(object?: object): unknown {
    return this.runInContext(createContext(object));
  }

  createCachedData(): Buffer {
    return Buffer.alloc(0);
  }
}

function compileFunction(code: string, parameters: string[] = [], options: { parsingContext?: object; contextExtensions?: object[] } = {}): unknown {
  validateType(code, "code", "string");
  if (!Array.isArray(parameters)) throw invalidType("params", "an instance of Array", parameters);
  const { parsingContext, contextExtensions = [] } = options;
  const scopes = contextExtensions.map((_, i) => `with (this[${i}]) `).join("");
  const source = `(function () { ${scopes}return function (${parameters.join(", ")}) {\n${code}\n} })`;
  return ((parsingContext ? realmOf(parsingContext).run(source) : evaluate(source)) as () => unknown).call(contextExtensions);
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
