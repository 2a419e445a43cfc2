// child_process, on a machine that has no programs. Libraries that look for one, such as git, carry on without it.

import { Buffer } from "../buffer";
import { builtin } from "../builtins";
import { validateType } from "../errors";
import { call } from "../host";
import { complete, nextTick } from "../loop";
import { EventEmitter } from "./emitter";
import { noPrograms } from "./unavailable";

/** What a shell exits with when it finds no such command. */
const notFound = 127;
const noEntry = -2;

const why = (method: string): string => `child_process.${method} is not available in mcprun: ${noPrograms}`;
const argumentsIn = (rest: unknown[]): string[] => (Array.isArray(rest[0]) ? rest[0] : []);
const optionsIn = (rest: unknown[]): Loose => rest.find((given) => typeof given === "object" && given && !Array.isArray(given)) ?? {};
const output = (text: string, encoding?: string): string | Buffer => (encoding && encoding !== "buffer" ? text : Buffer.from(text));

/** Tells the host which program was wanted, for its log and for the user. */
function report(command: unknown, spawnargs: string[] = []): void {
  const line = /(^|\/)(ba)?sh$/.test(String(command)) && spawnargs[0] === "-c" ? spawnargs[1] : command;
  call("program", { name: String(line).trim().split(/\s/)[0].replace(/["']/g, "") });
}

function missing(method: string, path: string, spawnargs: string[]): Error {
  validateType(path, "file", "string");
  report(path, spawnargs);
  const syscall = `${method.endsWith("Sync") ? "spawnSync" : "spawn"} ${path}`;
  return Object.assign(new Error(`${syscall} ENOENT: ${why(method)}`), { errno: noEntry, code: "ENOENT", syscall, path, spawnargs });
}

class ChildProcess extends EventEmitter {
  pid: undefined;
  connected = false;
  killed = false;
  exitCode: number | null = null;
  signalCode = null;
  stdio: Loose[] = [null, null, null];
  stdin = null;
  stdout = null;
  stderr = null;

  kill(): boolean {
    return false;
  }

  ref(): void {}
  unref(): void {}
}

function start(method: string, file: string, rest: unknown[]): ChildProcess {
  const error = missing(method, file, argumentsIn(rest));
  const { stdio = "pipe" } = optionsIn(rest);
  const { Readable, Writable } = builtin("stream");
  const child = new ChildProcess();
  child.stdio = child.stdio.map((_, fd) => {
    if (((typeof stdio === "string" ? stdio : stdio[fd]) ?? "pipe") !== "pipe") return null;
    return fd === 0 ? new Writable({ write: (_chunk: unknown, _encoding: unknown, done: () => void) => done() }) : Readable.from([], { objectMode: false });
  });
  [child.stdin, child.stdout, child.stderr] = child.stdio;
  nextTick(() => {
    child.exitCode = noEntry;
    child.stdio[0]?.destroy();
    for (const pipe of child.stdio.slice(1)) pipe?.resume();
    complete(() => child.emit("close", noEntry, null));
    child.emit("error", error);
  });
  return Object.assign(child, { spawnfile: file, spawnargs: [file, ...argumentsIn(rest)] });
}

/** Makes exec or execFile, of what it fails with. */
function withCallback(method: string, failure: (error: Error, command: string) => [error: Error, stderr: string]): unknown {
  function run(command: string, ...rest: Loose[]): ChildProcess {
    const { encoding = "utf8" } = optionsIn(rest);
    return start(method, command, rest).on("error", (cause: Error) => {
      const [error, stderr] = failure(cause, command);
      const cmd = [command, ...argumentsIn(rest)].join(" ");
      rest.find((given) => typeof given === "function")?.(Object.assign(error, { cmd }), output("", encoding), output(stderr, encoding));
    });
  }
  function promised(command: string, ...rest: unknown[]): Promise<unknown> {
    const { promise, reject } = Promise.withResolvers();
    const child = run(command, ...rest, (error: Error, stdout: unknown, stderr: unknown) => reject(Object.assign(error, { stdout, stderr })));
    return Object.assign(promise, { child });
  }
  return Object.assign(run, { [Symbol.for("nodejs.util.promisify.custom")]: promised });
}

const complaint = (method: string, command: string): string => `/bin/sh: 1: ${command.split(" ")[0]}: not found (${why(method)})\n`;
const failed = (method: string, command: string): Error => new Error(`Command failed: ${command}\n${complaint(method, command)}`);
const unstarted = { status: null, signal: null, output: null, pid: 0, stdout: undefined, stderr: undefined };

export default {
  ChildProcess,
  spawn: (file: string, ...rest: unknown[]): ChildProcess => start("spawn", file, rest),
  fork: (file: string, ...rest: unknown[]): ChildProcess => start("fork", String(file), rest),
  exec: withCallback("exec", (_, command) => [Object.assign(failed("exec", command), { code: notFound, killed: false, signal: null }), complaint("exec", command)]),
  execFile: withCallback("execFile", (error) => [error, ""]),
  spawnSync: (file: string, ...rest: unknown[]): object => ({ error: missing("spawnSync", file, argumentsIn(rest)), ...unstarted }),
  execFileSync(file: string, ...rest: unknown[]): never {
    throw Object.assign(missing("execFileSync", file, argumentsIn(rest)), unstarted);
  },
  execSync(command: string, options?: { encoding?: string }): never {
    report(command);
    const [stdout, stderr] = [output("", options?.encoding), output(complaint("execSync", command), options?.encoding)];
    throw Object.assign(failed("execSync", command), { ...unstarted, status: notFound, output: [null, stdout, stderr], stdout, stderr });
  },
};
