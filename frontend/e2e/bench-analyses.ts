// For each address of a form on its input, runs the analysis and prints the seconds until the result is drawn.
// `make bench` runs this.
import { createInterface } from "node:readline";

import { chromium } from "@playwright/test";

import { launchOptions } from "./browser.ts";

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(600_000);
await page.request.get(process.argv[2], { maxRedirects: 0 });
for await (const form of createInterface(process.stdin)) {
  await page.goto(form, { waitUntil: "networkidle" });
  await page.getByRole("button", { name: "Run", exact: true }).click();
  const start = performance.now();
  await page.waitForFunction(
    () => document.querySelector("section > details") && !document.querySelector("[aria-busy=true]"),
    undefined,
    { polling: 50 },
  );
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  const seconds = (performance.now() - start) / 1000;
  await page.goto("about:blank");
  console.log(seconds);
}
await browser.close();
