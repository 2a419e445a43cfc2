// fs, and the modules that are used with it.
import { once } from "node:events";
import fs from "node:fs";
import readline from "node:readline";
import { Readable, Writable } from "node:stream";
import consumers from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { outcome } from "./scenarios.mjs";

const tree = (dir) => fs.readdirSync(dir, { recursive: true }).toSorted();
const modeOf = (path) => (fs.statSync(path).mode & 0o777).toString(8);

export async function wrongArgumentsThrowAndFailuresCallBack({ dir }) {
  const calls = [["readFile", `${dir}/absent`], ["stat", "a\0b"], ["open", dir, "q"], ["writeFile", `${dir}/a`, 5], ["mkdir", dir], ["rm", dir], ["close", 999]];
  const styles = ([name, ...args]) => [
    outcome(() => fs[`${name}Sync`](...args)),
    new Promise((resolve) => fs[name](...args, (error) => resolve(`called with ${error.code}`))).catch((error) => `threw ${error.code}`),
  ];
  return Promise.all(calls.flatMap(styles));
}

export async function foldersAreCopiedAndSearched({ dir }) {
  const first = fs.mkdirSync(`${dir}/a/b`, { recursive: true });
  for (const name of ["a/one.txt", "a/b/two.txt", "a/b/skip.log"]) fs.writeFileSync(`${dir}/${name}`, name);
  await fs.promises.cp(`${dir}/a`, `${dir}/c/d`, { recursive: true, filter: async (from) => !from.endsWith(".log") });
  fs.copyFileSync(`${dir}/a/one.txt`, `${dir}/a/one.txt`);
  const listed = await Array.fromAsync(await fs.promises.opendir(`${dir}/a`), (entry) => `${entry.name} ${entry.isFile()}`);
  const refused = await outcome(() => fs.cpSync(`${dir}/a`, `${dir}/a/b/in`, { recursive: true }));
  return [first, tree(dir), listed.toSorted(), refused, fs.globSync("**/*.txt", { cwd: dir }).toSorted(), fs.readFileSync(`${dir}/a/one.txt`, "latin1")];
}

export function privateFoldersAndFilesStayPrivate({ dir }) {
  fs.mkdirSync(`${dir}/keys/old`, { recursive: true, mode: 0o700 });
  fs.writeFileSync(`${dir}/keys/key`, "secret", { mode: 0o600 });
  fs.copyFileSync(`${dir}/keys/key`, `${dir}/copy`);
  return [`${dir}/keys`, `${dir}/keys/old`, `${dir}/keys/key`, `${dir}/copy`, fs.mkdtempSync(`${dir}/t-`)].map(modeOf);
}

export async function handlesReadAndWriteInPlace({ dir }) {
  const handle = await fs.promises.open(`${dir}/a`, "w+");
  await handle.writeFile(["one\r\n", Buffer.from("two\n"), "three"]);
  await handle.writev([Buffer.from("O"), Buffer.from("N")], 0);
  await handle.chmod(0o640);
  await handle.utimes(1, 2);
  const { bytesRead, buffer } = await promisify(fs.read)(handle.fd, Buffer.alloc(4, "."), 1, 2, 5);
  const { size, mtimeMs } = await handle.stat({ bigint: true });
  const lines = await Array.fromAsync(handle.readLines({ start: 0 }));
  await handle.close();
  return [bytesRead, `${buffer}`, `${size} ${mtimeMs}`, modeOf(`${dir}/a`), lines, await outcome(() => handle.stat())];
}

export async function streamsPassThroughTheWebsStreams({ dir }) {
  const [text, events] = ["é moss\n".repeat(30_000), []];
  const writer = fs.createWriteStream(`${dir}/a.gz`);
  for (const name of ["open", "ready", "finish", "close"]) writer.on(name, () => events.push(name));
  await new Blob([text]).stream().pipeThrough(new CompressionStream("gzip")).pipeTo(Writable.toWeb(writer));
  const unzipped = Readable.toWeb(fs.createReadStream(`${dir}/a.gz`, { highWaterMark: 100 })).pipeThrough(new DecompressionStream("gzip"));
  await pipeline(Readable.fromWeb(unzipped), fs.createWriteStream(`${dir}/a`));
  const absent = await outcome(() => consumers.text(fs.createReadStream(`${dir}/absent`)));
  return [events, fs.readFileSync(`${dir}/a`, "utf8") === text, await consumers.text(fs.createReadStream(`${dir}/a`, { start: 3, end: 6 })), absent];
}

export async function linesEndInThreeWays() {
  const input = Readable.from(["a\r", "\nb\rc\n\n", Buffer.of(0xc3), Buffer.of(0xa9)], { objectMode: false });
  return Array.fromAsync(readline.createInterface({ input, crlfDelay: Infinity }));
}

export async function aWatcherHearsOfANewFile({ dir }) {
  const watcher = fs.watch(dir);
  fs.writeFileSync(`${dir}/new`, "");
  const heard = await once(watcher, "change");
  watcher.close();
  return [heard, await outcome(() => fs.watch(`${dir}/absent`))];
}

export async function writesKeepTheirOrderWhileAFileOpens({ dir }) {
  const writer = fs.createWriteStream(`${dir}/a`).on("open", () => {
    writer.write("first ");
    process.nextTick(() => writer.end("second"));
  });
  await once(writer, "close");
  return fs.readFileSync(`${dir}/a`, "utf8");
}
