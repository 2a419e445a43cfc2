import { format } from "../console";
import { invalidType, invalidValue, outOfRange, systemErrors, validateSignal, validateType } from "../errors";
import { defineLazily } from "../lazy";
import { process } from "../process";
import { callSites } from "../stack";
import { TextDecoder, TextEncoder } from "../web/text";
import types from "./types";
import { unavailableExports } from "./unavailable";
import { callbackify, deprecate, inherits, promisify } from "./util-functions";

/** The formatter is large, so it is loaded only when one of its functions is called. */
const formatter = (): Loose => require("./inspect");

const inspect = (...args: unknown[]): string => formatter().inspect(...args);
inspect.custom = Symbol.for("nodejs.util.inspect.custom");
for (const name of ["defaultOptions", "colors", "styles"]) {
  Object.defineProperty(inspect, name, { get: () => formatter().inspect[name], set(value) { formatter().inspect[name] = value; } });
}

function styleText(styles: string | string[], text: string, { validateStream = true } = {}): string {
  validateType(text, "text", "string");
  const { colors } = formatter().inspect;
  const codes = [styles].flat().filter((style) => style !== "none").map((style) => {
    if (typeof style !== "string" || !colors[style]) throw invalidValue("format", style, `must be one of: ${Object.keys(colors).join(", ")}`);
    return colors[style];
  });
  // No stream is a terminal.
  return validateStream ? text : codes.reduceRight((inner, [on, off]) => `\u001b[${on}m${inner}\u001b[${off}m`, text);
}

function debuglog(section: string, ready?: (log: unknown) => void): unknown {
  let enabled: boolean | undefined;
  const matches = (pattern: string): boolean => new RegExp(`^${pattern.split("*").map((RegExp as Loose).escape).join(".*")}$`, "i").test(section);
  const isEnabled = (): boolean => (enabled ??= process.env.NODE_DEBUG?.split(",").some(matches) ?? false);
  function log(...args: unknown[]): void {
    const tell = ready;
    ready = undefined;
    if (typeof tell === "function") tell(log);
    if (isEnabled()) process.stderr.write(`${section.toUpperCase()} ${process.pid}: ${format(...args)}\n`);
  }
  return Object.defineProperty(log, "enabled", { get: isEnabled, enumerable: true });
}

const getSystemErrorMap = (): Map<number, string[]> => new Map(Object.entries(systemErrors).map(([name, [errno, text]]) => [errno, [name, text]]));

function systemError(errno: number, part: number): string {
  validateType(errno, "err", "number");
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange("err", "a negative integer", errno);
  return getSystemErrorMap().get(errno)?.[part] ?? `Unknown system error ${errno}`;
}

function parseEnv(text: string): Record<string, string> {
  validateType(text, "content", "string");
  const settings = text.replaceAll("\r", "").matchAll(/^[ \t]*(?:export[ \t]+)?([^\s#=][^\n=]*?)[ \t]*=[ \t]*(?:(["'`])((?:(?!\2)[^])*)\2|([^\n#]*))/gm);
  return Object.fromEntries(settings.map(([, name, quote, quoted, bare]) => [name, quote === '"' ? quoted.replaceAll("\\n", "\n") : (quoted ?? bare.trim())]));
}

function getCallSites(count = 10): object[] {
  return callSites(getCallSites).slice(0, typeof count === "number" ? count : 10).map((site) => {
    const [lineNumber, column] = [site.getLineNumber(), site.getColumnNumber()];
    return { functionName: site.getFunctionName() ?? "", scriptId: "0", scriptName: site.getFileName(), lineNumber, column, columnNumber: column };
  });
}

async function aborted(signal: AbortSignal, resource: object): Promise<void> {
  validateSignal(signal ?? null, "signal");
  if (Object(resource) !== resource) throw invalidType("resource", "object", resource);
  if (!signal.aborted) await new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

const isObject = (value: unknown): boolean => typeof value === "object" && value !== null;

/** What Node has deprecated, and old libraries still use. */
const old = {
  _extend: (target: object, source: unknown): object => Object.assign(target, isObject(source) ? source : {}),
  log: (...args: unknown[]): void => console.log("%s - %s", new Date().toUTCString().replace(/^\w+, 0?(\d+ \w+) \d+| GMT/g, "$1"), format(...args)),
  isArray: Array.isArray,
  isBuffer: Buffer.isBuffer,
  isDate: types.isDate,
  isRegExp: types.isRegExp,
  isObject,
  isError: (value: unknown): boolean => value instanceof Error || types.isNativeError(value),
  isNull: (value: unknown): boolean => value === null,
  isNullOrUndefined: (value: unknown): boolean => value === null || value === undefined,
  isPrimitive: (value: unknown): boolean => Object(value) !== value,
  ...Object.fromEntries("Boolean Function Number String Symbol Undefined".split(" ").map((type) => [`is${type}`, (value: unknown) => typeof value === type.toLowerCase()])),
};

const util = {
  ...old,
  ...unavailableExports("util", "diff setTraceSigInt"),
  TextDecoder,
  TextEncoder,
  aborted,
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format,
  getCallSite: getCallSites,
  getCallSites,
  getSystemErrorMap,
  inherits,
  inspect,
  parseEnv,
  promisify,
  styleText,
  types,
  formatWithOptions: (...args: unknown[]): string => formatter().formatWithOptions(...args),
  getSystemErrorMessage: (errno: number): string => systemError(errno, 1),
  getSystemErrorName: (errno: number): string => systemError(errno, 0),
  isDeepStrictEqual: (a: unknown, b: unknown): boolean => require("./equal").isDeepEqual(a, b, "strict"),
  parseArgs: (config: object): unknown => require("@pkgjs/parseargs").parseArgs(config),
  stripVTControlCharacters: (text: string): string => formatter().stripVTControlCharacters(text),
  toUSVString: (text: unknown): string => `${text}`.toWellFormed(),
  transferableAbortController: (): AbortController => new AbortController(),
  transferableAbortSignal: (signal: AbortSignal): AbortSignal => signal,
};

defineLazily(util, { MIMEType: () => require("./mime").MIMEType, MIMEParams: () => require("./mime").MIMEParams }, true);

export default util;
