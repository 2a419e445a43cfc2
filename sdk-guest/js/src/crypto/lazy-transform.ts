import stream from "../node/stream";

const streamOptions = Symbol("options");

/** A Transform that is set up only if it is used as one, which few hashes and ciphers are. */
function Lazy(this: Loose, options?: object): void {
  Object.defineProperty(this, streamOptions, { value: options });
}

Object.setPrototypeOf(Lazy.prototype, stream.Transform.prototype);

for (const name of ["_readableState", "_writableState"]) {
  Object.defineProperty(Lazy.prototype, name, {
    get() {
      Reflect.apply(stream.Transform, this, [this[streamOptions]]);
      this._writableState.decodeStrings = false;
      return this[name];
    },
    set(value) {
      Object.defineProperty(this, name, { value, writable: true, configurable: true, enumerable: true });
    },
  });
}

export const LazyTransform = Lazy as unknown as typeof stream.Transform;

export type Done = (error?: Error | null, data?: unknown) => void;
