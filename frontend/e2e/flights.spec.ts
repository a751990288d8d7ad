import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

import type { Page } from "@playwright/test";

import type { Line, Sightings } from "../src/api/types.ts";
import { COMMAND, expect, expectAccessible, newStudy, test, text } from "./fixtures.ts";
import { button } from "./lab.ts";

const [WIDTH, HEIGHT] = [640, 360];
const SIMULATE = `import sys, pathlib, wingtrace.demo.cave as cave; cave.Scene(size=(${WIDTH}, ${HEIGHT})).write(pathlib.Path(sys.argv[1]))`;

const camera = (page: Page, name: string) => page.getByRole("img", { name: `Camera ${name}` });

async function shown(page: Page) {
  await expect(page.locator(".camera[aria-busy=false]")).toHaveCount(3, { timeout: 60_000 });
}

async function clickPixel(page: Page, name: string, u: number, v: number) {
  await shown(page);
  const { width, height } = (await camera(page, name).boundingBox())!;
  const scale = Math.min(width / WIDTH, height / HEIGHT);
  const position = { x: width / 2 + (u + 0.5 - WIDTH / 2) * scale, y: height / 2 + (v + 0.5 - HEIGHT / 2) * scale };
  await camera(page, name).click({ position });
}

/** What the server says of the result on screen. */
async function ask(page: Page, route: string) {
  const job = page.url().split("#")[0].replace("/studies/", "/api/studies/").replace("/flights/results/", "/jobs/");
  return (await page.request.get(job + route)).json();
}

async function runAgain(page: Page) {
  const [before] = page.url().split("#");
  await button(page, "Run with corrections").click();
  await page.waitForURL(({ href }) => !href.startsWith(before));
  await shown(page);
}

test("simulated videos become paths, which are corrected and put back", async ({ page }, info) => {
  test.setTimeout(180_000);
  const folder = info.outputPath("cave");
  mkdirSync(folder, { recursive: true });
  execFileSync(join(dirname(COMMAND), "python"), ["-c", SIMULATE, folder]);
  const read = (name: string) => ({ name, mimeType: "", buffer: readFileSync(join(folder, name)) });
  await newStudy(page, "Cave");
  await page.getByRole("link", { name: "Flights" }).click();
  await expect(button(page, "Run")).toBeDisabled();
  await expectAccessible(page);

  const files = ["cam1.mp4", "cam2.mp4", "cam3.mp4", "lenses.json"].map(read);
  await page.getByLabel("Files to add").setInputFiles([...files, text("GX010042.THM", "a thumbnail")]);
  await expect(page.getByRole("dialog").getByRole("row", { name: /^cam3 640 × 360 60 / })).toBeVisible();
  await expect(page.getByRole("dialog")).not.toContainText("THM");
  await expectAccessible(page);
  await button(page, "Add 2 datasets").click();

  await page.getByRole("link", { name: "Watch, and draw masks" }).click();
  await button(page, "Mask").click();
  for (const [u, v] of [
    [5, 5],
    [60, 5],
    [5, 50],
    [5, 5],
  ])
    await clickPixel(page, "cam2", u, v);
  await expect(page.getByText("Masked an area")).toBeVisible();
  await page.getByRole("link", { name: "Done" }).click();
  for (const line of read("distances.csv").buffer.toString().trim().split("\n").slice(1)) {
    const [a, b, metres] = line.split(",");
    await page.getByLabel(`Metres from ${a} to ${b}`).fill(metres);
  }
  await button(page, "Run").click();
  await shown(page);
  await expect(button(page, "Run with corrections")).toBeDisabled();
  await expectAccessible(page);

  const found = (await ask(page, "/review/paths")) as Line[];
  const [longest] = found.toSorted((a, b) => b.time_s.length - a.time_s.length);
  const frame = Math.round(60 * longest.time_s[longest.time_s.length >> 1]);
  await page.evaluate((time) => (location.hash = `time=${time}`), (frame - 1) / 60);
  await expect(page.getByText(`cam1 frame ${frame - 1}`)).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByText(`cam1 frame ${frame}`)).toBeVisible();
  const { cam1 } = (await ask(page, `/review/sightings?start=${frame / 60}&end=${frame / 60}`)) as Record<
    string,
    Sightings
  >;
  const n = cam1.reprojections.path.findIndex(
    (path, n) => path === longest.path && cam1.reprojections.frame[n] === frame,
  );
  const [u, v] = [cam1.reprojections.u[n], cam1.reprojections.v[n]];

  await page.keyboard.press("s");
  await clickPixel(page, "cam1", u, v);
  await expect(page.getByText("The corrections have changed")).toBeVisible();
  await runAgain(page);
  await expect(page.getByText(`cam1 frame ${frame}`)).toBeVisible();
  const lines = (await ask(page, "/review/paths")) as Line[];
  expect(lines).toHaveLength(found.length + 1);
  expect(lines.map(({ time_s }) => Math.round(60 * time_s[0]))).toContain(frame);

  await button(page, "Undo").click();
  await runAgain(page);
  expect(await ask(page, "/review/paths")).toEqual(found);

  await button(page, "Follow").click();
  await clickPixel(page, "cam1", u, v);
  await expect(button(page, /^Accept \d\d points/)).toBeVisible();
  await page.keyboard.press("Escape");
  await button(page, /^Accept/).click();
  await page.getByRole("tab", { name: "Corrections (2)" }).click();
  await expect(page.getByText(/^Added \d\d points/)).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("link", { name: "Tables and figures" }).click();
  await page.getByRole("link", { name: "Review the flights" }).click();
  await shown(page);
});

test("uploaded paths open in 3D alone", async ({ page }) => {
  await newStudy(page, "Paths");
  await page.getByRole("link", { name: "Flights" }).click();
  const paths = "path,time_s,x,y,z\na,0,0,0,1\na,0.5,2,1,2\na,1,4,0,1\n";
  await page.getByLabel("Files to add").setInputFiles(text("swifts.csv", paths));
  await page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
  await page.getByRole("link", { name: /swifts.*1 path/ }).click();
  await expect(page.getByRole("img", { name: "The paths in 3D" })).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("timer")).toHaveText("0:00.500");
  await expect(page.getByRole("group", { name: "Tools" })).toHaveCount(0);
  await expectAccessible(page);
});
