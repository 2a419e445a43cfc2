// util.types, by what the engine knows of a value.

import { classOf } from "../host";

type Test = (value: unknown) => boolean;

const typedArrayName = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag)!.get!;
const is = (...names: string[]): Test => (value) => names.includes(classOf(value));
const tagged = (tag: string): Test => (value) => Object.prototype.toString.call(value) === `[object ${tag}]`;

const types: Record<string, Test> = {
  isAnyArrayBuffer: is("ArrayBuffer", "SharedArrayBuffer"),
  isArgumentsObject: is("Arguments"),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: is("AsyncFunction", "AsyncGeneratorFunction"),
  isBoxedPrimitive: is("BigInt", "Boolean", "Number", "String", "Symbol"),
  isCryptoKey: tagged("CryptoKey"),
  isExternal: () => false,
  isGeneratorFunction: is("GeneratorFunction", "AsyncGeneratorFunction"),
  isGeneratorObject: is("Generator", "AsyncGenerator"),
  isKeyObject: tagged("KeyObject"),
  isMapIterator: is("Map Iterator"),
  isModuleNamespaceObject: tagged("Module"),
  isNativeError: is("Error"),
  isSetIterator: is("Set Iterator"),
  isTypedArray: (value) => typedArrayName.call(value) !== undefined,
};
for (const name of "ArrayBuffer DataView Date Map Promise Proxy RegExp Set SharedArrayBuffer WeakMap WeakSet".split(" ")) types[`is${name}`] = is(name);
for (const name of "BigInt Boolean Number String Symbol".split(" ")) types[`is${name}Object`] = is(name);
for (const name of "Uint8 Uint8Clamped Uint16 Uint32 Int8 Int16 Int32 Float16 Float32 Float64 BigInt64 BigUint64".split(" ")) {
  types[`is${name}Array`] = (value) => typedArrayName.call(value) === `${name}Array`;
}

export default types;
