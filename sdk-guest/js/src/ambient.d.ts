// Types for the polyfill packages that ship none. Each follows the Node module that it stands in for.

declare module "whatwg-url" {
  export { URL, URLSearchParams } from "node:url";
}

declare module "punycode/punycode.js" {
  export { toASCII, toUnicode } from "node:punycode";
}

/** A value whose shape only a server decides, as the arguments of Node's overloaded functions are. */
// oxlint-disable-next-line no-explicit-any
type Loose = any;

declare module "@ungap/structured-clone" {
  export function serialize(value: unknown): unknown;
  export function deserialize(records: unknown): unknown;
}

declare module "picomatch/posix" {
  function picomatch(pattern: string | string[], options?: object): (path: string) => boolean;
  namespace picomatch {
    function scan(pattern: string): { base: string; glob: string };
  }
  export default picomatch;
}
