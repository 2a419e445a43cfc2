// V8's stack traces, where the engine's differ.

/** V8 starts a stack with the error's name and message, and servers log `error.stack` alone. */
function headed(error: object, stack: unknown): unknown {
  if (typeof stack !== "string" || (stack !== "" && !stack.startsWith("    at "))) return stack;
  let head = "Error";
  try {
    head = Error.prototype.toString.call(error);
  } catch {
    // A getter of its message may need fields that are not set yet.
  }
  return stack ? `${head}\n${stack.trimEnd()}` : head;
}

/** Describes a thrown value with its stack, whichever way the stack was captured. */
export function describe(thrown: unknown): string {
  if (!(thrown instanceof Error)) return `Uncaught ${require("./console").format(thrown)}`;
  const cause = thrown.cause instanceof Error && thrown.cause !== thrown ? `\nCaused by ${String(thrown.cause)}` : "";
  return String(headed(thrown, thrown.stack ?? "")) + cause;
}

function keepStack(error: object, value: unknown, enumerable = false): void {
  Reflect.defineProperty(error, "stack", { value, enumerable, writable: true, configurable: true });
}

/** The frames above a function, or above the caller. */
export function callSites(above: Loose = callSites): NodeJS.CallSite[] {
  const [prepare, holder] = [Error.prepareStackTrace, { stack: [] }];
  Error.prepareStackTrace = (_, sites) => sites;
  Error.captureStackTrace(holder, above);
  Error.prepareStackTrace = prepare;
  return holder.stack;
}

function completeCallSites(): void {
  const prototype = Object.getPrototypeOf(callSites()[0]) as Record<string, unknown>;
  const add = (names: string, value: unknown): void => {
    for (const name of names.split(" ")) if (!Object.hasOwn(prototype, name)) Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  };
  add("getThis getEvalOrigin", () => undefined);
  add("getTypeName getMethodName getPromiseIndex", () => null);
  add("isEval isAsync isPromiseAll isConstructor", () => false);
  add("isToplevel", () => true);
  add("getScriptHash", () => "");
  add("getPosition", () => 0);
  add("getScriptNameOrSourceURL", prototype.getFileName);
  add("getEnclosingLineNumber", prototype.getLineNumber);
  add("getEnclosingColumnNumber", prototype.getColumnNumber);
  add("toString", function (this: NodeJS.CallSite): string {
    const place = this.isNative() ? "native" : `${this.getFileName()}:${this.getLineNumber()}:${this.getColumnNumber()}`;
    return this.getFunctionName() ? `${this.getFunctionName()} (${place})` : place;
  });
}

/** Gives the errors of a realm V8's stacks. */
export function headStacks(Kind: ErrorConstructor): void {
  const { get } = Object.getOwnPropertyDescriptor(Kind.prototype, "stack")!;
  Object.defineProperty(Kind.prototype, "stack", {
    get(this: Error): unknown {
      return headed(this, get!.call(this));
    },
    // The engine's setter takes only strings, and makes a property that JSON would show.
    set(this: Error, value: unknown): void {
      keepStack(this, value, get!.call(this) === undefined);
    },
  });
  const capture = Kind.captureStackTrace;
  Kind.captureStackTrace = function captureStackTrace(target: Loose, above?: unknown): void {
    capture(target, typeof above === "function" ? above : captureStackTrace);
    keepStack(target, headed(target, target.stack));
  };
}

export function matchStacks(): void {
  completeCallSites();
  headStacks(Error);
}
