// Errors with Node's codes and wording, and the checks of arguments that throw them.

const inspect = (value: unknown, options?: object): string => require("./node/inspect").inspect(value, options);

/** Makes an error that shows its code as Node's do: `TypeError [ERR_X]: message`. */
export function coded(Kind: ErrorConstructor, code: string, message: string): Error & { code: string } {
  const error = Object.assign(new Kind(message), { code });
  const toString = (): string => `${error.name} [${code}]: ${error.message}`;
  error.stack = String(error.stack).replace(error.name, `${error.name} [${code}]`);
  return Object.defineProperty(error, "toString", { value: toString, writable: true, configurable: true });
}

export class AbortError extends Error {
  code = "ABORT_ERR";
  override name = "AbortError";

  constructor(signal?: { reason?: unknown }) {
    super("The operation was aborted", signal && { cause: signal.reason });
  }
}

export function received(value: Loose): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  return `type ${typeof value} (${inspect(typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value)})`;
}

const role = (name: string): string => (name.includes(".") ? "property" : "argument");

/** `expected` is a type such as "string", or a phrase such as "an instance of Buffer". */
export function invalidType(name: string, expected: string, value: unknown): Error {
  const subject = name.endsWith("argument") ? name : `"${name}" ${role(name)}`;
  const phrase = expected.includes(" ") ? expected : `of type ${expected}`;
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", `The ${subject} must be ${phrase}. Received ${received(value)}`);
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): Error {
  return coded(TypeError, "ERR_INVALID_ARG_VALUE", `The ${role(name)} '${name}' ${reason}. Received ${inspect(value)}`);
}

export function outOfRange(name: string, range: string, value: unknown): Error {
  const large = (Number.isInteger(value) || typeof value === "bigint") && Math.abs(Number(value)) > 2 ** 32;
  const shown = inspect(value, { numericSeparator: large });
  return coded(RangeError, "ERR_OUT_OF_RANGE", `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`);
}

export const outOfBounds = (name?: string): Error =>
  coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds");

export const missingArgument = (name: string): Error => coded(TypeError, "ERR_MISSING_ARGS", `The "${name}" argument must be specified`);

export const illegalConstructor = (): Error => coded(TypeError, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");

export function validateType(value: unknown, name: string, type: "string" | "number" | "boolean" | "function"): void {
  if (typeof value !== type) throw invalidType(name, type, value);
}

export function validateObject(value: unknown, name: string): void {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw invalidType(name, "object", value);
}

export function validateInteger(value: Loose, name: string, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER): number {
  validateType(value, name, "number");
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return value;
}

/** An absent signal passes. */
export function validateSignal(signal: unknown, name = "options.signal"): void {
  if (signal !== undefined && (typeof signal !== "object" || signal === null || !("aborted" in signal))) {
    throw invalidType(name, "an instance of AbortSignal", signal);
  }
}

/** The system's errors by name, with Linux's numbers. */
export const systemErrors: Record<string, [errno: number, text: string]> = {
  EPERM: [-1, "operation not permitted"],
  ENOENT: [-2, "no such file or directory"],
  ESRCH: [-3, "no such process"],
  EINTR: [-4, "interrupted system call"],
  EIO: [-5, "i/o error"],
  EBADF: [-9, "bad file descriptor"],
  EAGAIN: [-11, "resource temporarily unavailable"],
  ENOMEM: [-12, "not enough memory"],
  EACCES: [-13, "permission denied"],
  EBUSY: [-16, "resource busy or locked"],
  EEXIST: [-17, "file already exists"],
  EXDEV: [-18, "cross-device link not permitted"],
  ENOTDIR: [-20, "not a directory"],
  EISDIR: [-21, "illegal operation on a directory"],
  EINVAL: [-22, "invalid argument"],
  EMFILE: [-24, "too many open files"],
  ENOSPC: [-28, "no space left on device"],
  EROFS: [-30, "read-only file system"],
  EPIPE: [-32, "broken pipe"],
  ENAMETOOLONG: [-36, "name too long"],
  ENOSYS: [-38, "function not implemented"],
  ENOTEMPTY: [-39, "directory not empty"],
  ELOOP: [-40, "too many symbolic links encountered"],
  ENOTSUP: [-95, "operation not supported on socket"],
  EADDRINUSE: [-98, "address already in use"],
  ENETUNREACH: [-101, "network is unreachable"],
  ECONNRESET: [-104, "connection reset by peer"],
  ENOTCONN: [-107, "socket is not connected"],
  ETIMEDOUT: [-110, "connection timed out"],
  ECONNREFUSED: [-111, "connection refused"],
  EHOSTUNREACH: [-113, "host is unreachable"],
  EOF: [-4095, "end of file"],
};
