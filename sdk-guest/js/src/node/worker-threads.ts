// worker_threads, as its main thread sees it when there is no other.

import { BroadcastChannel, MessageChannel, MessagePort, Receiver } from "../web/channel";
import { uncloneable, untransferable } from "../web/clone";
import { unavailableExports } from "./unavailable";

const environment = new Map<unknown, unknown>();

const markIn = (marked: WeakSet<object>) => (value: object): void => void (Object(value) === value && marked.add(value));

export default {
  ...unavailableExports("worker_threads", "Worker moveMessagePortToContext postMessageToThread", "a plugin has one thread"),
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  isInternalThread: false,
  isMainThread: true,
  parentPort: null,
  resourceLimits: {},
  threadId: 0,
  threadName: "",
  workerData: null,
  receiveMessageOnPort: Receiver.take,
  markAsUncloneable: markIn(uncloneable),
  markAsUntransferable: markIn(untransferable),
  isMarkedAsUntransferable: (value: object): boolean => untransferable.has(value),
  getEnvironmentData: (key: unknown): unknown => environment.get(key),
  setEnvironmentData: (key: unknown, value?: unknown): void => void (value === undefined ? environment.delete(key) : environment.set(key, value)),
};
