// Quick checks that the builder puts before the official SDK's own (internal/manage/jsbuild/adapt.go).
// Each passes only what the SDK's schema accepts whole. Of the rest, that schema is the judge.

type Members = Record<string, unknown>;

const { getPrototypeOf, getOwnPropertySymbols, hasOwn, keys, prototype } = Object;

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null && getPrototypeOf(value) === prototype;

/** A schema of a record drops or refuses some keys. */
const isRecord = (value: unknown): value is Members =>
  isObject(value) && !hasOwn(value, "__proto__") && !hasOwn(value, "constructor") && getOwnPropertySymbols(value).length === 0;

function isPlainMeta(meta: unknown): boolean {
  if (!isRecord(meta) || "io.modelcontextprotocol/related-task" in meta) return false;
  const token = meta.progressToken;
  return token === undefined || typeof token === "string" || Number.isSafeInteger(token);
}

const isText = (item: unknown): boolean => isObject(item) && item.type === "text" && typeof item.text === "string" && keys(item).length === 2;

export const sdk = {
  /** The SDK's CallToolRequestSchema, once it has loaded. A server may bring a stricter one. */
  callSchema: undefined as unknown,

  isPlainRequest(value: unknown): boolean {
    if (!isObject(value)) return false;
    const { jsonrpc, id, method, params } = value;
    if (jsonrpc !== "2.0" || !Number.isSafeInteger(id) || typeof method !== "string" || !isObject(params)) return false;
    const meta = params["_meta"];
    return keys(value).length === 4 && (meta === undefined || isPlainMeta(meta));
  },

  /** Returns what schema would make of a request, if that is a usual call of a tool. */
  plainCall(schema: unknown, { method, params }: Members): Members | undefined {
    if (schema !== sdk.callSchema || method !== "tools/call" || !isObject(params)) return undefined;
    const { name, arguments: given, _meta: meta } = params;
    if (typeof name !== "string" || !isRecord(given) || keys(params).length !== (meta === undefined ? 2 : 3)) return undefined;
    if (meta === undefined) return { method, params: { name, arguments: { ...given } } };
    return isPlainMeta(meta) ? { method, params: { _meta: { ...meta }, name, arguments: { ...given } } } : undefined;
  },

  isPlainResult(result: unknown): boolean {
    if (!isRecord(result)) return false;
    const { content, structuredContent: data, isError } = result;
    if (!Array.isArray(content) || content.findIndex((item) => !isText(item)) >= 0) return false;
    return !("_meta" in result) && (data === undefined || isRecord(data)) && (isError === undefined || typeof isError === "boolean");
  },
};
