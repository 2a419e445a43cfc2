// Where QuickJS differs from V8 in ways that servers notice.

import { bytes } from "./host";
import { matchStacks } from "./stack";

/**
 * The engine seeds Math.random when it is created, and an instance may be resumed from an image of that moment.
 * Drawing from the host keeps every instance's numbers its own.
 */
function drawFromHost(): void {
  let pool = new Uint32Array(0);
  let used = 0;
  Math.random = (): number => {
    if (used === pool.length) [pool, used] = [new Uint32Array(bytes("random", { length: 4096 }).buffer), 0];
    return ((pool[used++] >>> 5) * 2 ** 26 + (pool[used++] >>> 6)) / 2 ** 53;
  };
}

/** The engine's own methods ignore their options, a time zone included, and sort "Z" before "a". */
function honourFormats(): void {
  const dates = (): typeof import("./web/dates") => require("./web/dates");
  const methods = { toLocaleString: [true, true], toLocaleDateString: [true, false], toLocaleTimeString: [false, true] };
  for (const [name, [date, time]] of Object.entries(methods)) {
    Reflect.set(Date.prototype, name, function (this: Date, locale?: string, options?: Intl.DateTimeFormatOptions): string {
      if (Number.isNaN(this.getTime())) return "Invalid Date";
      const { DateTimeFormat, withDefaults, dateFields, timeFields } = dates();
      return new DateTimeFormat(locale, withDefaults(options, { ...(date && dateFields), ...(time && timeFields) })).format(this);
    });
  }
  for (const { prototype } of [Number, BigInt]) {
    Reflect.set(prototype, "toLocaleString", function (this: number, locale?: string, options?: Intl.NumberFormatOptions): string {
      return new (require("./web/numbers").NumberFormat)(locale, options).format(this.valueOf());
    });
  }
  let collation: typeof import("./web/collation") | undefined;
  Reflect.set(String.prototype, "localeCompare", function (this: string, other: unknown, _?: unknown, options?: Intl.CollatorOptions): number {
    return (collation ??= require("./web/collation"))!.compare(String(this), String(other), options);
  });
}

export function matchV8(): void {
  honourFormats();
  matchStacks();
  drawFromHost();
}
