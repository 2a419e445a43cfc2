// How the locales that servers name most write numbers, dates and times in figures. Words are always English.

export interface Customs {
  /** A date in figures. A doubled letter always has two digits. */
  date: string;
  /** What stands between a date and a time. */
  between: string;
  /** The hour: "h" counts to 12, and "HH" always has two digits. */
  hour: "h" | "H" | "HH";
  periods: string[];
  group: string;
  decimal: string;
}

const english: Customs = { date: "M/d/y", between: ", ", hour: "h", periods: ["AM", "PM"], group: ",", decimal: "." };
const continental = { hour: "HH", group: ".", decimal: "," } as const;

const known: Record<string, Partial<Customs>> = {
  "en-AU": { date: "dd/MM/y", periods: ["am", "pm"] },
  "en-CA": { date: "y-MM-dd", periods: ["a.m.", "p.m."] },
  "en-GB": { date: "dd/MM/y", hour: "HH", periods: ["am", "pm"] },
  "fr-CA": { ...continental, date: "y-MM-dd", between: " ", group: "\u00a0" },
  de: { ...continental, date: "d.M.y" },
  fr: { ...continental, date: "dd/MM/y", between: " ", group: "\u202f" },
  ja: { date: "y/M/d", between: " ", hour: "H" },
  nl: { ...continental, date: "d-M-y" },
  pt: { ...continental, date: "dd/MM/y" },
  ru: { ...continental, date: "dd.MM.y", group: "\u00a0" },
  sv: { ...continental, date: "y-MM-dd", between: " ", group: "\u00a0" },
  zh: { date: "y/M/d", between: " ", hour: "HH" },
};

const shape = /^([a-z]{2,3})(?:-([a-z]{4}))?(?:-([a-z]{2}|\d{3}))?((?:-[a-z\d]{1,8})*)$/i;

export class Locale {
  readonly language: string;
  readonly script: string | undefined;
  readonly region: string | undefined;
  readonly baseName: string;
  readonly #rest: string;

  constructor(tag: unknown, options?: { script?: string; region?: string }) {
    const [, language, givenScript, givenRegion, rest] = shape.exec(`${tag}`) ?? [];
    if (!language) throw new RangeError("Incorrect locale information provided");
    this.language = language.toLowerCase();
    this.script = (options?.script ?? givenScript)?.toLowerCase().replace(/./, (first) => first.toUpperCase());
    this.region = (options?.region ?? givenRegion)?.toUpperCase();
    this.baseName = [this.language, this.script, this.region].filter(Boolean).join("-");
    this.#rest = rest.toLowerCase();
  }

  toString(): string {
    return this.baseName + this.#rest;
  }
}

export const getCanonicalLocales = (locales: unknown = []): string[] => [...new Set([locales].flat().map((tag) => String(new Locale(tag))))];

/** The customs of the first locale, or those of en-US if it is not known. */
export function customsOf(locales: unknown): Customs & { locale: string } {
  const [first] = [locales ?? []].flat();
  if (first === undefined || first === "en-US" || first === "default") return { ...english, locale: "en-US" };
  const { language, region, baseName } = new Locale(first);
  const found = known[`${language}-${region}`] ?? known[language];
  return { ...english, ...found, locale: found || baseName === "en" ? baseName : "en-US" };
}
