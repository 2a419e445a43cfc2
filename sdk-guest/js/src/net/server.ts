import { coded } from "../errors";
import { nextTick } from "../loop";
import { EventEmitter } from "../node/emitter";
import { noListening } from "../node/unavailable";

/**
 * The exports by which a module makes servers. One can be made, as many programs do whichever transport they
 * were asked for. Listening fails as it does on a port that is forbidden.
 */
export function serverExports(module: string, event: string): { Server: Loose; createServer: (...args: unknown[]) => object } {
  class Server extends EventEmitter {
    listening = false;

    constructor(...args: unknown[]) {
      super();
      const listener = args.find((arg) => typeof arg === "function");
      if (listener) this.on(event, listener as () => void);
    }

    listen(): this {
      const error = new Error(`${module}.Server.listen is not available in mcprun: ${noListening}`);
      nextTick(() => this.emit("error", Object.assign(error, { code: "EACCES", syscall: "listen" })));
      return this;
    }

    close(done?: (error: Error) => void): this {
      if (done) this.once("close", () => done(coded(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running.")));
      nextTick(() => this.emit("close"));
      return this;
    }

    address = (): null => null;
    ref = (): this => this;
    unref = (): this => this;
    setTimeout = (): this => this;
    closeAllConnections(): void {}
    closeIdleConnections(): void {}
  }
  return { Server, createServer: (...args) => new Server(...args) };
}
