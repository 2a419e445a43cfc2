import { Buffer } from "./buffer";
import { globalConsole } from "./console";
import { now } from "./host";
import { defineLazily } from "./lazy";
import { process } from "./process";
import { timers } from "./timers";
import { AbortController, AbortSignal, CustomEvent, Event, EventTarget } from "./web/events";
import { TextDecoder, TextEncoder } from "./web/text";

function exportsOf(load: () => Record<string, unknown>, names: string): Record<string, () => unknown> {
  return Object.fromEntries(names.split(" ").map((name) => [name, () => load()[name]]));
}

const performance = {
  now,
  get timeOrigin(): number {
    return Date.now() - now();
  },
  mark(): void {},
  measure(): void {},
  clearMarks(): void {},
  clearMeasures(): void {},
};

export function installGlobals(): void {
  const ready = {
    ...timers,
    global: globalThis,
    console: globalConsole(process),
    navigator: { userAgent: `Node.js/${process.versions.node.split(".")[0]}`, hardwareConcurrency: 1, language: "en-US" },
    process,
    performance,
    AbortController,
    AbortSignal,
    Buffer,
    CustomEvent,
    Event,
    EventTarget,
    TextDecoder,
    TextEncoder,
  };
  for (const [name, value] of Object.entries(ready)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  defineLazily(globalThis, {
    ...exportsOf(() => require("./web/url"), "URL URLSearchParams"),
    ...exportsOf(() => require("./web/fetch"), "fetch Request Response"),
    ...exportsOf(() => require("./web/headers"), "Headers"),
    ...exportsOf(() => require("./web/blob"), "Blob File FormData"),
    ...exportsOf(() => require("./web/streams"), "ReadableStream WritableStream TransformStream"),
    ...exportsOf(() => require("./web/streams"), "TextDecoderStream TextEncoderStream"),
    ...exportsOf(() => require("./web/streams"), "ByteLengthQueuingStrategy CountQueuingStrategy"),
    ...exportsOf(() => require("./web/channel"), "MessageChannel MessagePort MessageEvent"),
    ...exportsOf(() => require("./web/crypto"), "Crypto CryptoKey SubtleCrypto"),
    WebSocket: () => require("./web/websocket").WebSocket,
    crypto: () => require("./web/crypto").webcrypto,
    Intl: () => require("./web/intl"),
    structuredClone: () => require("@ungap/structured-clone").default,
  });
}
