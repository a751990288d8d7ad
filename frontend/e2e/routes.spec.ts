import type { Page } from "@playwright/test";

import { expect, expectAccessible, test } from "./fixtures.ts";
import { button } from "./lab.ts";

async function ask(page: Page, question: string) {
  await page.getByRole("link", { name: "Analyses" }).click();
  await page.getByRole("link", { name: question }).first().click();
}

test("a lasso in the embedding lights up routes with their sex ratio", async ({ page }) => {
  await ask(page, "Which places and trips are alike?");
  await button(page, "Run").click();
  const explorer = page.getByRole("region", { name: "Explore" });
  await expect(explorer.getByRole("status")).toContainText("lasso", { timeout: 80_000 }); // numba may be compiling
  const drawn = () =>
    explorer
      .locator(".found-map > canvas")
      .last()
      .evaluate((one: HTMLCanvasElement) => one.toDataURL());
  const [box, before] = [(await explorer.locator(".scatter").boundingBox())!, await drawn()];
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
  await expect.poll(drawn).not.toBe(before);

  await explorer.getByRole("combobox", { name: "Trips like this one" }).click();
  await page.getByRole("option", { name: "F-101" }).click();
  await expect(explorer.getByRole("status")).toHaveText(/^11 routes \(F-101, F-.*: (100|91|82)% female/);
  await expectAccessible(page);
});
