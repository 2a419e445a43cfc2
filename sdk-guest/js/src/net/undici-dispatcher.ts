// undici's dispatchers. Every one ends at the HTTP gate, whatever it was told of connections and proxies.

import { adopt, Buffer, toBuffer } from "../buffer";
import { EventEmitter } from "../node/emitter";
import stream from "../node/stream";
import { Exchange } from "../transport";
import { Response } from "../web/fetch";
import { errors } from "./undici-errors";

export type Dispatch = (options: Loose, handler: Loose) => boolean;

export function groupHeaders(pairs: string[][]): Record<string, string | string[]> {
  return Object.fromEntries([...Map.groupBy(pairs, ([name]) => name)].map(([name, same]) => [name, same.length > 1 ? same.map(([, value]) => value) : same[0][1]]));
}

/** Reads headers in any of undici's forms: an object, pairs, or names and values in turn. */
export function headerPairs(given: Loose): [string, string][] {
  let pairs: Loose[] = given?.[Symbol.iterator] ? [...given] : Object.entries(given ?? {});
  if (pairs.length > 0 && !Array.isArray(pairs[0])) pairs = pairs.flatMap((name, at) => (at % 2 ? [] : [[name, pairs[at + 1]]]));
  return pairs.flatMap(([name, value]) => (value === undefined ? [] : [value].flat().map((one): [string, string] => [String(name).toLowerCase(), String(one ?? "")])));
}

/** Gives a handler of the older kind the methods of the newer. */
export function modern(handler: Loose): Loose {
  if (handler.onRequestStart || handler.onResponseStart) return handler;
  return {
    onRequestStart: (controller: Controller, context: unknown) => handler.onConnect?.((reason: unknown) => controller.abort(reason), context),
    onResponseStart(controller: Controller, status: number, headers: object, text: string): void {
      const raw = headerPairs(headers).flat().map((part) => Buffer.from(part));
      if (handler.onHeaders?.(status, raw, () => controller.resume(), text) === false) controller.pause();
    },
    onResponseData: (controller: Controller, piece: Buffer) => handler.onData?.(piece) === false && controller.pause(),
    onResponseEnd: () => handler.onComplete?.([]),
    onResponseError: (_: Controller, error: unknown) => handler.onError?.(error),
  };
}

class Controller {
  aborted = false;
  reason: unknown = null;
  exchange: Exchange | undefined;
  pausing: PromiseWithResolvers<void> | undefined;

  get paused(): boolean {
    return this.pausing !== undefined;
  }

  pause(): void {
    this.pausing ??= Promise.withResolvers();
  }

  resume(): void {
    this.pausing?.resolve();
    this.pausing = undefined;
  }

  abort(reason: unknown = new errors.RequestAbortedError()): void {
    if (this.aborted) return;
    Object.assign(this, { aborted: true, reason });
    this.exchange?.abort(reason);
    this.resume();
  }

  /** Awaits a step, and aborts with that kind of error if it takes longer than the limit. */
  async within<T>(limit: number | undefined, Kind: new () => Error, step: Promise<T>): Promise<T> {
    const timer = limit ? setTimeout(() => this.abort(new Kind()), limit) : undefined;
    return step.finally(() => clearTimeout(timer));
  }
}

async function send(options: Loose, handler: Loose, controller: Controller): Promise<void> {
  const { origin, path = "/", query, method = "GET", body, headersTimeout, bodyTimeout } = options;
  handler.onRequestStart?.(controller, {});
  const headers = headerPairs(options.headers);
  const content = new Response(typeof body === "string" ? toBuffer(body) : Array.isArray(body) ? stream.Readable.from(body) : body);
  if (!headers.some(([name]) => name === "content-type")) headers.push(...content.headers);
  const search = query ? require("../builtins").builtin("querystring").stringify(query) : "";
  const url = new URL(origin).origin + path.replace(/^\/?/, "/") + (search && `?${search}`);
  const data = await content.bytes();
  if (controller.aborted) throw controller.reason;
  const exchange = (controller.exchange = new Exchange({ method, url, headers, follow: options.maxRedirections > 0 }, data));
  const head = await controller.within(headersTimeout, errors.HeadersTimeoutError, exchange.head);
  handler.onResponseStart?.(controller, head.status, groupHeaders(head.headers), head.statusText);
  for (;;) {
    await controller.pausing?.promise;
    const piece = await controller.within(bodyTimeout, errors.BodyTimeoutError, exchange.read());
    if (!piece) return handler.onResponseEnd?.(controller, {});
    handler.onResponseData?.(controller, adopt(piece));
  }
}

