// What the scripts share: Chromium as the user's browser, an MCP client as their host, and the checks of a view.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const given = JSON.parse(process.argv[2]);
const wide = { width: 1180, height: 800 };
const patience = 120_000;

const browser = await chromium.launch({
  executablePath: given.chromium,
  args: ["--disable-gpu", "--disable-quic", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
export const context = await browser.newContext({ viewport: wide, deviceScaleFactor: given.scale ?? 1 });
context.setDefaultTimeout(patience);
export const page = await context.newPage();

const faults = [];
page.on("pageerror", (error) => faults.push(`script error: ${error}`));
page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(`loaded from outside: ${request.url()}`));
process.on("uncaughtException", async (error) => {
  console.error(error, faults, await page.locator("body").innerText());
  process.exit(1);
});

let taken = 0;

// Visits the next address that mcprun gives the browser.
export async function follow() {
  for (const end = Date.now() + patience; Date.now() < end; await sleep(20)) {
    const lines = fs.readFileSync(given.addresses, "utf8").split("\n");
    if (lines.length > taken + 1) {
      await page.goto(lines[taken]);
      return lines[taken++];
    }
  }
  assert.fail("no browser was opened");
}

export async function startHost(name, command, args) {
  const client = new Client({ name, version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: process.env }));
  const heard = [];
  const call = async (tool, values = {}) => {
    const result = await client.callTool({ name: tool, arguments: values }, undefined, { timeout: 5 * patience });
    heard.push(JSON.stringify(result));
    return result.content.map((block) => block.text).join("\n");
  };
  return { call, heard, close: () => client.close() };
}

export const see = (text) => page.getByText(text).locator("visible=true").first().waitFor();
export const heading = (name) => page.getByRole("heading", { name }).first().waitFor();
export const press = (name) => page.getByRole("button", { name, exact: true }).first().click();
export const visit = (name) => page.getByRole("link", { name, exact: true }).first().click();

async function audit(name, options) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate((o) => window.axe.run(o), options);
  assert.ok(passes.length + violations.length > 0, "axe-core looked at nothing");
  for (const v of violations) faults.push(`${name}: ${v.impact} ${v.id}: ${v.nodes.slice(0, 3).map((node) => node.html).join(" | ")}`);
}

async function picture(name) {
  if (given.screenshots) await page.screenshot({ path: path.join(given.screenshots, `${name}.png`), fullPage: true });
}

// Holds the view to all of axe-core's rules, to its contrast when dark too, and to the width of a phone.
export async function look(name) {
  await audit(name);
  await picture(name);
  await page.emulateMedia({ colorScheme: "dark" });
  await audit(`${name}, dark`, { runOnly: ["color-contrast"] });
  await picture(`${name}-dark`);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 340, height: 700 });
  if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) faults.push(`${name}: it scrolls sideways when narrow`);
  await picture(`${name}-narrow`);
  await page.setViewportSize(wide);
}

export async function finish() {
  assert.deepEqual(faults, []);
  await browser.close();
  process.exit(0);
}
