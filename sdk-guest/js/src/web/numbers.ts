// Intl.NumberFormat. Signs, currencies and units stand where they do in English.

import { customsOf } from "./locales";

type Options = Intl.NumberFormatOptions;
type Part = { type: string; value: string };

const currencySigns: Record<string, string> = { USD: "$", EUR: "€", GBP: "£", JPY: "¥", INR: "₹", KRW: "₩", CNY: "CN¥", CAD: "CA$", AUD: "A$", BRL: "R$", MXN: "MX$" };
const magnitudes = { short: ["", "K", "M", "B", "T"], long: ["", " thousand", " million", " billion", " trillion"] };
const shortUnits: Record<string, string> = {
  byte: "byte", kilobyte: "kB", megabyte: "MB", gigabyte: "GB", terabyte: "TB", millisecond: "ms", second: "sec", minute: "min", hour: "hr",
  meter: "m", kilometer: "km", mile: "mi", gram: "g", kilogram: "kg", liter: "L",
};

/** A number as its digits, and the power of ten of the first. They are those that it prints with, so 1.005 rounds up. */
type Decimal = [digits: string, exponent: number];

function decimalOf(value: number | bigint): Decimal {
  if (typeof value === "bigint") return [String(value), String(value).length - 1];
  const [mantissa, exponent] = value.toExponential().split("e");
  return [mantissa.replace(".", ""), Number(exponent)];
}

/** Rounds a half up, and returns the whole part and the fraction without its last zeros. */
function rounded([digits, exponent]: Decimal, places: number): [string, string] {
  const kept = exponent + 1 + places;
  const scaled = kept < 0 ? 0n : BigInt(digits.padEnd(kept, "0").slice(0, kept)) + BigInt(digits[kept] >= "5");
  const text = String(scaled * 10n ** BigInt(Math.max(-places, 0))).padStart(places + 1, "0");
  return places > 0 ? [text.slice(0, -places), text.slice(-places).replace(/0+$/, "")] : [text, ""];
}

export class NumberFormat {
  readonly #options: Options & { minimumFractionDigits: number; maximumFractionDigits: number };
  readonly #customs: ReturnType<typeof customsOf>;
  /** A compact number without other wishes has at least two figures. */
  readonly #brief: boolean;

  constructor(locales?: unknown, given: Options = {}) {
    const { style = "decimal", notation = "standard", minimumFractionDigits: least, maximumFractionDigits: most } = given;
    const currency = given.currency?.toUpperCase();
    if (style === "currency" && !currency) throw new TypeError("Currency code is required with currency style.");
    const usual = style === "currency" && notation === "standard" && currency !== "JPY" && currency !== "KRW" ? 2 : 0;
    const minimumFractionDigits = least ?? Math.min(usual, most ?? usual);
    const maximumFractionDigits = most ?? Math.max(minimumFractionDigits, style === "decimal" || style === "unit" ? 3 : usual);
    if (!(minimumFractionDigits >= 0 && minimumFractionDigits <= maximumFractionDigits && maximumFractionDigits <= 100)) throw new RangeError("maximumFractionDigits value is out of range.");
    this.#options = { ...given, style, notation, ...(currency && { currency }), minimumFractionDigits, maximumFractionDigits };
    this.#customs = customsOf(locales);
    this.#brief = notation === "compact" && least === undefined && most === undefined;
  }

  #figures(number: Decimal): [whole: string, fraction: string] {
    const { minimumSignificantDigits: least, maximumSignificantDigits: most, minimumFractionDigits, maximumFractionDigits } = this.#options;
    if (least === undefined && most === undefined) {
      const [whole, fraction] = rounded(number, this.#brief ? Math.max(1 - number[1], 0) : maximumFractionDigits);
      return [whole, fraction.padEnd(minimumFractionDigits, "0")];
    }
    const [whole, fraction] = rounded(number, (most ?? 21) - 1 - number[1]);
    return [whole, fraction.padEnd((least ?? 1) - (whole === "0" ? number[1] + 1 : whole.length), "0")];
  }

  #magnitude(size: number | bigint): Part[] {
    if (Number.isNaN(size) || size === Infinity) return [size === Infinity ? { type: "infinity", value: "∞" } : { type: "nan", value: "NaN" }];
    const { style, notation, useGrouping, minimumIntegerDigits = 1, compactDisplay = "short" } = this.#options;
    const [digits, power] = decimalOf(size);
    const exponent = size && style === "percent" ? power + 2 : power;
    const step = notation === "scientific" ? 1 : 3;
    const limit = (shift: number): number => (notation === "standard" ? 0 : notation === "compact" ? Math.min(Math.max(shift, 0), 12) : shift);
    let shift = limit(Math.floor(exponent / step) * step);
    if (this.#figures([digits, exponent - shift])[0].length > step) shift = limit(shift + step); // as 999,999 becomes 1M
    const [whole, fraction] = this.#figures([digits, exponent - shift]);
    const padded = whole.padStart(minimumIntegerDigits, "0");
    const groups = useGrouping === false || (notation === "compact" && padded.length < 5) ? [padded] : padded.split(/(?=(?:\d{3})+$)/);
    const parts = groups.flatMap((value, i) => [...(i > 0 ? [{ type: "group", value: this.#customs.group }] : []), { type: "integer", value }]);
    if (fraction) parts.push({ type: "decimal", value: this.#customs.decimal }, { type: "fraction", value: fraction });
    if (notation === "compact" && shift) parts.push({ type: "compact", value: magnitudes[compactDisplay][shift / 3] });
    else if (notation !== "compact" && notation !== "standard") parts.push({ type: "exponentSeparator", value: "E" }, { type: "exponentInteger", value: String(shift) });
    return parts;
  }

  formatToParts(given?: unknown): Part[] {
    const value = typeof given === "bigint" ? given : Number(given);
    const { style, currency, currencyDisplay = "symbol", unit, unitDisplay, signDisplay = "auto" } = this.#options;
    const negative = value < 0 || Object.is(value, -0);
    const parts = this.#magnitude(negative ? -value : value);
    const zero = !parts.some((part) => /[1-9∞]/.test(part.value));
    if (style === "percent") parts.push({ type: "percentSign", value: "%" });
    if (style === "unit") {
      const short = unitDisplay === "long" ? undefined : shortUnits[unit!];
      parts.push({ type: "literal", value: " " }, { type: "unit", value: short ?? unit + (value === 1 ? "" : "s") });
    }
    if (style === "currency") {
      const sign = currencyDisplay.endsWith("ymbol") && currencySigns[currency!];
      parts.unshift({ type: "currency", value: sign || currency! }, ...(sign ? [] : [{ type: "literal", value: "\u00a0" }]));
    }
    if (signDisplay === "never" || (zero && (signDisplay === "exceptZero" || signDisplay === "negative"))) return parts;
    if (negative) parts.unshift({ type: "minusSign", value: "-" });
    else if (signDisplay === "always" || signDisplay === "exceptZero") parts.unshift({ type: "plusSign", value: "+" });
    return parts;
  }

  /** It is bound, since it is often passed to `map`. */
  get format(): (value?: unknown) => string {
    return (value) => this.formatToParts(value).reduce((text, part) => text + part.value, "");
  }

  resolvedOptions(): object {
    return { locale: this.#customs.locale, numberingSystem: "latn", ...this.#options };
  }
}
