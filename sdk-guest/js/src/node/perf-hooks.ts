import { validateInteger } from "../errors";
import { now } from "../host";
import * as timeline from "../web/performance";

/** Values are kept to three figures, as on Node, so their number stays small. */
class Histogram {
  readonly exceeds = 0;
  #counts = new Map<number, number>();
  #last: number | undefined;

  #sum(of: (value: number) => number): number {
    return this.#counts.entries().reduce((sum, [value, count]) => sum + of(value) * count, 0);
  }

  get count(): number { return this.#sum(() => 1); }
  get min(): number { return Math.min(2 ** 63, ...this.#counts.keys()); }
  get max(): number { return Math.max(0, ...this.#counts.keys()); }
  get mean(): number { return this.#sum((value) => value) / this.count; }

  get stddev(): number {
    const { mean } = this;
    return Math.sqrt(this.#sum((value) => (value - mean) ** 2) / this.count);
  }

  get percentiles(): Map<number, number> {
    return new Map([0, 50, 75, 100].map((share) => [share, this.percentile(share)]));
  }

  percentile(share: number): number {
    let left = (this.count * share) / 100;
    return [...this.#counts].toSorted(([a], [b]) => a - b).find(([, count]) => (left -= count) <= 0)?.[0] ?? 0;
  }

  record(given: number | bigint): void {
    const exact = validateInteger(typeof given === "bigint" ? Number(given) : given, "val", 1);
    const value = exact < 2048 ? exact : Number(exact.toPrecision(3));
    this.#counts.set(value, (this.#counts.get(value) ?? 0) + 1);
  }

  recordDelta(): void {
    const before = this.#last;
    this.#last = now();
    if (before !== undefined) this.record(Math.ceil((this.#last - before) * 1e6) || 1);
  }

  add(other: Histogram): void {
    for (const [value, count] of other.#counts) this.#counts.set(value, (this.#counts.get(value) ?? 0) + count);
  }

  reset(): void {
    this.#counts.clear();
  }
}

export default {
  ...timeline,
  constants: require("unenv/node/internal/perf_hooks/constants"),
  createHistogram: (): Histogram => new Histogram(),
  // It takes no samples: a server stands still between calls, which would look like overload.
  monitorEventLoopDelay: (): object => Object.assign(new Histogram(), { enable: () => true, disable: () => true }),
};
