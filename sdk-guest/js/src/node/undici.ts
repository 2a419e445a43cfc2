// Stands in for the undici package, whose own code needs WebAssembly and would go round the HTTP gate.

import { Agent, Client, Dispatcher } from "../net/undici-dispatcher";
import { errors } from "../net/undici-errors";
import { DecoratorHandler, interceptors } from "../net/undici-interceptors";
import { File, FormData } from "../web/blob";
import { MessageEvent } from "../web/channel";
import { fetch, Request, Response } from "../web/fetch";
import { Headers } from "../web/headers";
import { CloseEvent, ErrorEvent, WebSocket } from "../web/websocket";
import { unavailable, unavailableExports } from "./unavailable";

let globalDispatcher: Dispatcher = new Agent();
let globalOrigin: URL | undefined;

class RetryAgent extends Agent {
  constructor(agent: Dispatcher, options?: object) {
    super();
    this.dispatch = interceptors.retry(options)(agent.dispatch.bind(agent));
  }
}

/** Makes a function of one of a dispatcher's methods, which takes an address before its options. */
function withAddress(method: "request" | "stream" | "pipeline"): (address: Loose, ...rest: Loose[]) => unknown {
  return (address, ...rest) => {
    const { dispatcher = globalDispatcher, ...options } = (typeof rest[0] === "function" ? undefined : rest.shift()) ?? {};
    const url = new URL(address.href ?? (typeof address === "string" ? address : require("./url").default.format(address)));
    return dispatcher[method]({ method: options.body ? "PUT" : "GET", path: url.pathname + url.search, ...options, origin: url.origin }, ...rest);
  };
}

const absent = `connect upgrade ping MockAgent MockClient MockPool MockCallHistory MockCallHistoryLog SnapshotAgent RetryHandler RedirectHandler
  EventSource WebSocketStream WebSocketError getCookies getSetCookies setCookie deleteCookie parseCookie parseMIMEType serializeAMimeType`;

export default {
  ...unavailableExports("undici", absent),
  fetch, File, FormData, Headers, Request, Response, WebSocket, CloseEvent, ErrorEvent, MessageEvent,
  Dispatcher, Agent, Client, RetryAgent, DecoratorHandler, errors, interceptors,
  ProxyAgent: class ProxyAgent extends Agent {},
  EnvHttpProxyAgent: class EnvHttpProxyAgent extends Agent {},
  Socks5ProxyAgent: class Socks5ProxyAgent extends Agent {},
  Pool: class Pool extends Client {},
  BalancedPool: class BalancedPool extends Client {},
  RoundRobinPool: class RoundRobinPool extends Client {},
  H2CClient: class H2CClient extends Client {},
  Dispatcher1Wrapper: function (dispatcher: Dispatcher): Dispatcher {
    return dispatcher;
  },
  request: withAddress("request"),
  stream: withAddress("stream"),
  pipeline: withAddress("pipeline"),
  buildConnector: () => unavailable("undici's connector", "the connections are the HTTP gate's"),
  getGlobalDispatcher: (): Dispatcher => globalDispatcher,
  setGlobalDispatcher: (dispatcher: Dispatcher): void => void (globalDispatcher = dispatcher),
  getGlobalOrigin: (): URL | undefined => globalOrigin,
  setGlobalOrigin: (origin?: string): void => void (globalOrigin = origin === undefined ? origin : new URL(origin)),
  /** Its classes are the globals already. */
  install(): void {},
  cacheStores: unavailableExports("undici.cacheStores", "MemoryCacheStore SqliteCacheStore"),
  util: unavailableExports("undici.util", "parseHeaders headerNameToString"),
  caches: {},
  mockErrors: {},
};
