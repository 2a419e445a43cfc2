/** Node's older classes can be called without `new`. */
export function callable<T extends new (...args: Loose[]) => object>(Class: T): T {
  return new Proxy(Class, { apply: (_, __, args) => new Class(...args) });
}
