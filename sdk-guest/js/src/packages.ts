// The packages of npm that the platform is made with. Most stay text until a server needs them
// (internal/manage/jsbuild/platform_bundle.go).

import { builtin } from "./builtins";
import { compileScript } from "./loader/engine";

const texts: Record<string, string> = Reflect.get(globalThis, "mcprunPackages");
Reflect.deleteProperty(globalThis, "mcprunPackages");

export function load(name: string): unknown {
  const module = { exports: {} };
  const run = compileScript(`(function (module, exports, require) {${texts[name]}\n})`, `node:internal/${name}`) as Loose;
  delete texts[name];
  run(module, module.exports, builtin);
  return module.exports;
}
