// The engine has no locale data. This is the part of Intl that servers commonly use, with English words.

import { unavailable } from "../node/unavailable";
import { compare } from "./collation";
import { DateTimeFormat } from "./dates";
import { getCanonicalLocales, Locale } from "./locales";
import { NumberFormat } from "./numbers";

const noData = "there is no locale data";

class English<Options extends object> {
  readonly #options: Partial<Options>;

  constructor(_?: unknown, options: Partial<Options> = {}) {
    this.#options = { ...options };
  }

  resolvedOptions(): Partial<Options> & { locale: string } {
    return { locale: "en-US", ...this.#options };
  }
}

class Collator extends English<Intl.CollatorOptions> {
  get compare(): (a: unknown, b: unknown) => number {
    const options = this.resolvedOptions();
    return (a, b) => compare(String(a), String(b), options);
  }
}

const segments = {
  // As far as marks, joiners, tags and flags decide what is seen as one character.
  grapheme: /\r\n|\p{RI}{2}|[^](?:[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}]|\u200d\p{Extended_Pictographic}?)*/gu,
  word: /\r\n| +|[\p{L}\p{N}\p{M}_]+(?:(?:(?<=\p{L})['’.](?=\p{L})|(?<=\p{N})[.,](?=\p{N}))[\p{L}\p{N}\p{M}_]+)*|[^]\p{M}*/gu,
  sentence: /[^]+?(?:[.!?]+["')\]]*\s+(?=\P{Ll})|\n|$)/gu,
};

class Segmenter extends English<Intl.SegmenterOptions> {
  segment(given: unknown): Iterable<object> & { containing(index: number): object | undefined } {
    const [input, { granularity = "grapheme" }] = [`${given}`, this.resolvedOptions()];
    const all = (): IteratorObject<{ segment: string; index: number }> =>
      input.matchAll(segments[granularity]).map(({ 0: segment, index }) => ({ segment, index, input, ...(granularity === "word" && { isWordLike: /[\p{L}\p{N}]/u.test(segment) }) }));
    return { [Symbol.iterator]: all, containing: (at = 0) => all().find(({ segment, index }) => at >= index && at < index + segment.length) };
  }
}

class ListFormat extends English<Intl.ListFormatOptions> {
  format([...items]: Iterable<string> = []): string {
    const { type = "conjunction", style = "long" } = this.resolvedOptions();
    const word = type === "disjunction" ? "or" : type === "conjunction" && { long: "and", short: "&", narrow: "" }[style];
    if (!word) return items.join(type === "unit" && style === "narrow" ? " " : ", ");
    return items.length < 3 ? items.join(` ${word} `) : `${items.slice(0, -1).join(", ")}, ${word} ${items.at(-1)}`;
  }
}

class PluralRules extends English<Intl.PluralRulesOptions> {
  select(count: number): string {
    const size = Math.abs(count);
    if (this.resolvedOptions().type !== "ordinal") return size === 1 ? "one" : "other";
    return (Math.floor(size / 10) % 10 !== 1 && ["", "one", "two", "few"][size % 10]) || "other";
  }
}

const shortPeriods: Record<string, string> = { second: "sec.", minute: "min.", hour: "hr.", week: "wk.", month: "mo.", quarter: "qtr.", year: "yr." };

class RelativeTimeFormat extends English<Intl.RelativeTimeFormatOptions> {
  format(count: number, given: string): string {
    const [{ numeric, style = "long" }, unit] = [this.resolvedOptions(), given.replace(/s$/, "")];
    if (unit !== "day" && !shortPeriods[unit]) throw new RangeError(`Invalid unit argument for format() '${given}'`);
    const short = style !== "long" && shortPeriods[unit];
    const [name, isClock] = [short || unit, ["second", "minute", "hour"].includes(unit)];
    const near = unit === "day" ? ["yesterday", "today", "tomorrow"] : isClock ? ["", unit === "second" ? "now" : `this ${unit}`] : ["last", "this", "next"].map((word) => `${word} ${name}`);
    if (numeric === "auto" && near[count + 1]) return near[count + 1];
    const amount = `${new NumberFormat().format(Math.abs(count))} ${name}${short || Math.abs(count) === 1 ? "" : "s"}`;
    return count < 0 || Object.is(count, -0) ? `${amount} ago` : `in ${amount}`;
  }
}

/** It knows no name, so it gives what Node gives for a code that it does not know. */
class DisplayNames extends English<Intl.DisplayNamesOptions> {
  of(code: string): string | undefined {
    return this.resolvedOptions().fallback === "none" ? undefined : code;
  }
}

function supportedValuesOf(key: string): string[] {
  if (key === "timeZone") return [...require("@vvo/tzdb/time-zones-names.json")];
  return { calendar: ["gregory"], numberingSystem: ["latn"] }[key] ?? unavailable(`Intl.supportedValuesOf("${key}")`, noData)();
}

const intl: Record<string | symbol, unknown> = { [Symbol.toStringTag]: "Intl", Locale, getCanonicalLocales, supportedValuesOf };

for (const [name, Kind] of Object.entries<Loose>({ Collator, DateTimeFormat, DisplayNames, ListFormat, NumberFormat, PluralRules, RelativeTimeFormat, Segmenter })) {
  Object.defineProperties(Kind, { name: { value: name }, supportedLocalesOf: { value: getCanonicalLocales, writable: true, configurable: true } });
  Object.defineProperty(Kind.prototype, Symbol.toStringTag, { value: `Intl.${name}`, configurable: true });
  // The oldest of them may be called without `new`.
  intl[name] = new Proxy(Kind, { apply: (_, __, args) => Reflect.construct(Kind, args) });
}

export default intl;
