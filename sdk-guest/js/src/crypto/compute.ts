// Asks the host to compute (internal/driver/quickjs/cryptography), and converts the arguments that all of crypto takes.

import { adopt, Buffer, toBuffer } from "../buffer";
import { coded, invalidType, validateType } from "../errors";
import { call, view } from "../host";
import { complete } from "../loop";

/** The host keeps the results of these out of a stored image. */
const usesRandomness = new Set(["generate", "prime", "protect", "sign", "encrypt"]);

/** Runs an operation. Its result is a Buffer, or a value that came as JSON. */
export function compute<T = Buffer>(op: string, params: Record<string, unknown>, data?: Uint8Array): T {
  const sent: Record<string, unknown> = { op };
  for (const [name, value] of Object.entries(params)) sent[name] = value instanceof Uint8Array ? value.toBase64() : value;
  const result = call(usesRandomness.has(op) ? "cryptoRandom" : "crypto", sent, data);
  return typeof result === "string" ? JSON.parse(result) : (adopt(result ?? new Uint8Array(0)) as T);
}

export const isBinary = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  ArrayBuffer.isView(value) || value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;

/** The bytes of a string or of any binary value, which are not copied. */
export function binary(value: unknown, name: string, encoding?: string): Buffer {
  if (typeof value === "string") return toBuffer(value, encoding === "buffer" ? undefined : encoding);
  if (!isBinary(value)) throw invalidType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", value);
  return adopt(view(value));
}

/** Like binary, for the data of an update, which cannot be an ArrayBuffer. An unknown encoding is UTF-8. */
export function message(value: unknown, encoding?: string, name = "data"): Buffer {
  if (typeof value !== "string" && !ArrayBuffer.isView(value)) {
    throw invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", value);
  }
  if (typeof value === "string" && encoding === "hex" && value.length % 2 === 1) {
    throw coded(TypeError, "ERR_INVALID_ARG_VALUE", `The argument 'encoding' is invalid for data of length ${value.length}. Received 'hex'`);
  }
  return toBuffer(value, Buffer.isEncoding(encoding!) ? encoding : undefined);
}

export const encoded = (data: Buffer, encoding?: string | null): Loose => (Buffer.isEncoding(encoding!) ? data.toString(encoding as BufferEncoding) : data);

export const ownBuffer = (data: Uint8Array): ArrayBuffer => new Uint8Array(data).buffer;

export function equalInConstantTime(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.reduce((difference, byte, at) => difference | (byte ^ b[at]), 0) === 0;
}

/** Reports to a callback what a computation returns or throws. */
export function report(done: Loose, run: () => unknown[]): void {
  validateType(done, "callback", "function");
  let outcome: unknown[];
  try {
    outcome = [null, ...run()];
  } catch (error) {
    outcome = [error];
  }
  complete(done, ...outcome);
}

/** Makes both styles of a function out of one that checks its arguments and returns the work to do. */
export function bothStyles(name: string, prepare: (...args: Loose[]) => () => unknown): Record<string, (...args: Loose[]) => unknown> {
  return {
    [`${name}Sync`]: (...args) => prepare(...args)(),
    [name](...args) {
      const done = typeof args.at(-1) === "function" ? args.pop() : undefined;
      const run = prepare(...args);
      report(done, () => [run()]);
    },
  };
}
