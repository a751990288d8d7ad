// Runs analyses from their forms, and prints the seconds until each result is drawn. `make bench` runs this.
import { readFileSync } from "node:fs";

import { chromium } from "@playwright/test";

import { launchOptions } from "./browser.ts";

const [signIn, study, file] = process.argv.slice(2);
const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(600_000);
await page.request.get(signIn, { maxRedirects: 0 });
const seconds: Record<string, number> = {};
for (const [name, values] of Object.entries<object>(JSON.parse(readFileSync(file, "utf8")))) {
  const hash = new URLSearchParams(Object.entries(values).map(([key, value]) => [key, JSON.stringify(value)]));
  await page.goto(`${study}/analyses/${name}#${hash}`, { waitUntil: "networkidle" });
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const start = performance.now();
  await page.waitForFunction(
    () => document.querySelector("section > details") && !document.querySelector("[aria-busy=true]"),
    undefined,
    { polling: 50 },
  );
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  seconds[name] = (performance.now() - start) / 1000;
}
console.log(JSON.stringify(seconds));
await browser.close();
