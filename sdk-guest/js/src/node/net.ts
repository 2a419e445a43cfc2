import { callable } from "../callable";
import { validateInteger, validateType } from "../errors";
import { BlockList, isIP, isIPv4, isIPv6, SocketAddress } from "../net/address";
import { serverExports } from "../net/server";
import { connect, normalizeArgs, Socket } from "../net/socket";
import { noListening, unavailableExports } from "./unavailable";

// Libraries tune these as they load. The gate chooses among a host's addresses.
let selectsFamily = true;
let attemptTimeout = 250;

const Callable = callable(Socket);

export default {
  ...serverExports("net", "connection"),
  ...unavailableExports("net", "_createServerHandle _setSimultaneousAccepts", noListening),
  BlockList, SocketAddress, isIP, isIPv4, isIPv6, connect, createConnection: connect, Socket: Callable, Stream: Callable, _normalizeArgs: normalizeArgs,
  getDefaultAutoSelectFamily: (): boolean => selectsFamily,
  getDefaultAutoSelectFamilyAttemptTimeout: (): number => attemptTimeout,
  setDefaultAutoSelectFamily(value: boolean): void {
    validateType(value, "value", "boolean");
    selectsFamily = value;
  },
  setDefaultAutoSelectFamilyAttemptTimeout(value: number): void {
    attemptTimeout = Math.max(validateInteger(value, "value", 1, 2 ** 31 - 1), 10);
  },
};
