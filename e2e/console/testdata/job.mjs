// Someone who never opens a terminal: they add the bundle to Claude Desktop, ask about their PDFs and tables,
// allow one more folder, see what was done, and take back a bad edit.
import assert from "node:assert/strict";
import fs from "node:fs";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { finish, follow, given, heading, look, page, press, see, startHost, visit } from "./browser.mjs";

const { extensionPath, notes, papers } = given;
assert.ok(await unpackExtension({ mcpbPath: given.bundle, outputDir: extensionPath, silent: true }));
const manifest = JSON.parse(fs.readFileSync(`${extensionPath}/manifest.json`, "utf8"));
const line = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, pathSeparator: "/", userConfig: { folders: [notes], write: true } });
const startDesktop = () => startHost("claude-ai", line.command, line.args);
const readLease = () => desktop.call("documents_read", { path: `${papers}/lease.pdf` });

let desktop = await startDesktop();
assert.match(await desktop.call("documents_read", { path: `${notes}/recipe.pdf` }), /two leeks/);
assert.match(await readLease(), /may not read[^]*mcprun_open_console/);

const opening = desktop.call("mcprun_open_console");
const address = await follow();
await opening;
await heading("Refused in the last hour");
await visit("Allow…");
await heading("Let documents read this?");
await look("desktop-denial");
await press("Allow that for all file tools");
await see("Ask your assistant to try again");
assert.match(await readLease(), /rent is 900/);
assert.match(await desktop.call("data_query", { path: `${papers}/bills.csv`, sql: "select sum(amount) from bills" }), /1020/);

await visit("Changes");
await heading("No tool has changed anything");
await look("changes-empty");
await visit("Activity");
const diary = `${notes}/diary.md`;
const original = fs.readFileSync(diary, "utf8");
await desktop.call("fs_edit_file", { path: diary, edits: [{ oldText: "a long walk by the river", newText: "oops" }] });
await visit("See change");
await page.locator("del", { hasText: "a long walk by the river" }).waitFor();
await page.locator("ins", { hasText: "oops" }).waitFor();
await look("change");

// What she typed since is not overwritten unasked.
const edited = fs.readFileSync(diary, "utf8");
fs.appendFileSync(diary, "Her own later line.\n");
await page.reload();
await heading("Something has changed since");
assert.equal(await page.getByRole("button", { name: "Undo", exact: true }).count(), 0);
await look("change-conflict");
await press("Undo all the same…");
await press("No");
await see("nothing was changed");
assert.equal(fs.readFileSync(diary, "utf8"), `${edited}Her own later line.\n`);

fs.writeFileSync(diary, edited);
await visit("Back");
await press("Undo");
await see("This was undone");
assert.equal(fs.readFileSync(diary, "utf8"), original);
await visit("Changes");
await see("Your undo");
await look("changes");

await visit("Plugins");
await heading("Allow one more folder");
await look("desktop-plugins");
assert.ok(!desktop.heard.join().includes(new URL(address).host));

// The folder is still allowed after a restart, and only for reading.
await desktop.close();
desktop = await startDesktop();
assert.match(await readLease(), /rent is 900/);
assert.match(await desktop.call("fs_write_file", { path: `${papers}/new.md`, content: "x" }), /may not write/);
await desktop.close();
await finish();
