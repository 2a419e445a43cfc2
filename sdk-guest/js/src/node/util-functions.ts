// The functions of util that make one function or class of another.

import { coded, invalidType, validateType } from "../errors";
import { nextTick } from "../loop";

type Task = (...args: Loose[]) => Loose;

const custom = Symbol.for("nodejs.util.promisify.custom");

/** Where a function has this, it names the values that its callback gets. */
export const resultNames = Symbol("customPromisifyArgs");

export function promisify(original: Loose): Task {
  validateType(original, "original", "function");
  if (original[custom]) {
    const own = original[custom];
    validateType(own, "util.promisify.custom", "function");
    return Object.defineProperty(own, custom, { value: own, configurable: true });
  }
  const names: string[] | undefined = original[resultNames];
  function promised(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error: unknown, ...values: unknown[]) => {
        if (error) reject(error);
        else resolve(names ? Object.fromEntries(names.map((name, i) => [name, values[i]])) : values[0]);
      });
    });
  }
  Object.setPrototypeOf(promised, Object.getPrototypeOf(original));
  return Object.defineProperties(promised, { ...propertiesOf(original), [custom]: { value: promised, configurable: true } });
}
promisify.custom = custom;

function propertiesOf(original: Task): PropertyDescriptorMap {
  const { prototype: _, ...rest }: Loose = Object.getOwnPropertyDescriptors(original);
  return rest;
}

export function callbackify(original: Task): Task {
  validateType(original, "original", "function");
  function withCallback(this: unknown, ...args: Loose[]): void {
    validateType(args.at(-1), "last argument", "function");
    const done = args.pop().bind(this);
    const falsy = (reason: unknown): Error => Object.assign(coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason });
    original.apply(this, args).then((value: unknown) => nextTick(done, null, value), (error: unknown) => nextTick(done, error || falsy(error)));
  }
  const changed = { length: { value: original.length + 1 }, name: { value: `${original.name}Callbackified` } };
  return Object.defineProperties(withCallback, { ...propertiesOf(original), ...changed });
}

const warnedOf = new Set<unknown>();

export function deprecate(original: Task, message: string, code?: string): Task {
  if (code !== undefined) validateType(code, "code", "string");
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!warnedOf.has(code ?? deprecated)) process.emitWarning(message, "DeprecationWarning", code);
    warnedOf.add(code ?? deprecated);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.defineProperty(Object.setPrototypeOf(deprecated, original), "length", { value: original.length });
}

export function inherits(child: Loose, parent: Loose): void {
  if (child === undefined || child === null) throw invalidType("ctor", "function", child);
  if (parent === undefined || parent === null) throw invalidType("superCtor", "function", parent);
  if (parent.prototype === undefined) throw invalidType("superCtor.prototype", "object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}
