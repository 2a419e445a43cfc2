// util.MIMEType.

import { coded } from "../errors";

const isToken = (text: string): boolean => /^[\w!#$%&'*+.^`|~-]+$/.test(text);

function token(given: unknown, part: string): string {
  const text = `${given}`;
  if (!isToken(text)) throw coded(TypeError, "ERR_INVALID_MIME_SYNTAX", `The MIME syntax for a ${part} in "${text}" is invalid`);
  return text;
}

export class MIMEParams extends Map<string, string> {
  override get(name: string): Loose {
    return super.get(name) ?? null;
  }

  override set(name: string, value: string): this {
    return super.set(token(name, "parameter name"), `${value}`);
  }

  override toString(): string {
    return Array.from(this, ([name, value]) => `${name}=${isToken(value) ? value : `"${value.replace(/["\\]/g, "\\$&")}"`}`).join(";");
  }

  toJSON(): string {
    return this.toString();
  }
}

export class MIMEType {
  #type = "";
  #subtype = "";
  readonly params = new MIMEParams();

  constructor(input: unknown) {
    const [, type, subtype = "", rest] = /^([^/]*)(?:\/([^;]*))?([^]*)$/.exec(`${input}`.trim())!;
    this.type = type;
    this.subtype = subtype.trimEnd();
    for (const [, name, quoted, bare] of rest.matchAll(/;\s*([^;=]*)(?:=(?:"((?:[^"\\]|\\[^])*)"?[^;]*|([^;]*)))?/g)) {
      const [key, value] = [name.toLowerCase(), quoted?.replace(/\\([^])/g, "$1") ?? (bare?.trimEnd() || undefined)];
      if (value !== undefined && isToken(key) && !this.params.has(key)) this.params.set(key, value);
    }
  }

  get type(): string {
    return this.#type;
  }

  set type(value: string) {
    this.#type = token(value, "type").toLowerCase();
  }

  get subtype(): string {
    return this.#subtype;
  }

  set subtype(value: string) {
    this.#subtype = token(value, "subtype").toLowerCase();
  }

  get essence(): string {
    return `${this.#type}/${this.#subtype}`;
  }

  toString(): string {
    return this.params.size > 0 ? `${this.essence};${this.params}` : this.essence;
  }

  toJSON(): string {
    return this.toString();
  }
}
