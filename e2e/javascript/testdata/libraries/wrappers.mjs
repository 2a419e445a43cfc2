// Libraries that build on the insides of Node's modules.
import consumers from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { outcome } from "./scenarios.mjs";

export async function gracefulFs({ dir }) {
  const { default: fs } = await import("graceful-fs");
  await promisify(fs.writeFile)(`${dir}/a`, "one ");
  await promisify(fs.appendFile)(`${dir}/a`, "two");
  await pipeline(fs.createReadStream(`${dir}/a`), fs.WriteStream(`${dir}/b`));
  await promisify(fs.rename)(`${dir}/b`, `${dir}/c`);
  const fd = fs.openSync(`${dir}/c`);
  const { bytesRead } = await promisify(fs.read)(fd, Buffer.alloc(9), 0, 9, 0);
  await promisify(fs.close)(fd);
  const absent = await outcome(() => consumers.text(fs.createReadStream(`${dir}/absent`)));
  return [await promisify(fs.readdir)(dir), bytesRead, fs.statSync(`${dir}/c`).isFile(), absent];
}

export async function express() {
  const { default: make } = await import("express");
  const seen = [];
  const router = make.Router().get("/:id", (request, _, next) => next(void seen.push(request.baseUrl, request.params.id)));
  const app = make().set("trust proxy", "loopback").use(make.json(), make.urlencoded(), make.static("/nowhere", { index: false })).use("/notes", router);
  await new Promise((resolve) => make.Router().use("/notes", router).handle({ method: "GET", url: "/notes/a%20b?x=1", headers: {} }, {}, resolve));
  return [seen, app.router.stack.map(({ name }) => name), app.get("trust proxy fn")("127.0.0.1", 0), typeof app.listen];
}
