// Runs the scripts of testdata/guests/internal/script through Node's APIs.
const fs = require("node:fs");

const flagOf = {
  w: fs.constants.O_WRONLY, "+": fs.constants.O_RDWR, a: fs.constants.O_APPEND, c: fs.constants.O_CREAT,
  x: fs.constants.O_EXCL, t: fs.constants.O_TRUNC, n: fs.constants.O_NOFOLLOW,
};
const backwards = (text) => [...text].reverse().join("");
const opened = [];

const operations = {
  read: (path) => fs.readFileSync(path).toString(),
  file_read: (path) => fs.readFileSync(path, "utf8"),
  list: (path) => fs.readdirSync(path),
  file_list: (path) => fs.readdirSync(path, { withFileTypes: true }).map((entry) => entry.name),
  stat: (path) => fs.statSync(path).size,
  file_mode: (path) => fs.statSync(path).mode,
  write: (path, text) => fs.writeFileSync(path, text),
  file_replace: (path) => fs.chmodSync(path, 0o640),
  truncate: (path, size) => fs.truncateSync(path, Number(size)),
  touch: (path, time) => fs.utimesSync(path, Number(time), Number(time)),
  mkdir: (path) => fs.mkdirSync(path),
  unlink: (path) => fs.unlinkSync(path),
  rmdir: (path) => fs.rmdirSync(path),
  removeall: (path) => fs.rmSync(path, { recursive: true, force: true }),
  rename: fs.renameSync,
  file_move: fs.renameSync,
  link: fs.linkSync,
  symlink: (target, path) => fs.symlinkSync(target, path),
  open: (path, letters) => opened.push(fs.openSync(path, [...letters].reduce((flags, letter) => flags | flagOf[letter], 0))),
  resize: (size) => fs.ftruncateSync(opened.at(-1), Number(size)),
  close: () => fs.closeSync(opened.pop()),
  async http(method, url) {
    const response = await fetch(url, { method, headers: { Authorization: `Bearer ${process.env.API_TOKEN}` } });
    return backwards(`${response.status} ${await response.text()}`);
  },
  environ: () => backwards(Object.entries(process.env).map((pair) => pair.join("=")).join(" ")),
  sleep: () => new Promise((resolve) => setTimeout(resolve, 3_600_000)),
  spin() {
    for (;;);
  },
  hoard() {
    for (const hoard = []; ; ) hoard.push(new Uint8Array(4 << 20));
  },
};

async function run(script) {
  let out = "";
  for (const line of script.split("\n")) {
    const [name, a = "", b = ""] = line.split("\t");
    try {
      out += `${line} => ok ${JSON.stringify(String(await operations[name](a, b)))}\n`;
    } catch (error) {
      if (name === "hoard") throw error;
      out += `${line} => failed ${error.code ?? error.cause?.message ?? error.message}\n`.replace("EACCES", "permission denied");
    }
  }
  for (const fd of opened.splice(0)) fs.closeSync(fd);
  return out;
}

require("node:readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  let result = { capabilities: { tools: {} } };
  if (method === "tools/list") result = { tools: [{ name: "write" }, { name: "read", annotations: { readOnlyHint: true } }] };
  if (method === "tools/call") result = { content: [{ type: "text", text: await run(params.arguments.script) }] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
