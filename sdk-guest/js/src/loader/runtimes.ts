// What a server written for Deno or Bun most often takes from that runtime's global.

import { builtin } from "../builtins";
import { unavailableModule } from "../node/unavailable";
import { process } from "../process";

type Path = string | URL;

const files = (): typeof import("node:fs") => builtin("fs");

const deno = (): object => ({
  args: process.argv.slice(2),
  cwd: () => process.cwd(),
  exit: (code?: number) => process.exit(code),
  env: {
    get: (name: string) => process.env[name],
    has: (name: string) => name in process.env,
    set: (name: string, value: string) => void (process.env[name] = value),
    delete: (name: string) => void delete process.env[name],
    toObject: () => ({ ...process.env }),
  },
  readTextFile: (path: Path) => files().promises.readFile(path, "utf8"),
  readTextFileSync: (path: Path) => files().readFileSync(path, "utf8"),
  writeTextFile: (path: Path, text: string, options?: { append?: boolean }) => files().promises.writeFile(path, text, { flag: options?.append ? "a" : "w" }),
});

const bun = (): object => ({
  argv: process.argv,
  env: process.env,
  sleep: (ms: number) => new Promise((resolve) => setTimeout(resolve, ms)),
  file: (path: Path) => ({
    exists: async () => files().existsSync(path),
    text: () => files().promises.readFile(path, "utf8"),
    json: async () => JSON.parse(await files().promises.readFile(path, "utf8")),
  }),
  write: (path: Path, data: string | Uint8Array) => files().promises.writeFile(path, data).then(() => Buffer.byteLength(data)),
});

/** The builder declares this in a script's own files, so that no library takes the sandbox for that runtime. */
export const otherRuntime = (name: "Deno" | "Bun"): object => unavailableModule(name, name === "Deno" ? deno() : bun(), "the sandbox provides Node's APIs");
