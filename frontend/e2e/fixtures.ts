import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";

export { expect };

export const COMMAND = resolve("../.venv", process.platform === "win32" ? "Scripts" : "bin", "wingtrace");

export const test = base.extend<object, { signIn: string }>({
  /** The sign-in address of a real server with the demo study. */
  signIn: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, provide) => {
      const data = mkdtempSync(join(tmpdir(), "wingtrace-"));
      const server = spawn(COMMAND, ["serve", "--demo", "--no-browser", "--port", "0", "--data-dir", data], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      for await (const line of createInterface(server.stdout)) {
        if (!line.includes("http://")) continue;
        await provide(line.trim());
        break;
      }
      server.kill();
      await once(server, "exit");
      rmSync(data, { recursive: true, maxRetries: 5 });
    },
    { scope: "worker", timeout: 120_000 },
  ],
  /** Fails a test whose page throws, or asks any other host for anything. */
  page: async ({ page, signIn }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    await page.route(
      (url) => url.protocol.startsWith("http") && url.hostname !== "127.0.0.1",
      (route) => (faults.push(route.request().url()), route.abort()),
    );
    await page.goto(signIn);
    await provide(page);
    expect(faults).toEqual([]);
  },
});

export function shared(path: string): string {
  const found = resolve("../../shared", path);
  test.skip(!existsSync(found) && !process.env.CI, `../shared/${path} is not here`);
  return found;
}

export async function newStudy(page: Page, name: string) {
  const { origin } = new URL(page.url());
  const made = await page.request.post(`${origin}/api/studies`, { data: { name }, headers: { origin } });
  await page.goto(`${origin}/studies/${(await made.json()).id}`);
}

export const text = (name: string, content: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(content) });

export async function add(page: Page, files: Parameters<Page["setInputFiles"]>[1]) {
  await page.getByLabel("Files to add").setInputFiles(files);
  await page.getByRole("dialog").getByRole("button", { name: /^Add/ }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await drawn(page);
}

export async function drawn(page: Page) {
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  await expect(page.locator(".map")).toHaveAttribute("aria-busy", "false");
}

/** Opens a link to the present study, as a colleague would. */
export async function openView(page: Page, view: object) {
  const hash = new URLSearchParams(Object.entries(view).map(([key, value]) => [key, JSON.stringify(value)]));
  const address = `${page.url().split("#")[0]}#${hash}`;
  await page.goto("about:blank");
  await page.goto(address);
  await drawn(page);
}

/** Red, green, blue and alpha at an offset from the map's centre, on the layers' canvas or the animals'. */
export function pixel(page: Page, layer: "still" | "moving", dx = 0, dy = 0) {
  return page
    .locator(".map > canvas")
    .nth(layer === "still" ? 0 : 1)
    .evaluate(
      (canvas: HTMLCanvasElement, [dx, dy]) => [
        ...canvas.getContext("2d")!.getImageData(canvas.width / 2 + dx, canvas.height / 2 + dy, 1, 1).data,
      ],
      [dx, dy],
    );
}

export async function expectAccessible(page: Page) {
  // Half-faded text has too little contrast.
  await page.waitForFunction(() => document.getAnimations().every((one) => !(one instanceof CSSTransition)));
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))).toEqual([]);
}

export const rgb = (hex: string) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
