import { coded } from "./errors";
import { now } from "./host";

interface Sink {
  write(text: string): unknown;
}

const formatter = (): Loose => require("./node/inspect");
const isPlain = (args: unknown[]): boolean => args.every((arg) => typeof arg === "string") && (args.length < 2 || !args[0].includes("%"));

/** Formats as Node does. Its formatter is large, so plain text does without it. */
export const format = (...args: unknown[]): string => (isPlain(args) ? args.join(" ") : formatter().format(...args));

function duration(ms: number): string {
  return ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`;
}

const nothing = (): void => {};

/** A log that cannot be written must not end the server. */
function write(sink: Loose, text: string, ignoreErrors: boolean): void {
  if (!ignoreErrors || sink._isStdio) return void sink.write(text);
  sink.once?.("error", nothing);
  try {
    sink.write(text, (error: unknown) => error && sink.listenerCount("error") === 0 && sink.once("error", nothing));
  } catch (error) {
    if (error instanceof RangeError && error.message.startsWith("Maximum call stack")) throw error;
  } finally {
    sink.removeListener?.("error", nothing);
  }
}

/** Each console has methods of its own, since they are passed around without it. */
function methods(self: Loose, { groupIndentation = 2, ignoreErrors = true, colorMode, inspectOptions }: Loose): object {
  const [counts, starts] = [new Map<string, number>(), new Map<string, number>()];
  const options = { colors: colorMode === true, ...inspectOptions };
  let indent = "";
  const print = (sink: Sink, args: unknown[]): void => {
    const text = isPlain(args) ? args.join(" ") : formatter().formatWithOptions(options, ...args);
    write(sink, (indent ? indent + text.replaceAll("\n", `\n${indent}`) : text) + "\n", ignoreErrors);
  };
  const group = (...args: unknown[]): void => {
    if (args.length > 0) self.log(...args);
    indent += " ".repeat(groupIndentation);
  };
  const showTime = (method: string, label: string, args: unknown[]): void => {
    if (starts.has(label)) self.log("%s: %s", label, duration(now() - starts.get(label)!), ...args);
    else process.emitWarning(`No such label '${label}' for console.${method}()`);
  };
  return {
    log: (...args: unknown[]) => print(self._stdout, args),
    info: (...args: unknown[]) => print(self._stdout, args),
    debug: (...args: unknown[]) => print(self._stdout, args),
    dirxml: (...args: unknown[]) => print(self._stdout, args),
    warn: (...args: unknown[]) => print(self._stderr, args),
    error: (...args: unknown[]) => print(self._stderr, args),
    dir: (value: unknown, given?: object) => print(self._stdout, [formatter().inspect(value, { customInspect: false, ...options, ...given })]),
    table: (rows: unknown, columns?: string[]) => self.log(typeof rows === "object" && rows ? require("./node/table").table(rows, columns) : rows),
    trace: (...args: unknown[]) => self.error(Object.assign(new Error(format(...args)), { name: "Trace" }).stack),
    assert(holds: unknown, ...args: unknown[]) {
      if (!holds) self.warn(args.length > 0 ? `Assertion failed: ${format(...args)}` : "Assertion failed");
    },
    group,
    groupCollapsed: group,
    groupEnd: () => void (indent = indent.slice(groupIndentation)),
    count(label = "default") {
      counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
      self.log(`${label}: ${counts.get(`${label}`)}`);
    },
    countReset: (label = "default") => void counts.delete(`${label}`),
    time: (label = "default") => void (starts.has(`${label}`) || starts.set(`${label}`, now())),
    timeLog: (label = "default", ...args: unknown[]) => showTime("timeLog", `${label}`, args),
    timeEnd: (label = "default") => void (showTime("timeEnd", `${label}`, []), starts.delete(`${label}`)),
    clear() {},
  };
}

export function Console(this: Loose, out: Loose, err?: Sink): Loose {
  if (!(this instanceof Console)) return Reflect.construct(Console, [out, err]);
  const options = typeof out?.write === "function" || !out ? { stdout: out, stderr: err } : out;
  for (const [name, value] of Object.entries({ stdout: options.stdout, stderr: options.stderr ?? options.stdout })) {
    if (typeof value?.write !== "function") throw coded(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", `Console expects a writable stream instance for ${name}`);
    Object.defineProperty(this, `_${name}`, { value, writable: true, configurable: true });
  }
  for (const [name, method] of Object.entries(methods(this, options))) Reflect.set(this, name, Reflect.get(this, name)?.bind(this) ?? method);
}

/** The global console also has the methods of a debugger, which do nothing without one. */
export function globalConsole(streams: { stdout: Sink; stderr: Sink }): object {
  const console = Reflect.construct(Console, [streams]);
  const createTask = (): object => ({ run: (task: () => unknown) => task() });
  return Object.assign(console, { Console, createTask, context: () => console, profile() {}, profileEnd() {}, timeStamp() {} });
}
