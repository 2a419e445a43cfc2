// Node's streams as the web's, and the web's as Node's.

import { builtin } from "../builtins";
import { AbortError, invalidType, validateObject } from "../errors";
import { nextTick } from "../loop";
import { ReadableStream, WritableStream } from "../web/streams";

type Done = (error?: unknown) => void;

const { Readable, Writable, Duplex, finished } = builtin("stream");

/** What a stream's callback throws is uncaught, and must not become a rejection. */
const follow = (promise: Promise<unknown>, done: Done): void => void promise.then(() => nextTick(done), (error) => nextTick(done, error));

const asAbort = (error: Loose): unknown => (error?.code === "ERR_STREAM_PREMATURE_CLOSE" ? new AbortError({ reason: error }) : error);

function reading(source: unknown, name: string): { read(this: Loose): void; closed: Promise<unknown>; stop(cause: unknown): Promise<unknown> } {
  if (!(source instanceof ReadableStream)) throw invalidType(name, "an instance of ReadableStream", source);
  const reader = source.getReader();
  return {
    read() {
      reader.read().then(({ done, value }) => this.push(done ? null : value), (error) => this.destroy(error));
    },
    closed: reader.closed,
    stop: (cause) => reader.cancel(cause),
  };
}

function writing(target: unknown, name: string): { write: unknown; final: unknown; closed: Promise<unknown>; stop(cause: unknown): Promise<unknown> } {
  if (!(target instanceof WritableStream)) throw invalidType(name, "an instance of WritableStream", target);
  const writer = target.getWriter();
  return {
    write: (chunk: unknown, _: unknown, done: Done) => follow(writer.ready.then(() => writer.write(chunk)), done),
    final: (done: Done) => follow(writer.close(), done),
    closed: writer.closed,
    stop: (cause) => (cause ? writer.abort(cause) : writer.close()),
  };
}

function adapt(Kind: Loose, options: object, ...ends: { closed: Promise<unknown>; stop(cause: unknown): Promise<unknown> }[]): unknown {
  validateObject(options, "options");
  const destroy = (cause: unknown, done: Done): void => follow(Promise.allSettled(ends.map((end) => end.stop(cause))), () => done(cause));
  const stream = new Kind(Object.assign({}, options, ...ends, { destroy }));
  for (const end of ends) end.closed.catch((error) => stream.destroy(error));
  return stream;
}

export const readableFromWeb = (source: unknown, options = {}): unknown => adapt(Readable, options, reading(source, "readableStream"));

export const writableFromWeb = (target: unknown, options = {}): unknown => adapt(Writable, options, writing(target, "writableStream"));

export function duplexFromWeb(pair: Loose = {}, options = {}): unknown {
  validateObject(pair, "pair");
  return adapt(Duplex, { allowHalfOpen: false, ...options }, reading(pair.readable, "pair.readable"), writing(pair.writable, "pair.writable"));
}

export function readableToWeb(source: Loose, options: { strategy?: object } = {}): unknown {
  if (typeof source?.on !== "function" || typeof source.pause !== "function") throw invalidType("streamReadable", "an stream.Readable", source);
  let cancelled = false;
  const size = (chunk: Loose): number => (source.readableObjectMode ? 1 : (chunk.byteLength ?? chunk.length));
  return new ReadableStream(
    {
      start(controller): void {
        source.pause().on("data", (chunk: unknown) => {
          if (cancelled) return;
          controller.enqueue(Buffer.isBuffer(chunk) && !source.readableObjectMode ? new Uint8Array(chunk) : chunk);
          if (controller.desiredSize! <= 0) source.pause();
        });
        finished(source, { writable: false }, (error: unknown) => (error ? controller.error(asAbort(error)) : cancelled || controller.close()));
      },
      pull: (): void => void source.resume(),
      cancel(reason): void {
        cancelled = true;
        source.destroy(reason ?? new AbortError());
      },
    },
    options.strategy ?? { highWaterMark: source.readableHighWaterMark ?? 65536, size },
  );
}

export function writableToWeb(target: Loose): unknown {
  if (typeof target?.on !== "function" || typeof target.write !== "function") throw invalidType("streamWritable", "an stream.Writable", target);
  const ended = Promise.withResolvers<void>();
  let drained: PromiseWithResolvers<void> | undefined;
  ended.promise.catch(() => {});
  return new WritableStream({
    start(controller): void {
      target.on("drain", () => drained?.resolve());
      finished(target, { readable: false }, (cause: unknown) => {
        const error = asAbort(cause) ?? new AbortError();
        if (cause) ended.reject(error);
        else ended.resolve();
        if (cause) drained?.reject(error);
        else drained?.resolve();
        controller.error(error);
      });
    },
    write: (chunk): Promise<void> | undefined => (target.write(chunk) ? undefined : (drained = Promise.withResolvers()).promise),
    close: (): Promise<void> => (target.end(), ended.promise),
    abort: (reason): void => void target.destroy(reason ?? new AbortError()),
  });
}

export const duplexToWeb = (stream: unknown): object => ({ readable: readableToWeb(stream), writable: writableToWeb(stream) });
