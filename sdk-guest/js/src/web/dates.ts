// Intl.DateTimeFormat, in any time zone that the host knows.

import { query } from "../host";
import { type Customs, customsOf } from "./locales";

type Options = Intl.DateTimeFormatOptions;
type Part = Intl.DateTimeFormatPart;
/** A part, or the text between two. */
type Piece = Part | string;

const months = "January February March April May June July August September October November December".split(" ");
const weekdays = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

export const dateFields: Options = { year: "numeric", month: "numeric", day: "numeric" };
export const timeFields: Options = { hour: "numeric", minute: "2-digit", second: "2-digit" };

const dateStyles: Record<string, Options> = {
  full: { ...dateFields, weekday: "long", month: "long" },
  long: { ...dateFields, month: "long" },
  medium: { ...dateFields, month: "short" },
  short: { ...dateFields, year: "2-digit" },
};
const timeStyles: Record<string, Options> = {
  full: { ...timeFields, timeZoneName: "long" },
  long: { ...timeFields, timeZoneName: "short" },
  medium: timeFields,
  short: { hour: "numeric", minute: "2-digit" },
};

const hasDate = (o: Options): boolean => Boolean(o.weekday || o.year || o.month || o.day || o.dateStyle);
const hasTime = (o: Options): boolean => Boolean(o.hour || o.minute || o.second || o.fractionalSecondDigits || o.timeStyle);

/** Adds the fields that a method shows unless the options choose among them. */
export function withDefaults(options: Options = {}, fields: Options): Options {
  const chosen = (fields.day && hasDate(options)) || (fields.hour && hasTime(options));
  return chosen ? options : { ...options, ...fields };
}

function zoneAt(name: string, time: number): { offset: number; abbreviation: string } {
  const [, sign, hours, minutes = 0] = /^([+-])([01]\d|2[0-3]):?([0-5]\d)?$/.exec(name) ?? [];
  if (sign) return { offset: Number(`${sign}60`) * (Number(hours) * 60 + Number(minutes)), abbreviation: "" };
  try {
    return query("zoneAt", { name, position: Math.floor(time / 1000) });
  } catch {
    throw new RangeError(`Invalid time zone specified: ${name}`);
  }
}

function number(type: Part["type"], value: number, style?: string): Part[] {
  return style ? [{ type, value: style === "2-digit" ? String(value % 100).padStart(2, "0") : String(value) }] : [];
}

function word(type: Part["type"], value: string, style?: string): Part[] {
  return style ? [{ type, value: value.slice(0, { short: 3, narrow: 1 }[style]) }] : [];
}

const join = (between: string, ...groups: Piece[][]): Piece[] =>
  groups.filter((group) => group.length > 0).flatMap((group, i) => (i > 0 ? [between, ...group] : group));

function datePieces(at: Date, o: Options, { date: pattern }: Customs): Piece[] {
  const month = at.getUTCMonth();
  const [weekday, dayFirst] = [word("weekday", weekdays[at.getUTCDay()], o.weekday), pattern.startsWith("d")];
  const year = join(" ", number("year", at.getUTCFullYear(), o.year), o.era ? [{ type: "era", value: at.getUTCFullYear() > 0 ? "AD" : "BC" }] : []);
  if (o.month && o.month !== "numeric" && o.month !== "2-digit") {
    const [day, name] = [number("day", at.getUTCDate(), o.day), word("month", months[month], o.month)];
    const date = dayFirst ? join(" ", day, name, year) : join(o.day ? ", " : " ", join(" ", name, day), year);
    return join(dayFirst && (o.weekday === "long" || !o.year) ? " " : ", ", weekday, date);
  }
  const style = (field: string, given?: string): string | undefined => (given && field.length > 1 && o.month && (o.day || o.year) ? "2-digit" : given);
  const fields = pattern.match(/\w+/g)!.map((field) => {
    return field === "y" ? year : field[0] === "M" ? number("month", month + 1, style(field, o.month)) : number("day", at.getUTCDate(), style(field, o.day));
  });
  return join(", ", weekday, join(/\W/.exec(pattern)![0], ...fields));
}

