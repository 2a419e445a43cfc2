// The assert package, which follows an older Node, with today's deep comparisons.

import { coded } from "../errors";
import { isDeepEqual, type Mode } from "./equal";
import { unavailableExports } from "./unavailable";

const assert = require("assert/");

function comparison(operator: string, mode: Mode, wanted: boolean): unknown {
  return function compare(...args: [actual: unknown, expected: unknown, message?: string | Error]): void {
    if (args.length < 2) throw coded(TypeError, "ERR_MISSING_ARGS", 'The "actual" and "expected" arguments must be specified');
    const [actual, expected, message] = args;
    if (isDeepEqual(actual, expected, mode) === wanted) return;
    throw message instanceof Error ? message : new assert.AssertionError({ actual, expected, message, operator, stackStartFn: compare });
  };
}

const shared = {
  deepStrictEqual: comparison("deepStrictEqual", "strict", true),
  notDeepStrictEqual: comparison("notDeepStrictEqual", "strict", false),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", "partial", true),
  ...unavailableExports("assert", "Assert CallTracker"),
};

Object.assign(assert.strict, shared, { deepEqual: shared.deepStrictEqual, notDeepEqual: shared.notDeepStrictEqual });

export default Object.assign(assert, shared, {
  deepEqual: comparison("deepEqual", "loose", true),
  notDeepEqual: comparison("notDeepEqual", "loose", false),
});
