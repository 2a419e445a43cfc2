// The platform's entry point: it installs the globals, and gives the host the functions that drive a server.

import { builtin } from "./builtins";
import { beforeJob } from "./context";
import { installGlobals } from "./globals";
import { matchV8 } from "./language";
import { loading, parseAhead, runMain } from "./loader/start";
import { afterJobs, entry, rejection, settle, uncaught } from "./loop";
import "./packages";
import { process } from "./process";
import { sdk } from "./sdk";
import { fire, nextDue } from "./timers";
import { answer } from "./transport";

matchV8();
installGlobals();

Object.defineProperty(globalThis, "mcprunGuest", {
  value: {
    // For the code that the host and the builder add to a server's.
    builtin,
    sdk,
    ...loading,

    // For the host, which runs all pending jobs after each of these, and then calls `idle`.
    start: entry(() => {
      if (runMain()?.catch(uncaught)) afterJobs();
    }),
    input: entry((line: Uint8Array) => process.stdin.receive(line)),
    answer: entry(answer),
    fire: entry(fire),
    uncaught,
    rejection,
    beforeJob,
    idle(): number {
      settle();
      return nextDue();
    },
  },
});

parseAhead();
