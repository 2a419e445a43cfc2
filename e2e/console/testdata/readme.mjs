// Takes the README's screenshot.
import { finish, given, heading, page } from "./browser.mjs";

await page.setViewportSize({ width: 1180, height: 860 });
await page.goto(given.address);
await heading("Refused in the last hour");
await page.screenshot({ path: given.picture });
await finish();
