// Every name that Node offers. Run by itself, this prints them for the test to hand to both sides.
import { builtinModules } from "node:module";

const modules = [...builtinModules, "node:sea", "node:sqlite", "node:test", "node:test/reporters"];
const kindOf = (value) => (typeof value === "function" ? "function" : value === undefined ? "absent" : "value");
const isPublic = (name) => !name.startsWith("_");

export function describeSurface() {
  const kinds = (from, names) => Object.fromEntries(names.filter((name) => isPublic(name) && from[name] !== undefined).map((name) => [name, kindOf(from[name])]));
  const surface = { globalThis: kinds(globalThis, Object.getOwnPropertyNames(globalThis)) };
  // What is inside a module whose name marks it as internal is no part of Node's API.
  for (const name of modules) surface[name] = kinds(process.getBuiltinModule(name), isPublic(name) ? Object.keys(process.getBuiltinModule(name)) : []);
  return surface;
}

export async function everyExportOfNodeExists({ surface }) {
  const missing = [];
  for (const [module, kinds] of Object.entries(surface)) {
    const found = module === "globalThis" ? globalThis : process.getBuiltinModule(module);
    // Not all that process has is an export of its ES module.
    const imported = module === "globalThis" || module === "process" ? found : await import(module.replace(/^(node:)?/, "node:"));
    for (const [name, kind] of Object.entries(kinds)) if (!(name in imported) || kindOf(found[name]) !== kind) missing.push(`${module}.${name}`);
  }
  return { missing, enough: Object.keys(surface).length > 60 && "readFileSync" in surface.fs };
}

if (process.argv[2] === "--print") console.log(JSON.stringify(describeSurface()));
