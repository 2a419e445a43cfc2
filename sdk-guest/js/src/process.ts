import { coded, invalidType, validateInteger, validateType } from "./errors";
import { call, now, query } from "./host";
import { defineLazily } from "./lazy";
import { capture, nextTick, runTicks } from "./loop";
import { EventEmitter } from "./node/emitter";
import { unavailable, unavailableExports } from "./node/unavailable";
import { Input, Output } from "./stdio";
import { activeTimers } from "./timers";

interface Launch {
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/** Stands for the home folder: the plugin's own storage. */
export const home = "/.mcprun/data";

/** The Node release whose behaviour the modules here follow. Libraries choose their code by its parts' versions too. */
const versions = { node: "22.22.0", modules: "127", napi: "10", openssl: "3.5.4", uv: "1.51.0", v8: "12.4.254.21-node.33", zlib: "1.3.1" };

/** The one user and group. */
const id = (): number => 1000;
const builtin = (name: string): Loose => require("./builtins").builtin(name);

let launched: Launch | undefined;
const launch = (): Launch => (launched ??= query<Launch>("launch"));

/** The bytes of memory that the instance has, and that it may have. */
export const memory = (): { size: number; limit: number } => query("memory");

function hrtime(since: [number, number] = [0, 0]): [number, number] {
  if (!Array.isArray(since)) throw invalidType("time", "an instance of Array", since);
  const elapsed = Math.round(now() * 1e6) - since[0] * 1e9 - since[1];
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = (): bigint => BigInt(Math.round(now() * 1e6));

function memoryUsage(): NodeJS.MemoryUsage {
  const { size, limit } = memory();
  return { rss: size, heapTotal: limit, heapUsed: size, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = (): number => memory().size;

const cpuUsage = (since?: NodeJS.CpuUsage): NodeJS.CpuUsage => ({ user: Math.round(now() * 1000) - (since?.user ?? 0), system: 0 });

/** Whatever is stored in the environment becomes a string. */
function environment(values: Record<string, string>): Record<string, string | undefined> {
  function set(target: object, name: string | symbol, value: unknown): boolean {
    if (name === "TZ") call("setZone", { name: `${value}` });
    return name === "" || Reflect.set(target, `${name as string}`, `${value}`);
  }
  const deleteProperty = (target: object, name: string | symbol): boolean => (name === "TZ" && call("setZone"), Reflect.deleteProperty(target, name));
  return new Proxy<Loose>(values, { set, deleteProperty, defineProperty: (target, name, { value }) => set(target, name, value) });
}

function emitWarning(warning: Loose, type?: Loose, code?: Loose): void {
  const options = typeof type === "object" && type && !Array.isArray(type) ? type : typeof type === "function" ? {} : { type, code };
  if (options.type !== undefined) validateType(options.type, "type", "string");
  if (options.code !== undefined && typeof options.code !== "function") validateType(options.code, "code", "string");
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: options.type || "Warning" });
    for (const key of ["code", "detail"]) if (typeof options[key] === "string") warning[key] = options[key];
  } else if (!(warning instanceof Error)) throw invalidType("warning", "of type string or an instance of Error", warning);
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  nextTick(() => process.emit("warning", warning));
}

function printWarning({ code, name, message, detail }: Error & { code?: string; detail?: string }): void {
  process.stderr.write(`(node:${process.pid}) ${code ? `[${code}] ` : ""}${name}: ${message}\n${detail ? `${detail}\n` : ""}`);
}

/** There is no other process, so only a signal to this one arrives. */
function kill(pid: number, signal: string | number = "SIGTERM"): true {
  if (Number(pid) !== (pid | 0)) throw invalidType("pid", "number", pid);
  const { signals } = builtin("os").constants;
  const name = typeof signal === "number" ? Object.keys(signals).find((key) => signals[key] === signal) : signal;
  if (signal !== 0 && !(name! in signals)) throw coded(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  if (Number(pid) !== process.pid) throw Object.assign(new Error("kill ESRCH"), { errno: -3, code: "ESRCH", syscall: "kill" });
  if (name && process.listenerCount(name) === 0) process.reallyExit(128 + signals[name]);
  if (name) setImmediate(() => process.emit(name, name, signals[name]));
  return true;
}

let mask = 0o22;

class Process extends EventEmitter {
  declare argv: string[];
  declare env: Record<string, string | undefined>;
  declare noDeprecation?: boolean;
  /** The path of the server's main file, set before it runs. */
  entry = "";
  exitCode: number | undefined;
  _exiting = false;
  title = "node";
  argv0 = "node";
  execPath = "/.mcprun/node";
  execArgv: string[] = [];
  pid = 1;
  ppid = 0;
  debugPort = 9229;
  platform = "linux";
  arch = "wasm32";
  version = `v${versions.node}`;
  versions = versions;
  release = { name: "node", lts: "Jod" };
  features = { inspector: false, debug: false, uv: true, ipv6: true, tls: true, require_module: true, typescript: false };
  config = { target_defaults: {}, variables: {} };
  allowedNodeEnvironmentFlags = new Set<string>();
  moduleLoadList: string[] = [];
  sourceMapsEnabled = false;
  domain = null;
  report = { getReport: (): object => ({ header: {}, sharedObjects: [] }), writeReport: unavailable("process.report", "there is no process to report on") };
  finalization = { register(): void {}, registerBeforeExit(): void {}, unregister(): void {} };
  stdin = new Input();
  stdout = new Output(1);
  stderr = new Output(2);

  hrtime = hrtime;
  nextTick = nextTick;
  _tickCallback = runTicks;
  emitWarning = emitWarning;
  kill = kill;
  memoryUsage = memoryUsage;
  cpuUsage = cpuUsage;
  threadCpuUsage = cpuUsage;
  getuid = id;
  geteuid = id;
  getgid = id;
  getegid = id;
  getgroups = (): number[] => [id()];
  cwd = (): string => launch().cwd;
  uptime = (): number => now() / 1000;
  constrainedMemory = (): number => memory().limit;
  availableMemory = (): number => memory().limit - memory().size;
  resourceUsage = (): object => ({ userCPUTime: cpuUsage().user, systemCPUTime: 0, maxRSS: memory().size / 1024 });
  getActiveResourcesInfo = activeTimers;
  _getActiveHandles = (): unknown[] => [];
  _getActiveRequests = (): unknown[] => [];
  _rawDebug = (...args: unknown[]): void => void call("stderr", undefined, require("./console").format(...args) + "\n");
  openStdin = (): Input => this.stdin.resume();
  ref = (handle?: { ref?(): void }): void => void handle?.ref?.();
  unref = (handle?: { unref?(): void }): void => void handle?.unref?.();
  assert = (holds: unknown, message?: string): void => builtin("assert").ok(holds, message);
  setSourceMapsEnabled = (enabled: boolean): void => validateType(enabled, "enabled", "boolean");
  hasUncaughtExceptionCaptureCallback = (): boolean => capture.callback !== undefined;
  dlopen = unavailable("process.dlopen", "a plugin cannot load native code");
  reallyExit = (code: number): void => void call("exit", { code: Number(code) | 0 });
  abort = (): void => this.reallyExit(134);

  getBuiltinModule = (name: string): unknown => {
    validateType(name, "id", "string");
    return builtin(name);
  };

  setUncaughtExceptionCaptureCallback = (callback: ((error: unknown) => void) | null): void => {
    if (callback !== null && typeof callback !== "function") throw invalidType("fn", "of type function or null", callback);
    capture.callback = callback ?? undefined;
  };

  /** The gate chooses the modes of new files, so the mask is only remembered. */
  umask = (next: number | string = mask): number => {
    const old = mask;
    mask = validateInteger(typeof next === "string" ? parseInt(next, 8) : next, "mask", 0, 2 ** 32 - 1) & 0o777;
    return old;
  };

  chdir = (folder: string): void => {
    validateType(folder, "directory", "string");
    launch().cwd = builtin("path").resolve(folder);
  };

  loadEnvFile = (path = ".env"): void => {
    for (const [name, value] of Object.entries(builtin("util").parseEnv(builtin("fs").readFileSync(path, "utf8")))) this.env[name] ??= value as string;
  };

  exit = (code = this.exitCode ?? 0): void => {
    this.exitCode = code;
    if (!this._exiting) {
      this._exiting = true;
      this.emit("exit", code);
    }
    this.reallyExit(this.exitCode);
  };

  get [Symbol.toStringTag](): string {
    return "process";
  }
}

export const process = new Process().on("warning", printWarning);

Object.assign(
  process,
  unavailableExports("process", "binding _linkedBinding", "it is internal to Node"),
  unavailableExports("process", "execve initgroups setgroups setegid seteuid setgid setuid", "a plugin is not a process"),
);

defineLazily(
  process,
  { argv: () => [process.execPath, process.entry, ...launch().args], env: () => environment({ HOME: home, ...launch().env }) },
  true,
);
