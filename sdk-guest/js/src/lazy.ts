/** Defines properties whose values are made on first use, so that a server pays only for what it touches. */
export function defineLazily(target: object, makers: Record<string, () => unknown>, enumerable = false): void {
  for (const [name, make] of Object.entries(makers)) {
    const settle = (value: unknown): unknown => {
      Object.defineProperty(target, name, { value, enumerable, writable: true, configurable: true });
      return value;
    };
    Object.defineProperty(target, name, { enumerable, configurable: true, get: () => settle(make()), set: settle });
  }
}

/** Gives a function back the name that bundling has numbered, as in "URL2". Libraries test for names. */
export function named<T>(value: T, name: string): T {
  if (typeof value === "function" && value.name !== name && value.name.replace(/^_|\d+$/g, "") === name) Object.defineProperty(value, "name", { value: name });
  return value;
}
