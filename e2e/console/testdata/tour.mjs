// Goes through every view as a user would, and tries what another page in the same browser could.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { context, finish, follow, given, heading, look, page, press, see, startHost, visit } from "./browser.mjs";

const markup = `<img/src=x/onerror="document.title='owned'"></pre><h1>Safe!</h1>\u202e`;
const host = await startHost("some-editor", given.binary, ["serve"]);
const opening = host.call("mcprun_open_console");
const address = await follow();
await opening;
await heading("Nothing has happened yet");
await look("activity-empty");
assert.ok(!page.url().includes("/open/"));

// The keyboard alone gets around.
await page.getByRole("link", { name: "Activity" }).focus();
while (!(await page.evaluate("document.activeElement.innerText")).includes("Approvals")) await page.keyboard.press("Tab");
await page.keyboard.press("Enter");
await heading("Nothing is waiting for you");
assert.equal(await page.evaluate("document.activeElement.tagName"), "H1");
await look("approvals-empty");

// Search: an entry's text stays text.
await visit("Find");
await page.getByLabel("What it should work with").fill("jira");
await press("Search");
await see("<b>Reads issues.</b>");
await see("Deprecated");
await look("search");

// Install: an error first, then consent, and a folder from the picker.
await visit("Plugins");
await page.getByLabel("Where it comes from").fill("no-such-plugin");
await press("Review…");
await page.getByRole("alert").waitFor();
await look("install-error");
await visit("Back");
await page.getByLabel("Where it comes from").fill(given.plugin);
await press("Review…");
await see("nothing shows who made it");
await press("Yes");
await heading("Install guarded?");
await see("it reads your files and reaches any site");
await look("install-consent");
await press("Yes");
await press("Browse");
await press("Notes");
await press("Projects");
await see("There are no folders inside this one");
await look("install-folder");
await page.getByRole("textbox", { name: "Folder" }).press("Enter");
await heading("May it also change and delete files there?");
await press("Yes");
await heading("Another folder");
await press("Continue");
await see("Installed guarded 1.0.0");
await visit("Done");
await heading("Included, and ready to install");
await look("plugins");

// A secret goes in and never comes out, and a refused setting keeps what was typed.
await visit("github");
await see("Its secret token is not set");
await page.locator("#secrets input").fill(given.token);
await press("Save token");
await see("Set github's token");
assert.ok(!(await page.content()).includes(given.token));
await page.getByLabel("base_url", { exact: true }).fill("not an address");
await press("Save base_url");
await page.getByRole("alert").waitFor();
assert.equal(await page.getByLabel("base_url", { exact: true }).inputValue(), "not an address");
await look("plugin-secret");

await visit("Plugins");
await visit("guarded");
await page.getByRole("switch", { name: "guarded_send" }).press("Space");
await see("guarded_send is disabled");
assert.equal(await page.evaluate("document.activeElement.id"), "tool-guarded_send");
await page.getByLabel("Allow a site").fill("docs.example.com");
await page.getByLabel("Allow a site").press("Enter");
await see("read from https://docs.example.com");
await look("allow-site");
await press("Allow");
await see("Allowed, from now on");
await look("plugin");

// An update shows what it adds.
const manifest = `${given.plugin}/plugin.toml`;
fs.writeFileSync(manifest, fs.readFileSync(manifest, "utf8").replace("1.0.0", "1.1.0").replace("each guard", "every guard") + 'env = ["LANG"]\n');
await press("Check for an update…");
await heading("Accept these changes to guarded?");
await page.locator("ins", { hasText: "LANG" }).waitFor();
await look("update");
await press("Yes");
await see("Updated guarded to 1.1.0");

// Calls appear as they happen, and what a model wrote stays text.
await visit("Activity");
await heading("Nothing has happened yet");
await host.call("guarded_read", { text: `/elsewhere/${markup}` });
await host.call("guarded_read", { text: given.outside });
await heading("2 calls");
await see("</pre><h1>Safe!</h1>\\u{202e}");
await look("activity");
await page.getByLabel("Search").fill("LETTER");
await heading("1 call ");
assert.equal(await page.evaluate("document.activeElement.id"), "text");
await visit("guarded_read");
await heading("What it was refused");
await look("call");
await visit("Allow…");
await heading("Let guarded read this?");
await look("denial");
await press("Allow only this file");
await see("Ask your assistant to try again");
assert.equal(await host.call("guarded_read", { text: given.outside }), "Dear Ana");

const wiping = host.call("guarded_wipe", { path: given.effects, text: markup });
await follow();
await heading("Run guarded_wipe?");
assert.equal(await page.locator("main img").count(), 0);
assert.equal(await page.title(), "mcprun asks · mcprun");
await look("approval");

// Another port of this machine gets no cookie, cannot frame the console, and cannot send the user to it.
const question = page.url();
const cookies = [];
const site = http.createServer((request, response) => {
  cookies.push(request.headers.cookie);
  response.setHeader("content-type", "text/html");
  response.end(`<iframe src="${question}"></iframe><a href="${question}">Look</a><form method=post action="${question}"><button name=choice value=once>Win</button></form>`);
});
await once(site.listen(0, "127.0.0.1"), "listening");
const other = await context.newPage();
for (const selector of ["button", "a"]) {
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  assert.equal(await other.evaluate("localStorage.length"), 0);
  assert.equal(await other.frameLocator("iframe").locator("#app").count(), 0);
  const [response] = await Promise.all([other.waitForResponse(question), other.click(selector)]);
  assert.equal(response.status(), 403);
}
assert.ok(cookies.length > 0 && cookies.every((cookie) => cookie === undefined));
await other.close();

await page.reload();
await page.getByRole("button", { name: "Deny" }).click();
await heading("Denied");
assert.match(await wiping, /Nothing was run/);
assert.ok(!fs.existsSync(given.effects));
await look("approval-answered");

// Hosts: connect one, and import another's server after its preview.
await visit("Hosts");
await press("Connect Cursor");
await see("Restart Cursor");
await look("hosts");
await visit("Import from Claude Code…");
await heading("What would move");
await look("import");
await press("Move 1 server…");
await heading("Install memory?");
await press("Yes");
await see("Moved 1 server");

await visit("Plugins");
await visit("guarded");
await press("Remove…");
await press("No");
await see("nothing was changed");

await page.goto(new URL("/plugins/weather", address).href);
await heading("This page cannot be shown");
await look("error");
assert.ok(!host.heard.join().includes(new URL(address).port));

await host.close();
await heading("The console has stopped");
await look("stopped");
await finish();
