import { Buffer } from "./buffer";
import { globalConsole } from "./console";
import { defineLazily, named } from "./lazy";
import { process } from "./process";
import { timers } from "./timers";
import { AbortController, AbortSignal } from "./web/abort";
import { CustomEvent, Event, EventTarget } from "./web/events";
import { TextDecoder, TextEncoder } from "./web/text";

function exportsOf(load: () => Record<string, unknown>, names: string): Record<string, () => unknown> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, () => named(load()[name], name)]));
}

class Navigator {
  readonly userAgent = `Node.js/${process.versions.node.split(".")[0]}`;
  readonly platform = `Linux ${process.arch}`;
  readonly hardwareConcurrency = 1;
  readonly language = "en-US";
  readonly languages = [this.language];
}

const webStreams = `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest ReadableByteStreamController
  ReadableStreamDefaultController WritableStream WritableStreamDefaultController WritableStreamDefaultWriter TransformStream
  TransformStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy TextDecoderStream TextEncoderStream
  CompressionStream DecompressionStream`;

const timeline = `performance Performance PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
  PerformanceObserverEntryList PerformanceResourceTiming`;

export function installGlobals(): void {
  const ready = {
    ...timers,
    global: globalThis,
    console: globalConsole(process),
    navigator: new Navigator(),
    process,
    AbortController,
    AbortSignal,
    Buffer,
    CustomEvent,
    Event,
    EventTarget,
    Navigator,
    TextDecoder,
    TextEncoder,
  };
  for (const [name, value] of Object.entries(ready)) {
    Object.defineProperty(globalThis, name, { value: named(value, name), writable: true, configurable: true });
  }
  defineLazily(globalThis, {
    ...exportsOf(() => require("./web/url"), "URL URLSearchParams"),
    ...exportsOf(() => require("./web/fetch"), "fetch Request Response"),
    ...exportsOf(() => require("./web/headers"), "Headers"),
    ...exportsOf(() => require("./web/blob"), "Blob File FormData"),
    ...exportsOf(() => require("./web/crypto"), "Crypto CryptoKey SubtleCrypto"),
    WebSocket: () => require("./web/websocket").WebSocket,
    ...exportsOf(() => require("./web/streams"), webStreams),
    ...exportsOf(() => require("./web/channel"), "BroadcastChannel MessageChannel MessagePort MessageEvent"),
    ...exportsOf(() => require("./web/performance"), timeline),
    ...exportsOf(() => require("./web/clone"), "structuredClone"),
    crypto: () => require("./web/crypto").webcrypto,
    Atomics: () => require("./web/atomics").default,
    WebAssembly: () => require("./web/wasm").default,
    Intl: () => require("./web/intl").default,
  });
}
