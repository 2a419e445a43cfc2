// The client halves of http and https.

import { query } from "../host";
import { defineLazily } from "../lazy";
import { Agent, SecureAgent } from "../net/http-agent";
import { hasInvalidCharacter, IncomingMessage, isToken, OutgoingMessage, validateHeaderName, validateHeaderValue } from "../net/http-message";
import { ClientRequest, requestOptions } from "../net/http-request";
import { serverExports } from "../net/server";
import { noListening, unavailableExports } from "./unavailable";

function client(name: string, Own: Loose): Loose {
  const module = {
    ...serverExports(name, "request"),
    Agent: Own,
    globalAgent: new Own({ keepAlive: true }),
    get: (...args: unknown[]): ClientRequest => request(...args).end(),
    request,
  };
  function request(...args: unknown[]): ClientRequest {
    const [options, onResponse] = requestOptions(args);
    // Not module.globalAgent, which programs replace with a proxy's agent of either protocol.
    return new ClientRequest({ ...options, _defaultAgent: usual }, onResponse);
  }
  const usual = module.globalAgent;
  return module;
}

const METHODS = `ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY OPTIONS
  PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE`.split(/\s+/);

export const https = client("https", SecureAgent);

export const http = Object.assign(client("http", Agent), unavailableExports("http", "ServerResponse _connectionListener", noListening), {
  METHODS, ClientRequest, IncomingMessage, OutgoingMessage, validateHeaderName, validateHeaderValue,
  maxHeaderSize: 16384,
  setMaxIdleHTTPParsers(): void {},
});
Object.setPrototypeOf(http.ServerResponse.prototype, OutgoingMessage.prototype);

const web = globalThis as Loose;
const statusTexts = (): object => ({
  ...query<object>("statusTexts"),
  // Where Node's words differ from Go's.
  413: "Payload Too Large", 414: "URI Too Long", 416: "Range Not Satisfiable", 418: "I'm a Teapot", 509: "Bandwidth Limit Exceeded",
});
defineLazily(http, { STATUS_CODES: statusTexts, WebSocket: () => web.WebSocket, CloseEvent: () => require("../web/websocket").CloseEvent, MessageEvent: () => web.MessageEvent }, true);

/** What the old modules _http_common and its like have beyond http's own exports. */
export const internals = { ...unavailableExports("_http_common", "HTTPParser freeParser"), _checkIsHttpToken: isToken, _checkInvalidHeaderChar: hasInvalidCharacter, methods: METHODS, CRLF: "\r\n" };
