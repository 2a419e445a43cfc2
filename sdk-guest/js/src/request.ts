// A quick check that the builder puts before the official SDK's own (internal/manage/jsbuild/adapt.go).

type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null && !Array.isArray(value);

function isPlainMeta(meta: unknown): boolean {
  if (!isObject(meta) || "io.modelcontextprotocol/related-task" in meta) return false;
  const token = meta.progressToken;
  return token === undefined || typeof token === "string" || Number.isSafeInteger(token);
}

/** Is true only of what the SDK's schema of a request accepts. Of the rest, that schema is the judge. */
export function isPlainRequest(value: unknown): boolean {
  if (!isObject(value)) return false;
  const { jsonrpc, id, method, params } = value;
  if (jsonrpc !== "2.0" || !Number.isSafeInteger(id) || typeof method !== "string" || !isObject(params)) return false;
  const meta = params["_meta"];
  return Object.keys(value).length === 4 && (meta === undefined || isPlainMeta(meta));
}
