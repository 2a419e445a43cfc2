// Node's modules by name. Each is loaded when it is first asked for.

import { named } from "./lazy";
import { absent } from "./node/absent";
import { process } from "./process";

// oxlint-disable-next-line no-explicit-any -- a module can have any shape
type Module = any;

const web = globalThis as Module;

const loaders: Record<string, () => Module> = {
  assert: () => require("./node/assert").default,
  "assert/strict": () => builtin("assert").strict,
  async_hooks: () => require("./node/async-hooks").default,
  buffer: () => require("./node/buffer").default,
  child_process: () => require("./node/child-process").default,
  console: () => web.console,
  constants() {
    const { dlopen, errno, priority, signals } = builtin("os").constants;
    return { ...dlopen, ...errno, ...priority, ...signals, ...builtin("fs").constants, ...require("unenv/node/internal/crypto/constants") };
  },
  crypto: () => require("./node/crypto").default,
  diagnostics_channel: () => require("./node/diagnostics-channel").default,
  dns: () => require("./node/dns").default,
  "dns/promises": () => builtin("dns").promises,
  domain: () => require("./node/domain").default,
  events: () => require("./node/events").default,
  fs: () => require("./node/fs").default,
  "fs/promises": () => builtin("fs").promises,
  http: () => require("./node/http").http,
  http2: () => require("./node/http2").default,
  https: () => require("./node/http").https,
  module: () => require("./node/module").default,
  net: () => require("./node/net").default,
  os: () => require("./node/os").default,
  path: () => require("./node/path").default,
  "path/posix": () => builtin("path"),
  "path/win32": () => builtin("path").win32,
  perf_hooks: () => require("./node/perf-hooks").default,
  process: () => process,
  punycode: () => require("punycode/punycode.js"),
  querystring: () => require("unenv/node/querystring").default,
  readline: () => require("./node/readline").default,
  "readline/promises": () => builtin("readline").promises,
  stream: () => require("./node/stream").default,
  "stream/consumers": () => require("./node/stream").consumers,
  "stream/promises": () => builtin("stream").promises,
  "stream/web": () => ({ ...require("./web/streams") }),
  string_decoder: () => require("./node/string-decoder").default,
  sys: () => builtin("util"),
  timers: () => require("./node/timers").default,
  "timers/promises": () => builtin("timers").promises,
  tls: () => require("./node/tls").default,
  undici: () => require("./node/undici").default,
  url: () => require("./node/url").default,
  util: () => require("./node/util").default,
  "util/types": () => builtin("util").types,
  v8: () => require("./node/v8").default,
  vm: () => require("./node/vm").default,
  worker_threads: () => require("./node/worker-threads").default,
  zlib: () => require("./node/zlib").default,
  ...absent,
};

for (const name of "Duplex PassThrough Readable Transform Writable".split(" ")) loaders[`_stream_${name.toLowerCase()}`] = () => builtin("stream")[name];
for (const name of "agent client common incoming outgoing server".split(" ")) loaders[`_http_${name}`] = () => ({ ...builtin("http"), ...require("./node/http").internals });
for (const name of ["_tls_common", "_tls_wrap"]) loaders[name] = () => builtin("tls");

export const builtinNames = Object.keys(loaders);

const loaded = new Map<string, Module>();

function withNames(module: Module): Module {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(module))) named(value, name);
  return module;
}

/** The module of that name, with or without "node:", or undefined if Node has none. */
export function builtin(specifier: string): Module {
  const name = specifier.replace(/^node:/, "");
  if (!loaded.has(name) && Object.hasOwn(loaders, name)) loaded.set(name, withNames(loaders[name]()));
  return loaded.get(name);
}
