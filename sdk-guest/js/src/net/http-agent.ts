// Agents can be made, extended and passed, but no request asks one for a connection: the gate has those.
// So a proxy's agent sends its requests by mcprun's own proxy setting.

import { EventEmitter } from "../node/emitter";
import { unavailable } from "../node/unavailable";

// These are functions, not classes: older packages extend them with Agent.call(this).

export function Agent(this: Loose, options?: Loose): Loose {
  if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
  Reflect.apply(EventEmitter, this, []);
  const { keepAlive = false, keepAliveMsecs = 1000, maxSockets, maxFreeSockets = 256, maxTotalSockets = Infinity, scheduling = "lifo" } = options ?? {};
  Object.assign(this, {
    defaultPort: 80, protocol: "http:", options: { noDelay: true, ...options, path: null }, requests: {}, sockets: {}, freeSockets: {}, totalSocketCount: 0,
    keepAlive, keepAliveMsecs, maxSockets: maxSockets || Agent.defaultMaxSockets, maxFreeSockets, maxTotalSockets, scheduling,
  });
}

Agent.defaultMaxSockets = Infinity;
Object.setPrototypeOf(Agent, EventEmitter);
Object.assign(Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype), {
  addRequest: unavailable("Agent.addRequest", "requests go through the HTTP gate"),
  createConnection: (...args: unknown[]) => require("./socket").connect(...args),
  getName: ({ host, port, localAddress, family, socketPath }: Loose = {}): string =>
    `${host || "localhost"}:${port || ""}:${localAddress || ""}${family === 4 || family === 6 ? `:${family}` : ""}${socketPath ? `:${socketPath}` : ""}`,
  keepSocketAlive: (): boolean => true,
  reuseSocket(): void {},
  removeSocket(): void {},
  destroy(): void {},
});

export function SecureAgent(this: Loose, options?: Loose): Loose {
  if (!(this instanceof SecureAgent)) return Reflect.construct(SecureAgent, [options]);
  Agent.call(this, options);
  Object.assign(this, { defaultPort: 443, protocol: "https:", maxCachedSessions: options?.maxCachedSessions ?? 100 });
}

Object.setPrototypeOf(SecureAgent, Agent);
Object.setPrototypeOf(SecureAgent.prototype, Agent.prototype).createConnection = (...args: unknown[]) => require("../node/tls").default.connect(...args);
