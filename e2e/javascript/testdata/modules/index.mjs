// Each scenario writes a small project into its granted folder, and loads it as a linter loads a project's config.

import fs from "node:fs";
import Module, { createRequire as make } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { outcome, serve } from "./scenarios.mjs";

function project(dir, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dir, name)), { recursive: true });
    fs.writeFileSync(path.join(dir, name), text);
  }
  return { need: make(path.join(dir, "asker.js")), load: (name, options) => import(`${pathToFileURL(dir)}/${name}`, options) };
}

const each = async (values, run) => {
  const outcomes = {};
  for (const value of values) outcomes[value] = await outcome(() => run(value));
  return outcomes;
};

serve({
  namesInAnESModule: () => [typeof require, typeof module, typeof exports, typeof __dirname, typeof this, path.basename(import.meta.filename)],

  async computedNames() {
    const need = make(import.meta.url);
    const name = ["com", "mander"].join("");
    return [typeof need(name).Command, typeof (await import(name)).Command, need(`./${"package"}.json`).name, (await import("node:" + "path")).sep];
  },

  aDependencysDataFile: () => JSON.parse(fs.readFileSync(path.join(path.dirname(make(import.meta.url).resolve("yargs/package.json")), "locales/de.json")))["Commands:"],

  umd: ({ dir }) =>
    project(dir, {
      "impl.js": "exports.word = 'found'",
      "umd.js": `(function (factory) {
        if (typeof module === "object" && typeof module.exports === "object") factory(require, exports);
        else if (typeof define === "function" && define.amd) define(["require", "exports", "./impl"], factory);
      })(function (load, exports) { exports.word = load("./impl").word });`,
    }).need("./umd"),

  aProjectsConfig: ({ dir }) =>
    project(dir, {
      "package.json": '{"type": "module", "imports": {"#rules": "./rules.cjs"}}',
      "tool.config.js": '\ufeffimport plugin, { name } from "plugin";\r\nimport { strict } from "#rules";\r\nexport default [plugin, name, strict, await 1];',
      "rules.cjs": "#!/usr/bin/env node\nexports.strict = this === exports; return",
      "node_modules/plugin/package.json": '{"exports": {"require": "./absent.js", "import": "./main.mjs"}}',
      "node_modules/plugin/main.mjs": "export const name = import.meta.dirname; export default import.meta.resolve('./x/../y.js')",
    }).load("tool.config.js?mtime=1"),

  async aQueryMakesANewModule({ dir }) {
    const { load } = project(dir, { "a.mjs": "export default globalThis.loads = (globalThis.loads ?? 0) + 1" });
    return [await load("a.mjs?1"), await load("a.mjs?1"), await load("a.mjs?2"), await load("a.mjs")];
  },

  theCacheAndCycles({ dir }) {
    const { need } = project(dir, { "a.js": "exports.early = 1; exports.b = require('./b'); exports.late = 2", "b.js": "module.exports = { ...require('./a') }" });
    const first = need("./a");
    const again = need("./a.js") === first;
    delete need.cache[need.resolve("./a")];
    return [first, again, need("./a") === first, need.cache[need.resolve("./b")].loaded];
  },

  eachChildIsListedOnce: ({ dir }) =>
    project(dir, {
      "a.js": "require('./b')",
      "b.js": "",
      "c.js": "",
      "top.js": `const names = () => module.children.map((child) => child.id.slice(-4));
        for (const name of "abbacc") require("./" + name);
        exports.all = names();
        module.children.shift();
        require("./a");
        exports.afterOneWasTakenOut = names();`,
    }).need("./top"),

  async liveBindingsAndOrder({ dir }) {
    globalThis.order = [];
    const a = await project(dir, {
      "a.mjs": "import './first.cjs'; import { bump } from './b.mjs'; import './last.cjs'; export { n } from './b.mjs'; order.push('a'); bump(); export function hoisted() { return 'b' }",
      "b.mjs": "import { hoisted } from './a.mjs'; export let n = 0; export const bump = () => n++; order.push(hoisted())",
      "first.cjs": "order.push('first')",
      "last.cjs": "order.push('last')",
    }).load("a.mjs");
    return [a.n, globalThis.order];
  },

  importingCommonJS({ dir }) {
    const files = {
      "plain.cjs": "exports.a = 1; Object.defineProperty(exports, 'b', { enumerable: true, value: 2 })",
      "passed.cjs": "module.exports = require('./plain.cjs')",
      "marked.cjs": "exports.__esModule = true; exports.default = 'inner'",
      "star.mjs": "export * from './passed.cjs'; export * as os from './marked.cjs'",
      "detected.js": "export const kind = typeof require",
    };
    return each(Object.keys(files), project(dir, files).load);
  },

  requiringESModules({ dir }) {
    const files = {
      "named.mjs": "export const a = 1",
      "default.mjs": "export default 2",
      "whole.mjs": "const value = [3]; export { value as 'module.exports' }",
      "waits.mjs": "await 0",
      "throws.mjs": "throw Object.assign(new RangeError(), { code: 'MINE' })",
    };
    const { need } = project(dir, files);
    return each(Object.keys(files), (name) => need(`./${name}`));
  },

  async json({ dir }) {
    const { need, load } = project(dir, { "a.json": '\ufeff{"a": 1}', "bad.json": "{", "b.mjs": "export { default } from './a.json' with { type: 'json' }" });
    return [need("./a"), await load("b.mjs"), (await load("a.json", { with: { type: "json" } })).default, await outcome(() => need("./bad"))];
  },

  async dataURLs() {
    const urls = ["text/javascript,export default 1 %2B 1", `text/javascript;base64,${btoa("export { sep } from 'node:path'")}`];
    return each(urls, (url) => import(`data:${url}`));
  },

  async failures({ dir }) {
    const { need, load } = project(dir, {
      "syntax.cjs": "}{",
      "syntax.mjs": "export {",
      "misses.mjs": "import 'absent'",
      "lacks.mjs": "import { absent } from './fine.mjs'",
      "fine.mjs": "export const here = 1",
      "folder/index.js": "",
    });
    return [
      await each(["absent", "./absent", "./syntax.cjs", "node:absent", ""], need),
      await each(["absent.mjs", "syntax.mjs", "misses.mjs", "lacks.mjs", "folder", "fine", "fine.mjs"], load),
    ];
  },

  async aCaughtImportIsNoUnhandledRejection({ dir }) {
    const thrower = "throw Object.assign(new Error(), { code: 'MINE' })";
    const files = {
      "a.cjs": thrower,
      "b.mjs": thrower,
      "c.mjs": `await 0; ${thrower}`,
      "via-b.mjs": "import './b.mjs'",
      "via-c.mjs": "import './c.mjs'",
      "via-d.mjs": "import './d.cjs'",
      "cycle.mjs": "import './back.mjs'",
      "back.mjs": "import './cycle.mjs'; import './absent.mjs'",
      "broken-cycle.mjs": "import './broken-back.mjs'; import './broken.mjs'",
      "broken-back.mjs": "import './broken-cycle.mjs'",
      "broken.mjs": "export {",
    };
    const { load } = project(dir, { ...files, "d.cjs": thrower });
    const unhandled = [];
    process.on("unhandledRejection", (error) => unhandled.push(error.code));
    const outcomes = [await each(Object.keys(files), load), await each(Object.keys(files), load)];
    await new Promise((resolve) => setTimeout(resolve, 1));
    process.removeAllListeners("unhandledRejection");
    return [outcomes, unhandled.length];
  },

  aFailedFileRunsAgain({ dir }) {
    const { need } = project(dir, { "a.js": "if (!globalThis.tried) throw globalThis.tried = new Error(); exports.second = true" });
    return each(["./a", "./a.js"], need);
  },

  aChangedPackageFile({ dir }) {
    const { need } = project(dir, {});
    return each([1, 2], (round) => (round === 2 && project(dir, { "node_modules/late/index.js": "exports.here = true" }), need("late")));
  },

  hooksThatToolsInstall({ dir }) {
    const { need } = project(dir, { "a.upper": "quiet", "b.js": "module.exports = require('made-up')" });
    need.extensions[".upper"] = (module, file) => module._compile(`module.exports = "${fs.readFileSync(file, "utf8").toUpperCase()}"`, file);
    const load = Module._load;
    Module._load = (name, ...rest) => (name === "made-up" ? "patched" : load(name, ...rest));
    try {
      return [need("./a"), need("./b"), need.resolve("./b", { paths: [dir] })];
    } finally {
      Module._load = load;
      delete need.extensions[".upper"];
    }
  },

  async importInCommonJSAndInMadeCode({ dir }) {
    const { need } = project(dir, { "a.cjs": "module.exports = import('./b.mjs')", "b.mjs": "export const b = 1" });
    return [await need("./a.cjs"), await new Function("name", "return import(name)")(pathToFileURL(path.join(dir, "b.mjs")).href)];
  },

  awkwardNames({ dir }) {
    const names = ["two words", "é日本", "100%", "a#b", "a?b"];
    const { need, load } = project(dir, Object.fromEntries(names.map((name) => [`${name}.mjs`, "export default [import.meta.filename, import.meta.url]"])));
    return each(names, async (name) => [(await load(`${encodeURIComponent(name)}.mjs`)).default, need(`./${name}.mjs`).default]);
  },

  aLongChain({ dir }) {
    const chain = (extension, text) => Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`${i}.${extension}`, text(`"./${i + 1}.${extension}"`)]));
    const { need } = project(dir, {
      ...chain("cjs", (next) => `module.exports = require(${next}) + 1`),
      ...chain("mjs", (next) => `import n from ${next}; export default n + 1`),
      "60.cjs": "module.exports = 0",
      "60.mjs": "export default 0",
    });
    return [need("./0.cjs"), need("./0.mjs").default];
  },
});
