export type HeadersInit = Iterable<readonly string[]> | Record<string, string>;

function checkName(given: unknown): string {
  const name = String(given);
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new TypeError(`"${name}" is an invalid header name.`);
  return name.toLowerCase();
}

function checkValue(value: unknown): string {
  const text = String(value).trim();
  if (/[\r\n]/.test(text)) throw new TypeError("A header value cannot hold a line break.");
  return text;
}

export class Headers {
  #values = new Map<string, string[]>();

  constructor(init?: HeadersInit | null) {
    if (!init) return;
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  append(name: string, value: string): void {
    const key = checkName(name);
    this.#values.set(key, [...(this.#values.get(key) ?? []), checkValue(value)]);
  }

  set(name: string, value: string): void {
    this.#values.set(checkName(name), [checkValue(value)]);
  }

  get(name: string): string | null {
    return this.#values.get(checkName(name))?.join(", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  has(name: string): boolean {
    return this.#values.has(checkName(name));
  }

  delete(name: string): void {
    this.#values.delete(checkName(name));
  }

  *entries(): Generator<[string, string]> {
    for (const name of [...this.#values.keys()].toSorted()) {
      for (const value of name === "set-cookie" ? this.getSetCookie() : [this.get(name)!]) yield [name, value];
    }
  }

  keys(): Iterator<string> {
    return this.entries().map(([name]) => name);
  }

  values(): Iterator<string> {
    return this.entries().map(([, value]) => value);
  }

  forEach(visit: (value: string, name: string, headers: Headers) => void, self?: unknown): void {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }

  [Symbol.iterator](): Generator<[string, string]> {
    return this.entries();
  }

  [Symbol.for("nodejs.util.inspect.custom")](_: number, options: object, inspect: (value: unknown, options: object) => string): string {
    return `Headers ${inspect(Object.fromEntries(this), options)}`;
  }

  get [Symbol.toStringTag](): string {
    return "Headers";
  }
}
