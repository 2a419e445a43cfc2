// The modules that have next to nothing to do in a sandbox. Each has Node's exports, so that it can be imported.

import { EventEmitter } from "./emitter";
import { noListening, noPrograms, unavailable, unavailableExports } from "./unavailable";

const noDebugger = "the engine has no debugger";

function inspector(): object {
  return { ...unavailableExports("inspector", "open waitForDebugger Session", noDebugger), url() {}, close() {}, console, Network: {}, NetworkResources: {} };
}

function test(): object {
  const { test: main, ...rest } = unavailableExports("test", "test skip todo only after afterEach before beforeEach describe it run suite");
  return Object.assign(main, rest, { test: main, mock: {}, snapshot: {}, assert: {} });
}

export const absent: Record<string, () => object> = {
  _stream_wrap: () => unavailable("_stream_wrap", "it is internal to Node"),
  cluster: () =>
    Object.assign(new EventEmitter(), unavailableExports("cluster", "Worker setupPrimary setupMaster fork disconnect", noPrograms), {
      isPrimary: true, isMaster: true, isWorker: false, workers: {}, settings: {}, SCHED_NONE: 1, SCHED_RR: 2, schedulingPolicy: 2,
    }),
  dgram: () => unavailableExports("dgram", "createSocket Socket", `there is no UDP, and ${noListening}`),
  inspector,
  "inspector/promises": inspector,
  repl: () => ({
    ...unavailableExports("repl", "start writer REPLServer Recoverable isValidSyntax", "there is no terminal"),
    REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
    REPL_MODE_STRICT: Symbol("repl-strict"),
  }),
  sea: () => ({ ...unavailableExports("sea", "getAsset getRawAsset getAssetAsBlob getAssetKeys"), isSea: () => false }),
  sqlite: () => ({ ...unavailableExports("sqlite", "DatabaseSync StatementSync backup", "a plugin cannot load native code"), constants: {} }),
  test,
  "test/reporters": () => ({ ...unavailableExports("test/reporters", "dot junit spec tap"), lcov: {} }),
  trace_events: () => ({ ...unavailableExports("trace_events", "createTracing", noDebugger), getEnabledCategories() {} }),
  tty: () => ({ ...terminals(), isatty: () => false }),
  wasi: () => unavailableExports("wasi", "WASI", "the engine has no WebAssembly"),
};

/** Libraries ask the prototype of a terminal about colours, without having a terminal. */
function terminals(): object {
  const classes = unavailableExports("tty", "ReadStream WriteStream", "there is no terminal");
  Object.assign(classes.WriteStream.prototype, { hasColors: () => false, getColorDepth: () => 1 });
  return classes;
}
