import { posix, win32 } from "path-unified";
import { validateType } from "../errors";

for (const [style, separators] of [[posix, /\//g], [win32, /[\\/]/g]] as const) {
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
