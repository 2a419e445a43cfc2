// Runs the scripts of testdata/guests/internal/script through WASI 0.2. The operation
// "eval" runs JavaScript that has each interface in scope, so a test can make any call.
import * as environment from "wasi:cli/environment@0.2.12";
import * as exit from "wasi:cli/exit@0.2.12";
import * as stderr from "wasi:cli/stderr@0.2.12";
import * as stdin from "wasi:cli/stdin@0.2.12";
import * as stdout from "wasi:cli/stdout@0.2.12";
import * as terminalErr from "wasi:cli/terminal-stderr@0.2.12";
import * as terminalIn from "wasi:cli/terminal-stdin@0.2.12";
import * as terminalOut from "wasi:cli/terminal-stdout@0.2.12";
import * as monotonic from "wasi:clocks/monotonic-clock@0.2.12";
import * as wall from "wasi:clocks/wall-clock@0.2.12";
import * as config from "wasi:config/store@0.2.0-draft";
import * as preopens from "wasi:filesystem/preopens@0.2.12";
import * as files from "wasi:filesystem/types@0.2.12";
import * as handler from "wasi:http/outgoing-handler@0.2.12";
import * as http from "wasi:http/types@0.2.12";
import * as poll from "wasi:io/poll@0.2.12";
import * as logging from "wasi:logging/logging@0.1.0-draft";
import * as seed from "wasi:random/insecure-seed@0.2.12";
import * as insecure from "wasi:random/insecure@0.2.12";
import * as random from "wasi:random/random@0.2.12";
import * as network from "wasi:sockets/instance-network@0.2.12";
import * as names from "wasi:sockets/ip-name-lookup@0.2.12";
import * as tcp from "wasi:sockets/tcp-create-socket@0.2.12";
import * as udp from "wasi:sockets/udp-create-socket@0.2.12";
import * as streams from "./streams.js";

const { bytes, drop, dropping, readAll, text, writeAll } = streams;
const follow = { symlinkFollow: true };
const backwards = (text) => [...text].reverse().join("");
const opened = [];
let rootFolder;
const root = () => (rootFolder ??= preopens.getDirectories().at(-1)[0]);
const at = (path) => (path.startsWith("/") ? path : `${environment.initialCwd()}/${path}`).replace(/^\/+/, "");

function open(path, letters) {
  const has = (letter) => letters.includes(letter);
  const how = { create: has("c"), exclusive: has("x"), truncate: has("t"), directory: has("d") };
  return root().openAt({ symlinkFollow: !has("n") }, at(path), how, { read: !has("w"), write: has("w") || has("+") });
}

const read = (path) => dropping(open(path, ""), (file) => text(readAll(file.readViaStream(0n))));
const write = (path, data) => dropping(open(path, "wct"), (file) => dropping(file.writeViaStream(0n), (out) => writeAll(out, bytes(data))));
const stat = (path) => root().statAt(follow, at(path)).size;
const rename = (from, to) => root().renameAt(at(from), root(), at(to));

function list(path) {
  const found = [];
  dropping(open(path, "d"), (folder) =>
    dropping(folder.readDirectory(), (entries) => {
      for (let entry; (entry = entries.readDirectoryEntry()); ) found.push(entry.name);
    }),
  );
  return found.sort();
}

function removeAll(path) {
  if (root().statAt({}, at(path)).type !== "directory") return root().unlinkFileAt(at(path));
  for (const name of list(path)) removeAll(`${path}/${name}`);
  root().removeDirectoryAt(at(path));
}

const scope = {
  ...streams, environment, exit, stderr, stdin, stdout, terminalErr, terminalIn, terminalOut, monotonic, wall, config, preopens,
  files, handler, http, poll, logging, seed, insecure, random, network, names, tcp, udp, open, root, at,
};

const operations = {
  read, file_read: read, list, file_list: list, stat, file_mode: stat, write, file_replace: write, rename, file_move: rename,
  truncate: (path, size) => dropping(open(path, "w"), (file) => file.setSize(BigInt(size))),
  touch(path, seconds) {
    const time = { tag: "timestamp", val: { seconds: BigInt(seconds), nanoseconds: 0 } };
    root().setTimesAt(follow, at(path), time, time);
  },
  mkdir: (path) => root().createDirectoryAt(at(path)),
  unlink: (path) => root().unlinkFileAt(at(path)),
  rmdir: (path) => root().removeDirectoryAt(at(path)),
  removeall: removeAll,
  link: (from, to) => root().linkAt({}, at(from), root(), at(to)),
  symlink: (target, path) => root().symlinkAt(target, at(path)),
  open: (path, letters) => opened.push(open(path, letters)),
  resize: (size) => opened.at(-1).setSize(BigInt(size)),
  close: () => drop(opened.pop()),
  async http(method, url) {
    const headers = { Authorization: `Bearer ${config.get("API_TOKEN")}` };
    let response = await fetch(url, { method, headers });
    // WASI leaves redirects to the guest.
    if (response.status === 302) response = await fetch(new URL(response.headers.get("location"), url), { method, headers });
    return backwards(`${response.status} ${await response.text()}`);
  },
  environ: () => backwards(environment.getEnvironment().map((pair) => pair.join("=")).join(" ")),
  sleep: () => new Promise((resolve) => setTimeout(resolve, 3_600_000)),
  spin() {
    for (;;);
  },
  hoard() {
    for (const hoard = []; ; ) hoard.push(new Uint8Array(4 << 20));
  },
};

const evaluate = (code) => new Function(...Object.keys(scope), `return (async () => {${code}})()`)(...Object.values(scope));

export async function perform(script) {
  if (script.startsWith("eval ")) return String(await evaluate(script.slice("eval ".length)).catch((error) => `threw ${error.payload?.tag ?? error.payload ?? error}`));
  let out = "";
  for (const line of script.split("\n")) {
    const [name, a = "", b = ""] = line.split("\t");
    try {
      out += `${line} => ok ${JSON.stringify(String(await operations[name](a, b)))}\n`;
    } catch (error) {
      if (name === "hoard") throw error;
      out += `${line} => failed ${error.payload === "access" ? "permission denied" : error.message}\n`;
    }
  }
  for (const file of opened.splice(0)) drop(file);
  return out;
}
