// The readable-stream package, which follows Node 18, with what the stream module has gained since.

import { Buffer, toBuffer } from "../buffer";
import { nextTick } from "../loop";
import { Standard } from "../stdio";

type Source = AsyncIterable<Uint8Array | string>;

const stream = require("readable-stream/lib/stream.js");
const { Readable, Writable, Duplex } = stream;
const adapters = (): typeof import("./stream-web") => require("./stream-web");

stream.setDefaultHighWaterMark(false, 65536);
Object.setPrototypeOf(Standard.prototype, stream.prototype);

function duplexPair(options?: object): unknown[] {
  const waiting: ((() => void) | undefined)[] = [];
  const sides = [0, 1].map((side): Loose => new Duplex({
    ...options,
    read(): void {
      const resume = waiting[side];
      waiting[side] = undefined;
      resume?.();
    },
    write(chunk: Loose, _: unknown, done: () => void): void {
      if (chunk.length === 0) return nextTick(done);
      waiting[1 - side] = done;
      sides[1 - side].push(chunk);
    },
    final: (done: () => void) => sides[1 - side].once("end", done).push(null),
  }));
  return sides;
}

async function dispose(this: Loose): Promise<void> {
  const aborted = !this.destroyed && !(this.readableEnded ?? this.writableFinished);
  const error = aborted ? new (require("../errors").AbortError)() : null;
  this.destroy(error);
  await new Promise<void>((resolve, reject) => stream.finished(this, (cause: unknown) => (cause && cause !== error ? reject(cause) : resolve())));
}

for (const [name, Kind] of Object.entries<Loose>({ Readable, Writable, Duplex })) {
  Kind.fromWeb = (...args: unknown[]): unknown => (adapters() as Loose)[`${name.toLowerCase()}FromWeb`](...args);
  Kind.toWeb = (...args: unknown[]): unknown => (adapters() as Loose)[`${name.toLowerCase()}ToWeb`](...args);
  Kind.prototype[Symbol.asyncDispose] = dispose;
}

async function buffer(source: Source): Promise<Buffer> {
  return Buffer.concat(await Array.fromAsync(source, (piece) => toBuffer(ArrayBuffer.isView(piece) ? piece : String(piece))));
}

const text = async (source: Source): Promise<string> => (await buffer(source)).toString();

export const consumers = {
  buffer,
  text,
  arrayBuffer: async (source: Source): Promise<ArrayBufferLike> => (await buffer(source)).buffer,
  blob: async (source: Source): Promise<Blob> => new Blob([await buffer(source)]),
  json: async (source: Source): Promise<unknown> => JSON.parse(await text(source)),
};

// The package asks `_isUint8Array` what a chunk may be, which now is any view.
export default Object.assign(stream, { duplexPair, _isArrayBufferView: ArrayBuffer.isView, _isUint8Array: ArrayBuffer.isView }) as typeof import("node:stream");
