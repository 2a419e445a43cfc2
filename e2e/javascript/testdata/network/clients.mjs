// Libraries through which servers call services, against peer.mjs.
import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { outcome } from "./scenarios.mjs";

/** The peer counts tries by this, and both sides share it. */
const fresh = () => crypto.randomUUID();

export async function got({ base }) {
  const client = (await import("got")).default.extend({ prefixUrl: base, headers: { "x-note": "hi" }, retry: { limit: 0 } });
  const moved = await client("redirect");
  return [
    await client.post("echo", { json: { a: 1 }, searchParams: { q: "x y" } }).json(),
    [moved.statusCode, moved.redirectUrls.map(String), moved.body, typeof moved.timings.phases.total],
    await client("gzip").text(),
    (await text(client.stream("large?700000"))).length,
    await client(`flaky?${fresh()}`, { retry: { limit: 2, backoffLimit: 1, noise: 0 } }).json(),
    await client("absent").catch((error) => [error.name, error.response.statusCode, error.response.body]),
    await outcome(() => client("hang", { timeout: { request: 50 } })),
    await outcome(() => client("broken")),
  ];
}

export async function axios({ base, ports }) {
  const client = (await import("axios")).default.create({ baseURL: base });
  return [
    (await client.put("/sum", Readable.from(["a", "b"]))).data,
    (await text((await client.get("/large?300000", { responseType: "stream" })).data)).length,
    (await client.get("/echo", { auth: { username: "ana", password: "pw" }, adapter: "fetch" })).data,
    await outcome(() => client.get("/hang", { signal: AbortSignal.timeout(50) })),
    await client.get(`http://127.0.0.1:${ports.closed}`).catch((error) => [error.code, error.message]),
  ];
}

export async function undici({ base }) {
  const { request, stream, fetch, Agent, Pool, RetryAgent, interceptors, errors } = await import("undici");
  const { statusCode, headers, body } = await request(`${base}/echo`, { method: "POST", query: { a: [1, 2] }, body: "plain", headers: ["x-note", "hi"] });
  const pool = new Pool(base, { connections: 2 });
  const noting = (next) => (options, handler) => next({ ...options, headers: { "x-note": "added" } }, handler);
  const composed = new Agent().compose(noting, interceptors.redirect({ maxRedirections: 1 }), interceptors.responseError());
  const retrying = new RetryAgent(new Agent(), { minTimeout: 1 });
  let streamed = 0;
  await stream(`${base}/large?400000`, { method: "GET" }, () => new Writable({ write: (piece, _, done) => done(null, (streamed += piece.length)) }));
  return [
    statusCode, headers["x-two"], await body.json(), streamed,
    (await text((await pool.request({ method: "GET", path: "/large?600000" })).body)).length,
    (await request(`${base}/redirect`)).statusCode,
    await (await request(`${base}/redirect`, { dispatcher: composed })).body.json(),
    await request(`${base}/absent`, { dispatcher: composed }).catch((error) => [error.code, error.statusCode, error.body]),
    await (await request(`${base}/flaky?${fresh()}`, { dispatcher: retrying })).body.json(),
    await request(`${base}/hang`, { headersTimeout: 50 }).catch((error) => [error instanceof errors.HeadersTimeoutError, error.code, error.message]),
    await outcome(() => request(`${base}/hang`, { signal: AbortSignal.timeout(50) })),
    await (await fetch(`${base}/gzip`, { dispatcher: new Agent() })).text(),
    await pool.close().then(() => outcome(() => pool.request({ method: "GET", path: "/" }))),
  ];
}

export async function googleAuth({ base, key }) {
  const { JWT } = await import("google-auth-library");
  const client = new JWT({ email: "robot@example.com", key, scopes: ["mail"] });
  // The address of Google's token service is fixed in the library.
  client.transporter.interceptors.request.add({ resolved: async (config) => ({ ...config, url: new URL(config.url.pathname + config.url.search, base) }) });
  return (await client.request({ url: `${base}/echo`, method: "POST", data: { a: 1 } })).data;
}

export async function aws({ base }) {
  const { S3Client, PutObjectCommand, GetObjectCommand } = await import("@aws-sdk/client-s3");
  const { DynamoDBClient, GetItemCommand } = await import("@aws-sdk/client-dynamodb");
  const settings = { endpoint: base, region: "eu-north-1", credentials: { accessKeyId: "id", secretAccessKey: "secret" }, forcePathStyle: true };
  const s3 = new S3Client(settings);
  const place = { Bucket: "bucket", Key: `a folder/é ${fresh()}` };
  const put = await s3.send(new PutObjectCommand({ ...place, Body: "content" }));
  const { Item } = await new DynamoDBClient(settings).send(new GetItemCommand({ TableName: "t", Key: { id: { N: "7" } } }));
  const unsigned = (header) => header.replace(/[\da-f]{64}|\d{8}/g, "…");
  const fixed = await (await s3.config.signer()).sign({ method: "GET", hostname: "h", path: "/a", headers: { host: "h" } }, { signingDate: new Date(0) });
  return [
    unsigned(put.ETag), put.ChecksumCRC32, fixed.headers.authorization, Item.id, Item.target, unsigned(Item.signed.S),
    await (await s3.send(new GetObjectCommand(place))).Body.transformToString(),
    await s3.send(new GetObjectCommand({ ...place, Key: "absent" })).catch((error) => [error.name, error.message]),
  ];
}
