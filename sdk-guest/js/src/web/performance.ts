// The timeline of marks and measures. Nothing else puts entries on it.

import { invalidType, validateType } from "../errors";
import { now } from "../host";
import { timers } from "../timers";
import { asInterface, EventTarget } from "./events";

export class PerformanceEntry {
  constructor(
    readonly name: string,
    readonly entryType: string,
    readonly startTime: number,
    readonly duration: number,
    readonly detail: unknown = null,
  ) {}

  toJSON(): object {
    return { ...this };
  }
}

export class PerformanceMark extends PerformanceEntry {
  constructor(name: string, options?: { startTime?: number; detail?: unknown }) {
    const { startTime = now(), detail } = options ?? {};
    validateType(startTime, "startTime", "number");
    super(`${name}`, "mark", startTime, 0, structuredClone(detail));
  }
}

export class PerformanceMeasure extends PerformanceEntry {}
export class PerformanceResourceTiming extends PerformanceEntry {}

export class PerformanceObserverEntryList {
  readonly #entries: PerformanceEntry[];

  constructor(entries: PerformanceEntry[]) {
    this.#entries = entries.toSorted((a, b) => a.startTime - b.startTime);
  }

  getEntries(): PerformanceEntry[] {
    return [...this.#entries];
  }

  getEntriesByType(type: string): PerformanceEntry[] {
    return this.#entries.filter(({ entryType }) => entryType === type);
  }

  getEntriesByName(name: string, type?: string): PerformanceEntry[] {
    return (type ? this.getEntriesByType(type) : this.#entries).filter((entry) => entry.name === `${name}`);
  }
}

let timeline: PerformanceEntry[] = [];
const observers = new Map<PerformanceObserver, (entry: PerformanceEntry) => void>();

function announce<E extends PerformanceEntry>(entry: E): E {
  if (entry.entryType !== "function") timeline.push(entry);
  for (const take of observers.values()) take(entry);
  return entry;
}

export class PerformanceObserver {
  static readonly supportedEntryTypes = ["function", "mark", "measure"];
  readonly #callback: (list: PerformanceObserverEntryList, observer: PerformanceObserver) => void;
  #types: string[] = [];
  #records: PerformanceEntry[] = [];

  constructor(callback: Loose) {
    validateType(callback, "callback", "function");
    this.#callback = callback;
  }

  observe({ type, entryTypes = [...this.#types, type!], buffered }: { type?: string; entryTypes?: string[]; buffered?: boolean }): void {
    const flush = (): void => void (this.#records.length > 0 && this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this));
    const take = (entry: PerformanceEntry): void => void (this.#types.includes(entry.entryType) && this.#records.push(entry) === 1 && timers.setImmediate(flush));
    this.#types = entryTypes;
    observers.set(this, take);
    if (buffered) timeline.forEach(take);
  }

  takeRecords(): PerformanceEntry[] {
    return this.#records.splice(0);
  }

  disconnect(): void {
    observers.delete(this);
    [this.#types, this.#records] = [[], []];
  }
}

function timeOf(mark: string | number): number {
  const time = typeof mark === "number" ? mark : timeline.findLast(({ name, entryType }) => name === mark && entryType === "mark")?.startTime;
  if (time === undefined) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return time;
}

function clear(type: string, name?: string): void {
  timeline = timeline.filter((entry) => entry.entryType !== type || (name !== undefined && entry.name !== `${name}`));
}

let origin: number | undefined;

export class Performance extends EventTarget {
  declare now: () => number;
  declare nodeTiming: object;

  /** It is not kept for a start, since an instance may be resumed from an image of that. */
  get timeOrigin(): number {
    const present = Date.now() - now();
    return (origin = origin !== undefined && Math.abs(origin - present) < 50 ? origin : present);
  }

  mark(name: string, options?: object): PerformanceMark {
    return announce(new PerformanceMark(name, options));
  }

  measure(name: string, from?: Loose, to?: string): PerformanceMeasure {
    validateType(name, "name", "string");
    const { start, end = to, duration, detail } = typeof from === "object" && from ? from : { start: from, end: to, duration: undefined, detail: undefined };
    const last = end !== undefined ? timeOf(end) : start !== undefined && duration !== undefined ? timeOf(start) + duration : now();
    const first = start !== undefined ? timeOf(start) : duration !== undefined ? last - duration : 0;
    return announce(new PerformanceMeasure(name, "measure", first, last - first, structuredClone(detail)));
  }

  timerify(task: Loose, options?: { histogram?: { record(time: number): void } }): unknown {
    if (typeof task !== "function") throw invalidType("fn", "function", task);
    function timed(this: unknown, ...args: unknown[]): unknown {
      const began = now();
      const note = (): void => {
        options?.histogram?.record(Math.ceil((now() - began) * 1e6) || 1);
        announce(Object.assign(new PerformanceEntry(task.name, "function", began, now() - began, args), args));
      };
      const result = new.target ? Reflect.construct(task, args) : task.apply(this, args);
      return typeof result?.finally === "function" ? result.finally(note) : (note(), result);
    }
    return Object.defineProperties(timed, { name: { value: `timerified ${task.name}` }, length: { value: task.length } });
  }

  clearMarks(name?: string): void { clear("mark", name); }
  clearMeasures(name?: string): void { clear("measure", name); }
  getEntries(): PerformanceEntry[] { return new PerformanceObserverEntryList(timeline).getEntries(); }
  getEntriesByType(type: string): PerformanceEntry[] { return new PerformanceObserverEntryList(timeline).getEntriesByType(type); }
  getEntriesByName(name: string, type?: string): PerformanceEntry[] { return new PerformanceObserverEntryList(timeline).getEntriesByName(name, type); }

  /** This is Node's answer before its loop has started. */
  eventLoopUtilization(): object { return { idle: 0, active: 0, utilization: 0 }; }
  toJSON(): object { return { nodeTiming: this.nodeTiming, timeOrigin: this.timeOrigin, eventLoopUtilization: this.eventLoopUtilization() }; }

  markResourceTiming(): void {}
  clearResourceTimings(): void {}
  setResourceTimingBufferSize(): void {}
}
Object.assign(Performance.prototype, { now, nodeTiming: { name: "node", entryType: "node", startTime: 0, nodeStart: 0, bootstrapComplete: 0, loopStart: 0, loopExit: -1, idleTime: 0 } });

const classes = { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver, PerformanceObserverEntryList, PerformanceResourceTiming };
for (const [name, Kind] of Object.entries(classes)) asInterface(Kind, name);

export const performance = new Performance();
