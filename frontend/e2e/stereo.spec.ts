import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

import { COMMAND, expect, expectAccessible, newStudy, test } from "./fixtures.ts";
import { button } from "./lab.ts";

const SIMULATE =
  "import sys, pathlib, wingtrace.demo.chamber as c; c.Chamber(size=(480, 270), frames=70, bats=1).write(pathlib.Path(sys.argv[1]))";

test("a simulated stereo pair is tried on a few frames, run with those settings, and corrected", async ({
  page,
}, info) => {
  test.setTimeout(240_000);
  const folder = info.outputPath("chamber");
  mkdirSync(folder, { recursive: true });
  execFileSync(join(dirname(COMMAND), "python"), ["-c", SIMULATE, folder]);
  await newStudy(page, "Chamber");
  await page.getByRole("link", { name: "Flights" }).click();
  const files = ["left.mp4", "right.mp4", "stereo.yml"].map((name) => join(folder, name));
  await page.getByLabel("Files to add").setInputFiles(files);
  await button(page, "Add 2 datasets").click();
  await button(page, "Try on a few frames").click();

  await page.getByRole("slider", { name: "Time" }).fill("0.9");
  await page.getByLabel("Gamma").fill("9");
  await expect(page.getByRole("alert")).toContainText("'gamma' cannot be", { timeout: 120_000 });
  await page.getByLabel("Gamma").fill("0.7");
  await expect(page.getByText("Frame 54. Scroll")).toBeVisible({ timeout: 120_000 }); // numba may be compiling
  await expect(page.getByRole("figure")).toHaveCount(8);
  await expectAccessible(page);

  await button(page, "Run the whole video").click();
  await expect(page.getByText("right frame 54")).toBeVisible({ timeout: 120_000 });
  await expect(page.getByText(/^1 path from 2 cameras/)).toBeVisible();
  await expect(page.getByRole("link", { name: "Who leads?" })).toHaveAttribute("href", /leadership#paths=./);
  await page.keyboard.press("a");
  await page.getByRole("img", { name: "Camera right" }).click();
  await expect(page.getByText("The corrections have changed")).toBeVisible();
  await button(page, "Stages").click();
  await expect(page.getByLabel("Gamma")).toHaveValue("0.7");
});
