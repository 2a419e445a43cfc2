// Clients of real databases.
import { once } from "node:events";
import { outcome, serve } from "./scenarios.mjs";

const host = "127.0.0.1";

async function pg({ postgres: port, password, certificate }) {
  const { Client, Pool } = (await import("pg")).default;
  const settings = { host, port, user: "postgres", password, ssl: { ca: certificate } };
  const pool = new Pool({ ...settings, max: 3 });
  const rows = async (...query) => (await pool.query(...query)).rows;
  const listener = new Client(settings);
  await listener.connect();
  await listener.query("LISTEN news");
  const [[news]] = await Promise.all([once(listener, "notification"), rows("NOTIFY news, 'é'")]);
  const result = [
    news.payload,
    await rows("SELECT $1::text AS t, $2::bytea AS b, '{\"a\": [1]}'::jsonb AS j, '2020-02-03 04:05:06+00'::timestamptz AS at", ["✓", Buffer.of(0, 255)]),
    await Promise.all([1, 2, 3, 4, 5].map((n) => rows("SELECT $1::int * 2 AS n", [n]))),
    (await rows("SELECT repeat('x', 1000) FROM generate_series(1, 1500)")).length,
    await outcome(() => rows("SELECT * FROM absent")),
    await outcome(() => new Client({ ...settings, password: "wrong" }).connect()),
    await new Client({ ...settings, ssl: true }).connect().then(() => "trusted", (error) => /SELF_SIGNED|VERIFY/.test(error.code)),
  ];
  await Promise.all([pool.end(), listener.end()]);
  return result;
}

async function mysql2({ mariadb: port, password, certificate }) {
  const mysql = await import("mysql2/promise");
  const settings = { host, port, user: "admin", password, database: "shop", timezone: "Z" };
  const result = [];
  for (const more of [{}, { ssl: { ca: certificate } }, { compress: true }]) {
    const blob = Buffer.from("x".repeat(more.compress ? 5000 : 300_000));
    const connection = await mysql.createConnection({ ...settings, ...more });
    await connection.query("CREATE TEMPORARY TABLE t (id INT, name TEXT, data LONGBLOB, at DATETIME, price DECIMAL(5, 2))");
    await connection.execute("INSERT INTO t VALUES (?, ?, ?, ?, ?)", [1, "é✓", blob, new Date(86_400_000), 1.5]);
    const [[{ data, ...row }]] = await connection.query("SELECT * FROM t");
    const [[cipher]] = await connection.query("SHOW STATUS LIKE 'Ssl_version'");
    result.push(row, data.equals(blob), cipher.Value, await outcome(() => connection.query("SELEKT")));
    await connection.end();
  }
  const pool = mysql.createPool({ ...settings, connectionLimit: 2 });
  result.push(await Promise.all([1, 2, 3, 4].map(async (n) => (await pool.execute("SELECT ? + 1 AS n", [n]))[0])));
  await pool.end();
  return [result, await outcome(() => mysql.createConnection({ ...settings, password: "wrong" }))];
}

async function ioredis({ redis: port, password }) {
  const { Redis } = await import("ioredis");
  const [redis, subscriber] = [new Redis({ host, port, password }), new Redis(`redis://:${password}@${host}:${port}`)];
  await Promise.all([redis.flushall(), subscriber.subscribe("news")]);
  const [message] = await Promise.all([once(subscriber, "message"), redis.publish("news", "é")]);
  const result = [
    message,
    await redis.multi().set("a", 1).incr("a").hset("h", { x: "✓" }).hgetall("h").exec(),
    (await redis.pipeline(Array.from({ length: 500 }, () => ["incr", "n"])).exec()).at(-1),
    await redis.set("big", Buffer.alloc(1 << 20)).then(async () => (await redis.getBuffer("big")).length),
    await redis.lpush("a", 1).catch((error) => error.message),
    // It dials again when the server drops it.
    await Promise.all([once(subscriber, "ready"), redis.client("KILL", "TYPE", "pubsub")]).then(() => subscriber.ping()),
  ];
  await Promise.all([redis.quit(), subscriber.quit()]);
  return result;
}

serve({ pg, mysql2, ioredis });
