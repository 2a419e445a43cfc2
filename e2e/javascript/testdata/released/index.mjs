// The last release builds this server, so it may use only what that provided.

import { createHash, createHmac, randomBytes } from "node:crypto";
import fs from "node:fs";
import { get } from "node:http";
import { gunzipSync, gzipSync } from "node:zlib";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "old", version: "1.0.0" });

server.registerTool("survey", { description: "Uses each part of the host.", inputSchema: { dir: z.string(), site: z.string() } }, async ({ dir, site }) => {
  await fs.promises.writeFile(`${dir}/draft`, "written");
  fs.renameSync(`${dir}/draft`, `${dir}/note`);
  await new Promise((resolve) => setTimeout(resolve, 5));
  const response = await fetch(`${site}/echo`, { method: "POST", body: "sent" });
  const seen = [
    [fs.readFileSync(`${dir}/note`, "utf8"), fs.readdirSync(dir), fs.statSync(`${dir}/note`).size, fs.existsSync(`${dir}/draft`)],
    JSON.parse(fs.readFileSync(new URL("package.json", import.meta.url))).name,
    [response.status, (await response.text()).includes("sent"), await new Promise((resolve) => get(`${site}/echo`, (r) => resolve(r.resume().statusCode)))],
    [createHash("sha256").update("a").digest("hex"), createHmac("sha1", "key").update("a").digest("hex"), randomBytes(9).length],
    [String(gunzipSync(gzipSync("é"))), new TextDecoder("latin2").decode(Uint8Array.of(0xb1)), new Date(0).toLocaleTimeString("en-US", { timeZone: "Asia/Tokyo", hour12: false })],
  ];
  return { content: [{ type: "text", text: JSON.stringify(seen) }] };
});

function fail() {
  throw new Error("as planned");
}

server.registerTool("fail", { description: "Throws." }, () => new Promise(() => setTimeout(fail)));

await server.connect(new StdioServerTransport());
