// The WebSocket global. The gate hands over each of the server's messages as one frame.

import { Buffer } from "../buffer";
import { random } from "../crypto/random";
import { decodeUTF8 } from "../host";
import { complete, Queue } from "../loop";
import { type Channel, Exchange, type ResponseHead } from "../transport";
import { Blob, bytesOf } from "./blob";
import { MessageEvent } from "./channel";
import { defineHandlers, Event, EventTarget } from "./events";
import { Headers } from "./headers";

const states = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const opcodes = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
const [noStatus, abnormal] = [1005, 1006];

export class CloseEvent extends Event {
  readonly code: number;
  readonly reason: string;
  readonly wasClean: boolean;

  constructor(type: string, init?: { code?: number; reason?: string; wasClean?: boolean }) {
    super(type);
    this.code = init?.code ?? 0;
    this.reason = init?.reason ?? "";
    this.wasClean = init?.wasClean ?? false;
  }
}

export class ErrorEvent extends Event {
  readonly error: unknown;
  readonly message: string;

  constructor(type: string, init?: { error?: unknown; message?: string }) {
    super(type);
    this.error = init?.error;
    this.message = init?.message ?? "";
  }
}

/** A client's frame, as in RFC 6455, 5.2. */
function frame(opcode: number, payload: Uint8Array): Buffer {
  const { length } = payload;
  const head = Buffer.alloc(length < 126 ? 2 : length < 65536 ? 4 : 10);
  head.set([0x80 | opcode, 0x80 | (length < 126 ? length : length < 65536 ? 126 : 127)]);
  if (head.length === 4) head.writeUInt16BE(length, 2);
  if (head.length === 10) head.writeUInt32BE(length, 6);
  const words = new Int32Array(1 + Math.ceil(length / 4));
  const masked = new Uint8Array(words.buffer, 0, 4 + length);
  masked.set(random(4));
  masked.set(payload, 4);
  for (let at = 1; at < words.length; at++) words[at] ^= words[0];
  return Buffer.concat([head, masked]);
}

function parseAddress(address: unknown): URL {
  const url = URL.parse(String(address).replace(/^\s*http/i, "ws"));
  if (!url || !/^wss?:$/.test(url.protocol) || url.href.includes("#")) throw new DOMException("Expected a ws: or wss: address without a fragment", "SyntaxError");
  return url;
}

export class WebSocket extends EventTarget {
  readonly url: string;
  readyState = states.CONNECTING;
  bufferedAmount = 0;
  binaryType = "blob";
  protocol = "";
  extensions = "";
  #origin: string;
  #exchange: Exchange;
  #channel: Channel | undefined;
  #outgoing = new Queue<[opcode: number, payload: Uint8Array]>();
  #writing = false;
  /** What has come of the next frame, and how many bytes more it is known to need. */
  #incoming: Uint8Array[] = [];
  #missing = 0;
  #farewell: { code: number; reason: string } | undefined;

