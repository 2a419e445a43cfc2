// The engine has no WebAssembly. Libraries such as undici compile some as they load, whether or not it is
// ever run, so the names exist and fail only when their result is used.

import { mayGoUnhandled } from "../loop";
import { unavailableExports } from "../node/unavailable";

const names = "Module Instance Memory Table Global Tag Exception compile compileStreaming instantiate instantiateStreaming";
const wasm: Record<string | symbol, Loose> = { ...unavailableExports("WebAssembly", names, "the engine cannot run it"), validate: () => false, [Symbol.toStringTag]: "WebAssembly" };

for (const [name, fail] of Object.entries(wasm)) {
  if (!/^(compile|instantiate)/.test(name)) continue;
  wasm[name] = (): Promise<never> => Promise.try(fail).catch((error: object) => Promise.reject(mayGoUnhandled(error))) as Promise<never>;
}
for (const name of ["CompileError", "LinkError", "RuntimeError"]) wasm[name] = { [name]: class extends Error { override name = name; } }[name];

export default wasm;
