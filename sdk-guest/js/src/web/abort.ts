import { illegalConstructor, invalidType, validateInteger, validateSignal } from "../errors";
import { timers } from "../timers";
import { asInterface, defineHandlers, Event, EventTarget, trusted } from "./events";

/** Only this file may make a signal. */
const permit = Symbol("permit");
const inspect = Symbol.for("nodejs.util.inspect.custom");

let abort: (signal: AbortSignal, reason: unknown) => AbortSignal;

export class AbortSignal extends EventTarget {
  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.#aborted) return signal;
      // All that follow it are aborted before any listener hears.
      const all = [signal, ...Array.from(signal.#followers ?? []).filter((follower) => !follower.#aborted)];
      for (const each of all) {
        [each.#aborted, each.#reason] = [true, reason];
        for (const source of each.#sources ?? []) source.#followers?.delete(each);
      }
      for (const each of all) each.dispatchEvent(trusted(new Event("abort")));
      return signal;
    };
  }

  declare onabort: ((event: Event) => void) | null;
  #aborted = false;
  #reason: unknown;
  #sources: AbortSignal[] | undefined;
  #followers: Set<AbortSignal> | undefined;

  constructor(key?: symbol) {
    if (key !== permit) throw illegalConstructor();
    super();
  }

  static abort(reason?: unknown): AbortSignal {
    return abort(new AbortSignal(permit), reason);
  }

  static timeout(delay: number): AbortSignal {
    const signal = new AbortSignal(permit);
    const expire = (): unknown => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    timers.setTimeout(expire, validateInteger(delay, "delay", 0, 2 ** 32 - 1)).unref();
    return signal;
  }

  static any(given: Iterable<AbortSignal>): AbortSignal {
    if (typeof given !== "object" || !given?.[Symbol.iterator]) throw invalidType("signals", "an instance of Array", given);
    const [sources, signal] = [[...given], new AbortSignal(permit)];
    sources.forEach((source, i) => validateSignal(source ?? null, `signals[${i}]`));
    const first = sources.find((source) => source.aborted);
    if (first) return abort(signal, first.reason);
    signal.#sources = sources.flatMap((source) => (#aborted in source ? (source.#sources ?? [source]) : []));
    for (const source of signal.#sources) (source.#followers ??= new Set()).add(signal);
    // A library's own kind of signal can only be listened to.
    for (const source of sources as Loose[]) if (!(source instanceof AbortSignal)) source.addEventListener("abort", () => abort(signal, source.reason));
    return signal;
  }

  get aborted(): boolean { return this.#aborted; }
  get reason(): unknown { return this.#reason; }

  throwIfAborted(): void {
    if (this.#aborted) throw this.#reason;
  }

  [inspect](): string {
    return `AbortSignal { aborted: ${this.#aborted} }`;
  }
}

export class AbortController {
  #signal: AbortSignal | undefined;

  get signal(): AbortSignal {
    return (this.#signal ??= new AbortSignal(permit));
  }

  abort(reason?: unknown): void {
    abort(this.signal, reason);
  }
}

defineHandlers(AbortSignal.prototype, "abort");
for (const [name, Kind] of Object.entries({ AbortSignal, AbortController })) asInterface(Kind, name);
