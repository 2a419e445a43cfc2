// What a sandbox cannot offer loads without complaint, and throws when it is used.

export const noPrograms = "a plugin cannot start other programs";
export const noListening = "a plugin cannot listen for connections";

/** A function, or a class to extend, that throws an error which names it and says why. */
export function unavailable(name: string, reason: string): () => never {
  return function () {
    throw Object.assign(new Error(`${name} is not available in mcprun: ${reason}`), { code: "ERR_MCPRUN_UNAVAILABLE" });
  };
}

/** Makes an unavailable function of each of the names, which spaces separate. */
export function unavailableExports(module: string, names: string, reason = "the sandbox does not provide it"): Record<string, () => never> {
  const named = (name: string): () => never => Object.defineProperty(unavailable(`${module}.${name}`, reason), "name", { value: name });
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, named(name)]));
}

/** A module in which every name that `working` lacks is unavailable. */
export function unavailableModule(name: string, working: object = {}, reason?: string): object {
  const rest = new Proxy(
    {},
    {
      get(plain, key): unknown {
        if (typeof key === "symbol" || key in plain) return Reflect.get(plain, key);
        if (key === "then" || key === "default" || key === "toJSON" || key.startsWith("_")) return undefined;
        if (key === "constants") return {};
        if (key === "promises") return unavailableModule(name, {}, reason);
        return unavailable(`${name}.${key}`, reason ?? "the sandbox does not provide it");
      },
    },
  );
  return Object.setPrototypeOf(working, rest) as object;
}
