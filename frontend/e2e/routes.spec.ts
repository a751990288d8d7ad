import type { Page } from "@playwright/test";

import { drawn, expect, expectAccessible, openView, test } from "./fixtures.ts";
import { button } from "./lab.ts";

test.beforeEach(async ({ page }) => {
  const { origin } = new URL(page.url());
  const studies: { id: string; name: string }[] = await (await page.request.get(`${origin}/api/studies`)).json();
  await page.goto(`${origin}/studies/${studies.find(({ name }) => name.startsWith("Demo"))!.id}`);
});

async function ask(page: Page, question: string) {
  await page.getByRole("link", { name: "Analyses" }).click();
  await page.getByRole("link", { name: question }).first().click();
}

test("a lasso in the embedding lights up routes with their sex ratio", async ({ page }) => {
  await ask(page, "Which places and trips are alike?");
  await button(page, "Run").click();
  const explorer = page.getByRole("region", { name: "Explore" });
  await expect(explorer.getByRole("status")).toContainText("lasso", { timeout: 80_000 }); // numba may be compiling
  const picture = () =>
    explorer
      .locator(".found-map > canvas")
      .last()
      .evaluate((one: HTMLCanvasElement) => one.toDataURL());
  const [box, before] = [(await explorer.locator(".scatter").boundingBox())!, await picture()];
  await page.mouse.move(box.x + 3, box.y + 3);
  await page.mouse.down();
  for (const [x, y] of [
    [box.width - 3, 3],
    [box.width - 3, box.height - 3],
    [3, box.height - 3],
  ])
    await page.mouse.move(box.x + x, box.y + y);
  await page.mouse.up();
  await expect(explorer.getByRole("status")).toHaveText(/^24 routes through \d+ words: 50% female, 50% male\./);
  await expect.poll(picture).not.toBe(before);

  await explorer.getByRole("combobox", { name: "Trips like this one" }).click();
  await page.getByRole("option", { name: "F-101" }).click();
  await expect(explorer.getByRole("status")).toHaveText(/^11 routes \(F-101, F-.*: (100|91|82)% female/);
  await expectAccessible(page);
});

test("a model forecasts from a moment on the timeline, and its simulated trips are marked on the map", async ({
  page,
}) => {
  await drawn(page);
  const study = page.url().split("#")[0];
  await page.goto(`${study}/analyses/train-movement#steps=20&width=8&history=12`);
  await button(page, "Run").click();
  await expect(page.getByText(/On 2 held-out animals, its forecasts 60 min ahead/)).toBeVisible({ timeout: 80_000 });
  await page.getByRole("link", { name: "What does a typical trip look like?" }).click();
  await page.getByLabel("Hours").fill("2");
  await button(page, "Run").click();
  await page.getByRole("link", { name: "Show on map" }).click();
  await expect(page.getByText("No animal made those so named.")).toBeVisible();

  await openView(page, { time: Date.parse("2024-09-02T07:00Z"), selected: "F-103" });
  await button(page, "Forecast from this moment").click();
  await expect(page.getByLabel("From", { exact: true })).toHaveValue("2024-09-02T07:00:00Z");
  await button(page, "Run").click();
  await expect(page.getByText(/^200 simulated futures of F-103, 60 min ahead.* It really ended/)).toBeVisible();
  await expect(page.getByRole("region", { name: "Explore" })).toContainText("90% region");
  await expectAccessible(page);
});
