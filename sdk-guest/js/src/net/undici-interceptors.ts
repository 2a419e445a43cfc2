import { Buffer } from "../buffer";
import { type Dispatch, groupHeaders, headerPairs, modern } from "./undici-dispatcher";
import { errors } from "./undici-errors";

const steps = ["onRequestStart", "onRequestUpgrade", "onResponseStart", "onResponseData", "onResponseEnd", "onResponseError"];
const wrapped = new WeakMap<object, Loose>();

/** Passes every step on to another handler. */
export function DecoratorHandler(this: object, handler: unknown): void {
  wrapped.set(this, modern(handler));
}
for (const step of steps) {
  DecoratorHandler.prototype[step] = function (this: object, ...args: unknown[]) {
    return wrapped.get(this)[step]?.(...args);
  };
}

/** What to do in place of passing on a response or a failure. It gets the response's body. */
type Instead = ((body: Buffer) => void) | false | undefined;

/** A handler that passes a response on unless `judge` has something else to do. The judge sees a failure as status 0. */
function judging(given: unknown, judge: (status: number, headers: Loose, error?: Loose) => Instead): object {
  const handler = modern(given);
  const body: Buffer[] = [];
  let instead: Instead;
  let passing = false;
  return {
    onRequestStart: (...args: unknown[]) => handler.onRequestStart?.(...args),
    onResponseStart(controller: unknown, status: number, headers: object, text: string): void {
      if ((passing = !(instead = judge(status, headers)))) handler.onResponseStart?.(controller, status, headers, text);
    },
    onResponseData: (controller: unknown, piece: Buffer) => (instead ? body.push(piece) : handler.onResponseData?.(controller, piece)),
    onResponseEnd: (...args: unknown[]) => (instead ? instead(Buffer.concat(body)) : handler.onResponseEnd?.(...args)),
    onResponseError(controller: Loose, error: unknown): void {
      const other = !passing && !controller?.aborted && judge(0, {}, error);
      if (other) other(Buffer.alloc(0));
      else handler.onResponseError?.(controller, error);
    },
  };
}

const fail = (handler: unknown, error: Error, details: object): void => modern(handler).onResponseError?.(null, Object.assign(error, details));

/** A stream's content is gone after the first request. */
const isRepeatable = ({ body }: Loose): boolean => !body?.[Symbol.asyncIterator];

function redirected(options: Loose, status: number, location: string): object {
  const from = new URL(options.path, options.origin);
  const to = new URL(location, from);
  const asGet = status === 303 ? options.method !== "HEAD" : status <= 302 && options.method === "POST";
  const dropped = (name: string): boolean => (asGet && name.startsWith("content-")) || (to.origin !== from.origin && /^(proxy-)?authorization$|^cookie$/.test(name));
  const headers = groupHeaders(headerPairs(options.headers).filter(([name]) => !dropped(name)));
  return { ...options, origin: to.origin, path: to.pathname + to.search, query: undefined, headers, ...(asGet && { method: "GET", body: null }) };
}

const redirect = (settings?: Loose) => (next: Dispatch): Dispatch =>
  function follow(options, handler): boolean {
    const left = options.maxRedirections ?? settings?.maxRedirections ?? 0;
    const judge = (status: number, { location }: Loose): Instead =>
      left > 0 && location && options.origin && [300, 301, 302, 303, 307, 308].includes(status) && isRepeatable(options) &&
      (() => follow({ ...redirected(options, status, location), maxRedirections: left - 1 }, handler));
    return next({ ...options, maxRedirections: 0 }, judging(handler, judge));
  };

const usualRetries = {
  maxRetries: 5, minTimeout: 500, maxTimeout: 30_000, timeoutFactor: 2, retryAfter: true, throwOnError: true,
  methods: ["GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE"], statusCodes: [500, 502, 503, 504, 429],
  errorCodes: ["ECONNRESET", "ECONNREFUSED", "ENOTFOUND", "ENETDOWN", "ENETUNREACH", "EHOSTDOWN", "EHOSTUNREACH", "EPIPE", "UND_ERR_SOCKET"],
};

const retry = (settings?: object) => (next: Dispatch): Dispatch =>
  function attempt(options, handler, failures = 0): boolean {
    const rules = { ...usualRetries, ...settings, ...options.retryOptions };
    function judge(statusCode: number, headers: Loose, error?: Loose): Instead {
      if (!(error ? rules.errorCodes.includes(error.code) : rules.statusCodes.includes(statusCode))) return false;
      if (failures >= rules.maxRetries || !rules.methods.includes(options.method ?? "GET") || !isRepeatable(options)) {
        return !error && rules.throwOnError && (() => fail(handler, new errors.RequestRetryError("Request failed"), { statusCode, headers }));
      }
      const asked = rules.retryAfter && (1000 * headers["retry-after"] || Date.parse(headers["retry-after"]) - Date.now());
      const delay = Math.min(asked > 0 ? asked : rules.minTimeout * rules.timeoutFactor ** failures, rules.maxTimeout);
      return () => setTimeout(() => (attempt as Loose)(options, handler, failures + 1), delay);
    }
    return next(options, judging(handler, judge));
  };

const responseError = () => (next: Dispatch): Dispatch => (options, handler) => {
  const judge = (statusCode: number, headers: Loose): Instead =>
    statusCode >= 400 &&
    ((data) => {
      const body = String(headers["content-type"]).startsWith("application/json") ? JSON.parse(data.toString()) : data.toString();
      fail(handler, new errors.ResponseError(), { statusCode, headers, body });
    });
  return next(options, judging(handler, judge));
};

/** The gate resolves names and expands bodies. The others only save work. */
const passOn = () => (next: Dispatch): Dispatch => next;

export const interceptors = { redirect, retry, responseError, decompress: passOn, dns: passOn, dump: passOn, cache: passOn, deduplicate: passOn };
