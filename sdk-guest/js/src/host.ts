// The one door out of the engine. The operations are in internal/driver/quickjs/host.go.

type Payload = string | Uint8Array;

declare const mcprunHost: (op: string, params?: string, data?: Payload) => Payload | undefined;

/** What the host reports when an operation fails. */
export interface Failure {
  code: string;
  message: string;
}

export function toError({ code, message }: Failure): NodeJS.ErrnoException {
  return Object.assign(new Error(message), { code });
}

/** Runs a host operation. It throws an Error with Node's `code` when the host refuses. */
export function call(op: string, params?: object, data?: Payload): Payload | undefined {
  try {
    return mcprunHost(op, params && JSON.stringify(params), typeof data === "string" ? data.toWellFormed() : data);
  } catch (thrown) {
    throw typeof thrown === "string" ? toError(JSON.parse(thrown) as Failure) : thrown;
  }
}

/** Runs an operation that answers with JSON. */
export function query<T>(op: string, params?: object, data?: Payload): T {
  return JSON.parse(call(op, params, data) as string) as T;
}

/** Runs an operation that answers with bytes. */
export function bytes(op: string, params?: object, data?: Payload): Uint8Array<ArrayBuffer> {
  return call(op, params, data) as Uint8Array<ArrayBuffer>;
}

export const encodeUTF8 = (text: string): Uint8Array<ArrayBuffer> => bytes("encode", undefined, text);

export const decodeUTF8 = (data: Uint8Array): string => call("decode", undefined, data) as string;

/** Milliseconds since the instance started. */
export const now = (): number => query<number>("now");

/** Views any binary value as bytes, without copying. */
export function view(data: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
}

/** The engine's own name for an object's kind, such as "Map" or "Proxy", which no script can fake. */
export const classOf = (value: unknown): string => (Object(value) === value ? (call("classOf", undefined, value as Payload) as string) : "");
