import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";

import { COMMAND, expect, expectAccessible, newStudy, test, text } from "./fixtures.ts";
import { button } from "./lab.ts";

const SIMULATE =
  "import wingtrace.demo.followers as f; print(f.Followers(following=0.8, bent=True).paths(1).write_csv())";

test("simulated paths lead to who leads, and a pair replays with its series", async ({ page }) => {
  const paths = execFileSync(join(dirname(COMMAND), "python"), ["-c", SIMULATE], { encoding: "utf8" });
  await newStudy(page, "Pairs");
  await page.getByRole("link", { name: "Flights" }).click();
  await page.getByLabel("Files to add").setInputFiles(text("simulated.csv", paths));
  await page.getByRole("dialog").getByRole("button", { name: /^Add/ }).click();
  await page.getByRole("link", { name: /20 paths/ }).click();
  await page.getByRole("link", { name: "Who leads?" }).click();
  await button(page, "Run").click();

  const replay = page.getByRole("region", { name: "Replay" });
  await replay.getByRole("combobox", { name: "Pair" }).fill("02b", { timeout: 80_000 }); // numba may be compiling
  await page.getByRole("option", { name: /^02: 02a ahead of 02b/ }).click();
  await expect(replay.getByRole("timer")).toHaveText(/^1:00\./);

  const drawn = (canvas: string) => () => replay.locator(canvas).evaluate((one: HTMLCanvasElement) => one.toDataURL());
  const [space, series] = [drawn(".surface"), drawn(".uplot canvas")];
  const [spaceBefore, seriesBefore] = [await space(), await series()];
  await replay.getByRole("switch").check();
  await expect.poll(series).not.toBe(seriesBefore);
  await replay.getByRole("slider", { name: "Time" }).fill("61.5");
  await expect.poll(space).not.toBe(spaceBefore);
  await replay.locator(".u-over").click({ position: { x: 2, y: 50 } });
  await expect(replay.getByRole("timer")).toHaveText(/^1:00\.0/);
  await expectAccessible(page);
});
