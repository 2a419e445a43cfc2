import { toUnicode } from "punycode/punycode.js";
import { Buffer } from "../buffer";
import { builtin } from "../builtins";
import { coded, invalidType, validateObject, validateType } from "../errors";
import { defineLazily } from "../lazy";

interface Style {
  windows?: boolean;
}

/** The older API is loaded only when it is called. */
const legacy = (): Loose => require("unenv/node/url");

const isURL = (value: Loose): value is URL => Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);

/** The path of a file's URL, still with its escapes. */
function escapedPath(url: string | URL, windows?: boolean): string {
  const plain = !windows && typeof url === "string" && /^file:\/\/(\/[^?#\\]*)$/.exec(url);
  if (plain && !/\/(\.|%2e){1,2}(\/|$)|%2f/i.test(plain[1])) return plain[1];
  if (typeof url !== "string" && !isURL(url)) throw invalidType("path", "of type string or an instance of URL", url);
  const { protocol, hostname, pathname } = typeof url === "string" ? new URL(url) : url;
  const invalid = (must: string): Error => coded(TypeError, "ERR_INVALID_FILE_URL_PATH", `File URL path must ${must}`);
  if (protocol !== "file:") throw coded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname && !windows) throw coded(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  if ((windows ? /%2f|%5c/i : /%2f/i).test(pathname)) throw invalid(`not include encoded ${windows ? "\\ or " : ""}/ characters`);
  if (!windows) return pathname;
  if (!hostname && !/^\/[a-z]:/i.test(pathname)) throw invalid("be absolute");
  return (hostname ? `//${toUnicode(hostname)}${pathname}` : pathname.slice(1)).replaceAll("/", "\\");
}

export const fileURLToPath = (url: string | URL, style?: Style): string => decodeURIComponent(escapedPath(url, style?.windows));

function pathToFileURL(path: string, style?: Style): URL {
  validateType(path, "path", "string");
  const { resolve, sep } = builtin(style?.windows ? "path/win32" : "path");
  const absolute: string = resolve(path).replaceAll(sep, "/");
  const whole = absolute + (!absolute.endsWith("/") && (path.endsWith("/") || path.endsWith(sep)) ? "/" : "");
  // oxlint-disable-next-line no-control-regex
  const escaped = whole.replace(/^\/\/\?\/(UNC)?/, "/").replace(/[\0- %?#\\[\]^|~]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
  return new URL(escaped.startsWith("//") ? `file:${escaped}` : `file://${escaped.startsWith("/") ? "" : "/"}${escaped}`);
}

export function urlToHttpOptions(url: URL): Record<string, unknown> {
  validateObject(url, "url");
  const { protocol, hostname, pathname, search, hash, href, port, username, password } = url;
  return {
    ...url,
    protocol, hostname: hostname?.replace(/^\[(.*)\]$/, "$1"), hash, search, pathname, path: `${pathname ?? ""}${search ?? ""}`, href,
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` }),
  };
}

function format(url: unknown, options?: import("node:url").URLFormatOptions): string {
  if (!(url instanceof URL)) return legacy().format(url);
  if (!options) return url.href;
  validateObject(options, "options");
  const [{ auth, fragment, search, unicode }, copy] = [options, new URL(url.href)];
  if (!(auth ?? true)) copy.username = copy.password = "";
  if (!(fragment ?? true)) copy.hash = "";
  if (!(search ?? true)) copy.search = "";
  return unicode ? copy.href.replace(copy.hostname, toUnicode) : copy.href;
}

const domainToASCII = (domain: string): string => URL.parse(`ws://${domain}`)?.hostname ?? "";

const url = {
  fileURLToPath,
  fileURLToPathBuffer: (file: string | URL, style?: Style): Buffer => builtin("querystring").unescapeBuffer(escapedPath(file, style?.windows)),
  pathToFileURL,
  urlToHttpOptions,
  domainToASCII,
  domainToUnicode: (domain: string): string => toUnicode(domainToASCII(domain)),
  format,
  parse: (...args: unknown[]): unknown => legacy().parse(...args),
  resolve: (...args: unknown[]): string => legacy().resolve(...args),
  resolveObject: (...args: unknown[]): unknown => legacy().resolveObject(...args),
};

defineLazily(url, { URL: () => require("../web/url").URL, URLSearchParams: () => require("../web/url").URLSearchParams, Url: () => legacy().Url }, true);

export default url;
