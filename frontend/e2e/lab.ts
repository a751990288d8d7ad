import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { test as base, expect, type Page } from "@playwright/test";

import { COMMAND } from "./fixtures.ts";

export const PASSWORD = "a few plain words";

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

interface Browsers {
  /** A browser that nobody has signed in to. It fails the test if it throws, or asks for anything outside the lab. */
  visitor: () => Promise<Page>;
  admin: Page;
  /** A browser of a new account with no studies. */
  member: (login: string) => Promise<Page>;
}

export const test = base.extend<Browsers, { lab: string }>({
  /** The address of a real lab server under a sub-path, whose admin owns the demo study. */
  lab: [
    // eslint-disable-next-line no-empty-pattern
    async ({}, provide) => {
      const [data, port] = [mkdtempSync(join(tmpdir(), "wingtrace-")), await freePort()];
      const address = `http://127.0.0.1:${port}/lab/wingtrace`;
      const env = { ...process.env, WINGTRACE_PUBLIC_URL: address };
      const server = spawn(COMMAND, ["serve", "--demo", "--port", `${port}`, "--data-dir", data], { env });
      const ended = once(server, "exit");
      let log = "";
      for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (log += text));
      try {
        const health = () =>
          fetch(`${address}/api/health`).then(
            ({ status }) => status,
            () => log,
          );
        await expect.poll(health, { timeout: 90_000 }).toBe(200);
        execFileSync(COMMAND, ["admin", "admin", "--data-dir", data], { env, input: `${PASSWORD}\n` });
        await provide(address);
      } finally {
        server.kill();
        await ended;
        rmSync(data, { recursive: true, maxRetries: 5 });
      }
    },
    { scope: "worker", timeout: 120_000 },
  ],
  visitor: async ({ browser, lab }, provide) => {
    const faults: string[] = [];
    await provide(async () => {
      const context = await browser.newContext();
      context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
      context.on("request", (request) => {
        if (request.url().startsWith("http") && !request.url().startsWith(`${lab}/`)) faults.push(request.url());
      });
      return context.newPage();
    });
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(faults).toEqual([]);
  },
  admin: async ({ visitor, lab }, provide) => {
    const page = await visitor();
    await call(page, "POST", `${lab}/api/sign-in`, { login: "admin", password: PASSWORD });
    await provide(page);
  },
  member: async ({ visitor, admin, lab }, provide) => {
    await provide(async (login) => {
      const page = await visitor();
      const { link } = await call(admin, "POST", `${lab}/api/admin/invitations`, { name: login });
      await call(page, "POST", `${lab}/api/sign-in/join`, { secret: link.split("#")[1], login, password: PASSWORD });
      return page;
    });
  },
});

/** A request with the page's cookie, which must succeed. */
export async function call(page: Page, method: string, url: string, data?: object) {
  const response = await page.request.fetch(url, { method, data, headers: { origin: new URL(url).origin } });
  const body = await response.text();
  expect(response.ok(), body).toBe(true);
  return body && JSON.parse(body);
}

/** Makes a study and opens it. Returns its address in the API. */
export async function openNewStudy(page: Page, lab: string, name: string) {
  const { id } = await call(page, "POST", `${lab}/api/studies`, { name });
  await page.goto(`${lab}/studies/${id}`);
  return `${lab}/api/studies/${id}`;
}

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });

export async function choose(page: Page, menu: string | RegExp, item: string) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item, exact: true }).click();
}

export const userMenu = (page: Page, item: string) => choose(page, /^User menu/, item);

export async function signIn(page: Page, login: string, password = PASSWORD) {
  await page.getByLabel("User name").fill(login);
  await page.getByLabel("Password", { exact: true }).fill(password);
  await page.keyboard.press("Enter");
}