function timePieces(at: Date, o: Options, customs: Customs): Piece[] {
  const [hour, twelve] = [at.getUTCHours(), o.hourCycle === "h12" || o.hourCycle === "h11"];
  const shown = { h11: hour % 12, h12: hour % 12 || 12, h23: hour, h24: hour || 24 }[o.hourCycle!];
  const fraction = String(at.getUTCMilliseconds()).padStart(3, "0").slice(0, o.fractionalSecondDigits ?? 0);
  const clock = join(
    ":",
    number("hour", shown, twelve || customs.hour === "H" ? o.hour : o.hour && "2-digit"),
    number("minute", at.getUTCMinutes(), o.minute && (o.hour || o.second ? "2-digit" : "numeric")),
    number("second", at.getUTCSeconds(), o.second && (o.minute ? "2-digit" : "numeric")),
  );
  const exact = join(customs.decimal, clock, fraction ? [{ type: "fractionalSecond", value: fraction }] : []);
  return join(" ", exact, word("dayPeriod", customs.periods[Number(hour >= 12)], twelve ? o.hour : undefined));
}

const americanZones: Record<string, string> = { AK: "Alaska", A: "Atlantic", E: "Eastern", C: "Central", M: "Mountain", P: "Pacific" };

/** Only North America's zones have names here. Libraries read the offset out of the other forms. */
function zoneName(name: string, time: number, style = ""): string {
  const { offset, abbreviation } = zoneAt(name, time);
  const [, american, season] = /^(?:America|US)\/.* (AK|[AECMP])([SD])T$/.exec(`${name} ${abbreviation}`) ?? [];
  if (style === "long" && (american || name === "UTC")) return american ? `${americanZones[american]} ${season === "S" ? "Standard" : "Daylight"} Time` : "Coordinated Universal Time";
  if (!style.endsWith("Offset") && (american || name === "UTC")) return abbreviation;
  const [hours, minutes] = [Math.floor(Math.abs(offset) / 3600), Math.floor(Math.abs(offset) / 60) % 60];
  const padded = (n: number): string => String(n).padStart(2, "0");
  const amount = style.startsWith("long") ? `${padded(hours)}:${padded(minutes)}` : hours + (minutes ? `:${padded(minutes)}` : "");
  return offset ? `GMT${offset < 0 ? "-" : "+"}${amount}` : "GMT";
}

export class DateTimeFormat {
  readonly #options: Options & { timeZone: string };
  readonly #customs: ReturnType<typeof customsOf>;

  constructor(locales?: unknown, given: Options = {}) {
    this.#customs = customsOf(locales);
    const asked = hasTime(given) ? given : withDefaults(given, dateFields);
    const o = { ...dateStyles[asked.dateStyle ?? ""], ...timeStyles[asked.timeStyle ?? ""], ...asked };
    if (o.dateStyle === "short" && this.#customs.date !== "M/d/y") o.year = "numeric";
    const [twelve, timeZone] = [this.#customs.hour === "h", o.timeZone?.replace(/^(Etc\/)?(UTC|GMT)$/i, "UTC") ?? query<string>("zone")];
    const hourCycle = o.hour12 === undefined ? (o.hourCycle ?? (twelve ? "h12" : "h23")) : o.hour12 ? "h12" : "h23";
    this.#options = { ...o, timeZone, ...(o.hour && { hourCycle, hour12: hourCycle.startsWith("h1") }) };
    zoneAt(timeZone, 0); // An unknown zone fails here, as on Node.
  }

  formatToParts(date: Date | number = Date.now()): Part[] {
    const [time, o, customs] = [Number(date), this.#options, this.#customs];
    if (!Number.isFinite(time)) throw new RangeError("Invalid time value");
    const at = new Date(time + zoneAt(o.timeZone, time).offset * 1000);
    const zone: Part[] = o.timeZoneName ? [{ type: "timeZoneName", value: zoneName(o.timeZone, time, o.timeZoneName) }] : [];
    const between = o.month === "long" ? " at " : o.month || o.year || o.day ? customs.between : " ";
    const pieces = join(between, datePieces(at, o, customs), join(" ", timePieces(at, o, customs), zone));
    return pieces.map((piece) => (typeof piece === "string" ? { type: "literal", value: piece } : piece));
  }

  /** It is bound, since it is often passed to `map`. */
  get format(): (date?: Date | number) => string {
    return (date) => this.formatToParts(date).reduce((text, part) => text + part.value, "");
  }

  formatRange(from: Date | number, to: Date | number): string {
    return [...new Set([from, to].map(this.format))].join("\u2009–\u2009");
  }

  resolvedOptions(): object {
    return { locale: this.#customs.locale, calendar: "gregory", numberingSystem: "latn", ...this.#options };
  }
}
