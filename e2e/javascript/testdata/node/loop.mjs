// The order in which work runs, and the context that it runs in.
import { AsyncLocalStorage, AsyncResource } from "node:async_hooks";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { setImmediate as immediate, setTimeout as sleep } from "node:timers/promises";

export async function ticksRunBeforePromises() {
  const order = [];
  const note = (name) => () => order.push(name);
  await new Promise((done) =>
    setTimeout(() => {
      setImmediate(() => (process.nextTick(note("tick of immediate")), order.push("immediate")));
      setImmediate(done);
      Promise.resolve().then(() => {
        process.nextTick(note("tick of promise"));
        queueMicrotask(note("job of promise"));
      });
      process.nextTick(() => (process.nextTick(note("tick of tick")), order.push("tick")));
      queueMicrotask(note("job"));
    }),
  );
  return order;
}

const atStart = [];
process.nextTick(() => atStart.push("tick"));
queueMicrotask(() => atStart.push("job"));
export const aModulesJobsRunBeforeItsTicks = () => atStart;

export async function concurrentStoresStayApart({ dir }) {
  const storage = new AsyncLocalStorage();
  const shared = sleep(3);
  const steps = {
    value: () => 1,
    timer: (n) => sleep(6 - n),
    immediate,
    shared: () => shared,
    file: () => fs.promises.readdir(dir),
    all: () => Promise.all([sleep(1), 2]),
    thenable: () => ({ then: (resolve) => setTimeout(resolve) }),
    rejection: () => Promise.reject(new Error()).catch(() => {}),
    generator: () => Array.fromAsync((async function* () { yield await sleep(1); })()),
  };
  const callers = { tick: process.nextTick, timer: setTimeout, job: queueMicrotask, file: (done) => fs.stat(dir, done), then: (done) => shared.then(done) };
  const runs = [1, 2, 3].map((n) =>
    storage.run(n, async () => {
      const seen = [];
      for (const [name, step] of Object.entries(steps)) seen.push(`${name} ${(await step(n), storage.getStore())}`);
      for (const [name, call] of Object.entries(callers)) seen.push(await new Promise((resolve) => call(() => resolve(`${name} ${storage.getStore()}`))));
      return [...seen, await storage.run("inner", async () => (await 0, storage.getStore())), storage.getStore(), storage.exit(() => storage.getStore())].join();
    }),
  );
  const bound = storage.run("bound", () => AsyncResource.bind(() => storage.getStore()));
  return [await Promise.all(runs), storage.getStore() ?? "none", bound()];
}

export async function unhandledRejectionsAreReportedOnce() {
  const heard = [];
  const listener = (reason) => heard.push(reason);
  process.on("unhandledRejection", listener);
  Promise.reject("forgotten");
  const late = Promise.reject("caught in time");
  await 0;
  late.catch(() => {});
  await sleep(2);
  process.off("unhandledRejection", listener);
  return heard;
}

export async function emittersReportFailures() {
  const emitter = new EventEmitter({ captureRejections: true }).on("go", () => Promise.reject(new Error("late")));
  const failure = once(emitter, "error");
  emitter.emit("go");
  return [(await failure)[0].message, await once(emitter, "never", { signal: AbortSignal.timeout(1) }).catch((error) => error.code)];
}

/** Bundled copies of undici do this as they load. */
export async function webAssemblyThatIsNeverRunDoesNoHarm() {
  (async () => WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)))().catch();
  await sleep(2);
  return WebAssembly.validate(Uint8Array.of(1));
}

export async function aMissingProgramClosesAllItsStreams() {
  const child = spawn("no-such-program");
  const closed = child.stdio.map((stream) => new Promise((resolve) => stream.on("close", resolve)));
  const [{ code }] = await once(child, "error");
  return [code, (await Promise.all(closed)).length];
}