  constructor(address: unknown, options: Loose = []) {
    super();
    ({ href: this.url, origin: this.#origin } = parseAddress(address));
    const offered: string[] = [typeof options === "string" || Array.isArray(options) ? options : (options?.protocols ?? [])].flat();
    if (new Set(offered).size < offered.length || offered.some((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name))) {
      throw new DOMException("Invalid Sec-WebSocket-Protocol value", "SyntaxError");
    }
    const headers = new Headers(options?.headers);
    headers.set("sec-websocket-key", random(16).toBase64());
    headers.set("sec-websocket-version", "13");
    if (offered.length > 0) headers.set("sec-websocket-protocol", offered.join(", "));
    this.#exchange = new Exchange({ method: "GET", url: this.url.replace("ws", "http"), headers: [...headers], follow: false }, undefined, "webSocket");
    this.#exchange.head.then((head) => this.#open(head, offered), (error) => this.#end(error));
  }

  #open(head: ResponseHead, offered: string[]): void {
    this.#channel = this.#exchange.channel;
    this.protocol = new Headers(head.headers).get("sec-websocket-protocol") ?? "";
    if (!this.#channel) return this.#end(new Error(`Received network error or non-101 status code: ${head.status}`));
    if (this.readyState !== states.CONNECTING) return this.#end(new Error("Connection was closed before it was established."));
    if (offered.length > 0 ? !offered.includes(this.protocol) : this.protocol) return this.#end(new Error("Server did not respond with sent protocols."));
    this.readyState = states.OPEN;
    this.#read();
    this.dispatchEvent(new Event("open"));
  }

  #read(): void {
    this.#channel!.step("socketRead", (error, piece: Uint8Array) => {
      if (error || piece.length === 0) return this.#end(error);
      this.#read();
      this.#incoming.push(piece);
      if ((this.#missing -= piece.length) <= 0) this.#parse();
    });
  }

  #parse(): void {
    let data = Buffer.concat(this.#incoming);
    for (;;) {
      const start = data[1] === 127 ? 10 : data[1] === 126 ? 4 : 2;
      const end = start + (data.length < start ? 0 : start === 10 ? data.readUInt32BE(6) : start === 4 ? data.readUInt16BE(2) : data[1]);
      if (data.length < end) {
        [this.#incoming, this.#missing] = [[data], end - data.length];
        return;
      }
      complete(this.#receive.bind(this), data[0] & 0x0f, data.subarray(start, end)); // each is an event of its own
      data = data.subarray(end);
    }
  }

  #receive(opcode: number, payload: Buffer): void {
    if (opcode === opcodes.close) {
      this.#farewell = { code: payload.length < 2 ? noStatus : payload.readUInt16BE(0), reason: payload.toString("utf8", 2) };
      this.#sayFarewell(payload.subarray(0, 2));
    }
    if (this.readyState !== states.OPEN || opcode === opcodes.pong) return;
    if (opcode === opcodes.ping) return this.#send(opcodes.pong, payload);
    const data = opcode === opcodes.text ? decodeUTF8(payload) : this.binaryType === "blob" ? new Blob([payload]) : new Uint8Array(payload).buffer;
    this.dispatchEvent(new MessageEvent("message", { data, origin: this.#origin }));
  }

  #send(opcode: number, payload: Uint8Array): void {
    this.#outgoing.push([opcode, payload]);
    this.#flush();
  }

  #flush(): void {
    if (this.#writing || this.#outgoing.size === 0) return;
    const [opcode, payload] = this.#outgoing.shift()!;
    this.#writing = true;
    this.#channel!.write(frame(opcode, payload), (error) => {
      this.#writing = false;
      if (opcode <= opcodes.binary) this.bufferedAmount -= payload.length;
      if (error) this.#end(error);
      else this.#flush();
    });
  }

  #sayFarewell(payload: Uint8Array): void {
    if (this.readyState !== states.OPEN) return;
    this.readyState = states.CLOSING;
    this.#send(opcodes.close, payload);
  }

  #end(error: Error | null): void {
    if (this.readyState === states.CLOSED) return;
    this.readyState = states.CLOSED;
    this.#exchange.abort(error);
    this.#channel?.close();
    if (error && !this.#farewell) this.dispatchEvent(new ErrorEvent("error", { error, message: error.message }));
    this.dispatchEvent(new CloseEvent("close", { code: abnormal, ...this.#farewell, wasClean: Boolean(this.#farewell) }));
  }

  send(data: Loose): void {
    if (this.readyState === states.CONNECTING) throw new DOMException("Sent before connected.", "InvalidStateError");
    if (this.readyState !== states.OPEN) return;
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const payload = isBinary ? new Uint8Array(bytesOf(data)) : bytesOf(String(data));
    this.bufferedAmount += payload.length;
    this.#send(isBinary ? opcodes.binary : opcodes.text, payload);
  }

  close(code?: number, reason = ""): void {
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code <= 4999)) throw new DOMException("invalid code", "InvalidAccessError");
    const words = bytesOf(String(reason));
    if (words.length > 123) throw new DOMException(`Reason must be less than 123 bytes; received ${words.length}`, "SyntaxError");
    if (this.readyState === states.CONNECTING) {
      this.readyState = states.CLOSING;
      this.#exchange.abort(new Error("Connection was closed before it was established."));
    }
    this.#sayFarewell(code === undefined ? new Uint8Array(0) : Buffer.concat([Uint8Array.of(code >> 8, code), words]));
  }

  get [Symbol.toStringTag](): string {
    return "WebSocket";
  }
}

Object.assign(WebSocket, states);
Object.assign(WebSocket.prototype, states);
defineHandlers(WebSocket.prototype, "open message error close");
