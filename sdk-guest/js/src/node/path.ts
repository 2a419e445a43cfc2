import { posix, win32 } from "path-unified";
import { coded, validateType } from "../errors";

/** The package's errors have their code for a name. */
function withCodes(task: Loose): unknown {
  return (...args: unknown[]): unknown => {
    try {
      return task(...args);
    } catch (error) {
      throw (error as Error).name === "ERR_INVALID_ARG_TYPE" ? coded(TypeError, (error as Error).name, (error as Error).message) : error;
    }
  };
}

for (const [style, separators] of [[posix, /\//g], [win32, /[\\/]/g]] as const) {
  for (const [name, task] of Object.entries(style)) if (typeof task === "function") Reflect.set(style, name, withCodes(task));
  Object.assign(style, {
    posix,
    win32,
    _makeLong: style.toNamespacedPath,
    matchesGlob(path: string, pattern: string): boolean {
      validateType(path, "path", "string");
      validateType(pattern, "pattern", "string");
      return require("./glob").matcher(pattern.replace(separators, "/"))(path.replace(separators, "/"));
    },
  });
}

export default posix;
