// Prints, as JSON, the text that Chromium shows for each address. Scripts are off,
// since fetch runs none.
import { chromium } from "playwright-core";

const [executablePath, ...addresses] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
const page = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
const texts = [];
for (const address of addresses) {
  await page.goto(address, { timeout: 0 });
  texts.push(await page.evaluate(() => document.body.innerText));
}
await browser.close();
console.log(JSON.stringify(texts));