/** A response's body: a stream with the methods of fetch's. */
function responseBody(controller: Controller, type: unknown): Loose {
  const body: Loose = new stream.Readable({
    read: () => controller.resume(),
    destroy(error, done) {
      if (!this.readableEnded) controller.abort(error ?? undefined);
      done(error);
    },
  });
  let whole: Response | undefined;
  const fetched = (): Loose => (whole ??= new Response(body, { headers: { "content-type": String(type ?? "") } }));
  for (const name of ["text", "json", "bytes", "arrayBuffer", "blob"]) body[name] = () => fetched()[name]();
  body.dump = async (): Promise<null> => (body.destroy(), null);
  Object.defineProperties(body, { body: { get: () => fetched().body }, bodyUsed: { get: () => body.readableDidRead } });
  return body.on("error", () => {}); // whoever reads it later still gets the error
}

const promiseOr = (result: Promise<unknown>, done?: Loose): Loose => (done ? void result.then((value) => done(null, value), done) : result);

export class Dispatcher extends EventEmitter {
  dispatch(_options: Loose, _handler: Loose): boolean {
    throw new Error("not implemented");
  }

  compose(...interceptors: Loose[]): this {
    const dispatch = interceptors.flat().reduce((next: Dispatch, intercept) => (intercept ? intercept(next) : next), this.dispatch.bind(this));
    return new Proxy(this, { get: (target, key) => (key === "dispatch" ? dispatch : Reflect.get(target, key)) });
  }

  request(options: Loose, done?: unknown): Loose {
    const { promise, resolve, reject } = Promise.withResolvers();
    const { signal, opaque = null } = options;
    let body: Loose, context: unknown, current: Controller;
    const abort = (): void => current.abort(signal.reason);
    const listen = (start: boolean): void => signal?.[signal.on ? (start ? "on" : "off") : start ? "addEventListener" : "removeEventListener"]("abort", abort);
    const handler = {
      onRequestStart(controller: Controller, given: unknown): void {
        [current, context] = [controller, given];
        if (signal?.aborted) abort();
        else listen(true);
      },
      onResponseStart(controller: Controller, statusCode: number, headers: Loose, statusText: string): void {
        body = responseBody(controller, headers["content-type"]);
        resolve({ statusCode, statusText, headers, trailers: {}, opaque, body, context });
      },
      onResponseData: (controller: Controller, piece: Buffer) => body.push(piece) || controller.pause(),
      onResponseEnd: () => (listen(false), body.push(null)),
      onResponseError: (_: unknown, error: unknown) => (listen(false), body ? body.destroy(error) : reject(error)),
    };
    return promiseOr(Promise.try(() => this.dispatch(options, handler)).then(() => promise), done);
  }

  stream(options: Loose, factory: Loose, done?: unknown): Loose {
    const written = this.request(options).then(async ({ body, ...head }: Loose) => {
      await stream.promises.pipeline(body, factory(head));
      return { opaque: head.opaque, trailers: {} };
    });
    return promiseOr(written, done);
  }

  pipeline(options: Loose, handler: Loose): unknown {
    const request = (body: unknown): Loose => this.request({ ...options, body });
    return stream.Duplex.from(async function* (source: unknown) {
      yield* handler(await request(source));
    });
  }
}

/** Serves as Agent, ProxyAgent and their like. */
export class Agent extends Dispatcher {
  closed = false;
  destroyed = false;
  stats = {};
  defaults: Record<string, unknown>;

  constructor(options?: Loose) {
    super();
    this.defaults = { headersTimeout: options?.headersTimeout, bodyTimeout: options?.bodyTimeout, maxRedirections: options?.maxRedirections };
  }

  override dispatch(options: Loose, given: Loose): boolean {
    const [handler, controller] = [modern(given), new Controller()];
    const sent = this.closed ? Promise.reject(new errors.ClientDestroyedError()) : send({ ...this.defaults, ...options }, handler, controller);
    sent.catch((error) => {
      controller.exchange?.abort(error);
      handler.onResponseError?.(controller, error);
    });
    return true;
  }

  close(done?: unknown): Loose {
    this.closed = this.destroyed = true;
    return promiseOr(Promise.resolve(null), done);
  }

  destroy(...args: unknown[]): Loose {
    return this.close(args.find((arg) => typeof arg === "function"));
  }
}

/** Serves as Client and Pool, which have one origin. */
export class Client extends Agent {
  constructor(origin: Loose, options?: object) {
    super(options);
    this.defaults.origin = [origin].flat()[0];
  }
}
