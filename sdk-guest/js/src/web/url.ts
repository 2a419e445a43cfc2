// The standard's own URL classes, with the codes of Node's errors and its way to show them.

import { URL as Standard, URLSearchParams } from "whatwg-url";
import { coded } from "../errors";
import { named } from "../lazy";

const inspect = Symbol.for("nodejs.util.inspect.custom");

export const URL = new Proxy(named(Standard, "URL"), {
  construct(target, args, made): object {
    try {
      return Reflect.construct(target, args, made);
    } catch (error) {
      if (!/^Invalid (base )?URL/.test((error as Error)?.message)) throw error;
      const [input, base] = args;
      throw Object.assign(coded(TypeError, "ERR_INVALID_URL", "Invalid URL"), { input: `${input}` }, base === undefined ? {} : { base: `${base}` });
    }
  },
});

const fields = "href origin protocol username password host hostname port pathname search searchParams hash".split(" ");

function hide(target: object, members: object): void {
  for (const name of Reflect.ownKeys(members)) Object.defineProperty(target, name, { value: Reflect.get(members, name), writable: true, configurable: true });
}

hide(Standard, {
  createObjectURL: (blob: unknown): string => require("./blob").createObjectURL(blob),
  revokeObjectURL: (url: string): void => void require("./blob").objectURLs.delete(`${url}`),
});
hide(Standard.prototype, {
  constructor: URL,
  [inspect](this: Loose, _: number, options: object, show: Loose): string {
    return `${this.constructor.name} ${show(Object.fromEntries(fields.map((name) => [name, this[name]])), options)}`;
  },
});
hide(URLSearchParams.prototype, {
  [inspect](this: URLSearchParams, _: number, options: object, show: Loose): string {
    const pairs = Array.from(this, ([name, value]) => `${show(name, options)} => ${show(value, options)}`);
    return `URLSearchParams {${pairs.length > 0 ? ` ${pairs.join(", ")} ` : ""}}`;
  },
});

export { URLSearchParams };
