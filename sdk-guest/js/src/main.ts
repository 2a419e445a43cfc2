// The platform's entry point: it installs the globals, and gives the host the functions that drive a server.

import { builtin } from "./builtins";
import { installGlobals } from "./globals";
import { describe, matchV8 } from "./language";
import { loading, parseAhead, runMain } from "./loader/start";
import { process } from "./process";
import { isPlainRequest } from "./request";
import { fire, nextDue } from "./timers";
import { answer } from "./transport";

const unhandled = new Map<Promise<unknown>, unknown>();

/** Does with an uncaught error what Node does: the server's handler has it, or the server ends. */
function uncaught(error: unknown): void {
  try {
    if (process.emit("uncaughtException", error, "uncaughtException")) return;
  } catch (again) {
    error = again;
  }
  process.stderr.write(describe(error) + "\n");
  process.exit(1);
}

matchV8();
installGlobals();

Object.defineProperty(globalThis, "mcprunGuest", {
  value: {
    // For the code that the host and the builder add to a server's.
    builtin,
    isPlainRequest,
    ...loading,

    // For the host, which runs all pending jobs after each of these, and then calls `idle`.
    start: (): void => void runMain()?.catch(uncaught),
    input: (line: Uint8Array): void => process.stdin.receive(line),
    answer,
    fire,
    uncaught,
    rejection(promise: Promise<unknown>, reason: unknown, handled: number): void {
      if (handled) unhandled.delete(promise);
      else unhandled.set(promise, reason);
    },
    idle(): number {
      for (const [promise, reason] of unhandled) {
        unhandled.delete(promise);
        if (!process.emit("unhandledRejection", reason, promise)) uncaught(reason);
      }
      return nextDue();
    },
  },
});

parseAhead();
