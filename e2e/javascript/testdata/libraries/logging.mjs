// Libraries that write a server's log.
import { once } from "node:events";
import fs from "node:fs";
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";

/** The text of a file, once it holds a word. */
async function written(file, word) {
  while (!fs.existsSync(file) || !fs.readFileSync(file, "utf8").includes(word)) await sleep(5);
  return fs.readFileSync(file, "utf8");
}

export async function winston({ dir }) {
  const { createLogger, format, transports } = (await import("winston")).default;
  let text = "";
  const stream = new Writable({ write: (chunk, _, done) => done(void (text += chunk)) });
  const logger = createLogger({
    defaultMeta: { service: "moss" },
    format: format.combine(format.errors(), format.splat(), format.timestamp({ format: () => "now" })),
    transports: [
      new transports.File({ filename: `${dir}/logs/all.log`, format: format.json() }),
      new transports.Stream({ stream, level: "warn", format: format.combine(format.prettyPrint()) }),
      new transports.Console({ level: "error", stderrLevels: ["error"], format: format.simple() }),
    ],
  });
  logger.debug("hidden");
  logger.info("%d of %j", 2, { a: [1] });
  logger.child({ call: 7 }).warn("slow", { seen: new Map([[1, 2]]) });
  logger.error(new Error("last"));
  await once(logger.end(), "finish");
  return [await written(`${dir}/logs/all.log`, "last"), text];
}

export async function pino({ dir }) {
  const { pino: make } = await import("pino");
  const logs = [];
  for (const sync of [true, false]) {
    const dest = `${dir}/logs/${sync}.log`;
    const destination = make.destination({ dest, sync, mkdir: true });
    const logger = make({ base: undefined, timestamp: false, redact: ["user.key", "err.stack"] }, destination);
    logger.child({ call: 7 }).info({ user: { name: "Ana", key: "secret" }, count: 2n }, "%s of %o", "two", { a: 1 });
    logger.error(new TypeError("last", { cause: new Error("first") }));
    logs.push(await written(dest, "last"));
    destination.end();
    await once(destination, "close");
  }
  return logs;
}
