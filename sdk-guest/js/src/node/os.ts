// The machine as a plugin sees it: the same everywhere, and nothing of the user's.

import { dlopen, errno, priority, signals } from "unenv/node/internal/os/constants";
import { builtin } from "../builtins";
import { home, memory, process } from "../process";
import { unavailable } from "./unavailable";

function tmpdir(): string {
  const named = process.env.TMPDIR || process.env.TMP || process.env.TEMP;
  if (named) return named.replace(/(.)\/$/, "$1");
  const folder = `${home}/tmp`;
  try {
    if (builtin("fs").existsSync(home)) builtin("fs").mkdirSync(folder, { recursive: true });
  } catch {
    // Without storage there is no such folder, which the caller learns when it writes there.
  }
  return folder;
}

const os = {
  EOL: "\n",
  devNull: "/dev/null",
  constants: { UV_UDP_REUSEADDR: 4, dlopen, errno, priority, signals },
  tmpdir,
  homedir: (): string => process.env.HOME ?? home,
  hostname: (): string => "mcprun",
  platform: (): string => process.platform,
  arch: (): string => process.arch,
  machine: (): string => process.arch,
  type: (): string => "Linux",
  release: (): string => "0.0.0",
  version: (): string => "mcprun",
  endianness: (): string => "LE",
  uptime: process.uptime,
  availableParallelism: (): number => 1,
  cpus: (): object[] => [{ model: "wasm32", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  loadavg: (): number[] => [0, 0, 0],
  totalmem: (): number => memory().limit,
  freemem: process.availableMemory,
  getPriority: (): number => 0,
  setPriority: unavailable("os.setPriority", "a plugin is not a process"),
  networkInterfaces: (): object => ({}),
  userInfo: (): object => ({ username: "plugin", uid: process.getuid(), gid: process.getgid(), shell: null, homedir: home }),
};

// Old code uses these as values, without calling them.
for (const member of Object.values(os)) if (typeof member === "function" && member !== os.setPriority) Object.assign(member, { [Symbol.toPrimitive]: member.bind(os) });

export default os;
