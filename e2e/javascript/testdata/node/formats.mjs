// Intl, and the methods that use it.

const moments = [new Date("2024-03-05T00:07:09.045Z"), new Date("2024-11-25T17:30:00Z")];
const plain = (text) => text.replaceAll("\u202f", " ");

export function datesInFigures() {
  const locales = ["en-US", "en-GB", "en-CA", "en-AU", "sv-SE", "de-DE", "fr-FR", "ja-JP", "nl-NL", "pt-BR", "ru-RU", "zh-CN"];
  const padded = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZone: "Asia/Kolkata" };
  return locales.flatMap((locale) => moments.map((at) => plain([locale, at.toLocaleString(locale), at.toLocaleDateString(locale), at.toLocaleString(locale, padded)].join(" | "))));
}

export function datesInEnglish() {
  const choices = [
    { dateStyle: "full", timeStyle: "full", timeZone: "America/New_York" },
    { dateStyle: "medium", timeStyle: "short" },
    { weekday: "short", month: "short", day: "numeric" },
    { hour: "2-digit", minute: "2-digit", hour12: false },
    { minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2 },
    { year: "numeric", month: "2-digit", day: "2-digit", era: "short" },
    { hour: "numeric", timeZone: "+05:45", timeZoneName: "longOffset" },
  ];
  const { timeZone, locale } = Intl.DateTimeFormat().resolvedOptions();
  return [
    choices.flatMap((options) => moments.map(new Intl.DateTimeFormat("en-US", options).format).map(plain)),
    moments[0].toLocaleDateString("en-GB", { dateStyle: "long" }),
    [timeZone, locale, Intl.DateTimeFormat() instanceof Intl.DateTimeFormat, Intl.supportedValuesOf("timeZone").includes("Europe/Oslo")],
  ];
}

export function numbers() {
  const choices = [
    {},
    { style: "currency", currency: "USD" },
    { style: "currency", currency: "CHF", maximumFractionDigits: 0 },
    { style: "percent", minimumFractionDigits: 1, signDisplay: "exceptZero" },
    { notation: "compact" },
    { notation: "compact", compactDisplay: "long", maximumFractionDigits: 2 },
    { notation: "scientific" },
    { maximumSignificantDigits: 3, minimumSignificantDigits: 2 },
    { style: "unit", unit: "megabyte", minimumIntegerDigits: 2 },
  ];
  const values = [0, 1.005, -0.00004, 12.5, 999_999, 1234.5678, -15_300_000, 1e21, 12345678901234567890n];
  return [choices.map((options) => values.map((value) => value.toLocaleString("en-US", options)).join(" ")), ["de", "fr", "sv"].map((locale) => (1234567.5).toLocaleString(locale))];
}

export function words() {
  const relative = (options) => ["second", "hour", "day", "months"].flatMap((unit) => [-2, -1, 0, 1].map((count) => new Intl.RelativeTimeFormat("en", options).format(count, unit))).join();
  const split = (granularity, text) => Array.from(new Intl.Segmenter("en", { granularity }).segment(text), ({ segment }) => segment);
  return [
    [{}, { numeric: "auto" }, { style: "short" }].map(relative),
    [1, 2, 3, 11, 22].map((count) => `${new Intl.PluralRules("en").select(count)} ${new Intl.PluralRules("en", { type: "ordinal" }).select(count)}`),
    [{}, { type: "disjunction" }, { type: "unit" }].map((options) => new Intl.ListFormat("en", options).format(["a", "b", "c"])),
    [split("grapheme", "e\u0301👩‍👩‍👧🇳🇴"), split("word", "It's 3.5 km, no?"), split("sentence", "One. Two e.g. three! Four")],
    [Intl.getCanonicalLocales(["EN-us", "zh-hant-tw"]), new Intl.Locale("pt-br").region],
  ];
}
