import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

import { add, COMMAND, drawn, expect, expectAccessible, newStudy, test, text } from "./fixtures.ts";

const NAMES =
  "id,time,lon,lat,note\n<b>,2021-06-01 10:00,1,2,<i>x\n<b>,2021-06-01 10:10,1.1,2,<i>x\n=1+1,2021-06-01 10:00,1,2.1,y\n007,2021-06-01 10:00,1,2.2,y\n";

test("names stay text from the preview to the result", async ({ page }) => {
  await newStudy(page, "<u>Names");
  await add(page, text("<s>.csv", NAMES));
  for (const name of ["<b>", "=1+1", "007"])
    await expect(page.getByRole("button", { name, exact: true })).toBeVisible();
  await page.getByRole("combobox", { name: "Colour by" }).click();
  await page.getByRole("option", { name: "note" }).click();
  await expect(page.getByRole("group", { name: "Legend" })).toContainText("<i>x");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Data" }).click();
  await expect(page.getByText("4 fixes of 3 animals: 007, <b>, =1+1")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Analyses" }).click();
  await page.getByRole("link", { name: /What is in my files/ }).click();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByText("4 rows gave 4 fixes of 3 animals")).toBeVisible();
  await expect(page.locator("svg text", { hasText: "<b>" })).toBeVisible();
  await expect(page.getByRole("cell", { name: "=1+1" }).first()).toBeVisible();
  await expect(page.locator("u, s, i")).toHaveCount(0);
  await expectAccessible(page);
});

test("an ambiguous file asks one question, and a guess can be overridden", async ({ page }) => {
  await newStudy(page, "Questions");
  await page
    .getByLabel("Files to add")
    .setInputFiles(text("Ada.csv", "time,lon,lat,ring\n03/06/2021 23:00,6.5,53.2,R1\nnever,1,2,R1\n"));
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("button", { name: "3 June 2021 (day first)" }).click();
  await expect(dialog).toContainText("read as UTC");
  await expect(dialog).toContainText("1 row rejected: unreadable time (1)");
  await dialog.getByRole("combobox", { name: "Time zone" }).fill("Asia/Tokyo");
  await page.keyboard.press("Enter");
  await expect(dialog).toContainText("2021-06-03 14:00 to");
  await dialog.getByRole("combobox", { name: "Animal" }).click();
  await page.getByRole("option", { name: "(the file's name)" }).click();
  await expect(dialog).toContainText("1 fix of 1 animal: Ada");
  await dialog.getByRole("button", { name: "Add", exact: true }).click();
  await expect(dialog).toBeHidden();
  await page.getByRole("link", { name: "Data" }).click();
  await expect(page.locator("main section")).toHaveCount(1);
});

test("a bad file names its fault, and cancelling leaves nothing", async ({ page }) => {
  await newStudy(page, "Bad input");
  await expect(page.getByText("Drop your files here")).toBeVisible();
  const files = await page.evaluateHandle((good) => {
    const transfer = new DataTransfer();
    for (const file of [new File([""], "empty.csv"), new File([good], "good.csv")]) transfer.items.add(file);
    return transfer;
  }, NAMES);
  await page.dispatchEvent("body", "dragenter", { dataTransfer: files });
  await page.getByText("Drop to add").dispatchEvent("drop", { dataTransfer: files });
  await expect(page.getByRole("alert")).toContainText("empty.csv: the file is empty");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByRole("link", { name: "Data" }).click();
  await expect(page.getByText("No data yet")).toBeVisible();
});

test("the address holds the view", async ({ page }) => {
  await newStudy(page, "Links");
  await add(page, text("a.csv", NAMES));
  await page.getByLabel("Show 007").uncheck();
  await page.getByRole("slider", { name: "Time" }).click();
  await expect(page.getByRole("timer")).toHaveText("2021-06-01 10:05:00 UTC");
  await page.getByRole("button", { name: "To the end" }).click();
  await expect(page).toHaveURL(new RegExp(`time=${Date.parse("2021-06-01T10:10Z")}`));
  await page.reload();
  await drawn(page);
  await expect(page.getByRole("timer")).toHaveText("2021-06-01 10:10:00 UTC");
  await expect(page.getByLabel("Show 007")).not.toBeChecked();
});

test("without the cookie, the page asks for the token", async ({ page, signIn }) => {
  await page.getByRole("link", { name: "Data" }).click();
  await page.context().clearCookies();
  await page.reload();
  await page.getByPlaceholder("Token").fill("not the token");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not this server's token");
  await page.getByPlaceholder("Token").fill(new URL(signIn).searchParams.get("token")!);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("link", { name: "Data" })).toHaveAttribute("aria-current", "page");
});

test("a figure from an archive can only draw", async ({ page }) => {
  await newStudy(page, "Figures");
  await add(page, text("a.csv", NAMES));
  const url = new URL("/wanted-by-a-figure", page.url()).href;
  const asked: string[] = [];
  page.on("request", (request) => request.url().includes("wanted-by") && asked.push(request.url()));
  const data = { values: [{ image: url, n: 21 }] };
  const figures = [
    { data: { url }, mark: "point" },
    { data, mark: { type: "image", width: 9, height: 9 }, encoding: { url: { field: "image" } } },
    {
      data,
      usermeta: { embedOptions: { renderer: "canvas", ast: false } },
      params: [{ name: "bound", bind: { input: "image", src: url } }],
      transform: [{ calculate: "'twice is ' + 2 * datum.n", as: "twice" }],
      mark: { type: "text", cursor: `url(${url}), auto` },
      encoding: { text: { field: "twice" }, tooltip: [{ field: "image" }, { field: "n" }] },
    },
  ];
  await page.route(/\/jobs\/\w+\?/, async (route) => {
    const job = await (await route.fetch()).json();
    await route.fulfill({ json: { ...job, output: { ...job.output, figures: job.state === "done" ? figures : [] } } });
  });
  await page.getByRole("link", { name: "Analyses" }).click();
  await page.getByRole("link", { name: /What is in my files/ }).click();
  await page.evaluate(() => {
    const refuse = () => {
      throw new Error("Text was run as code.");
    };
    window.Function = new Proxy(Function, { apply: refuse, construct: refuse });
  });
  await page.getByRole("button", { name: "Run" }).click();
  await page.locator("svg text", { hasText: "twice is 42" }).hover();
  await expect(page.locator("#vg-tooltip-element")).toContainText("21");
  await expect(page.locator(".vega-embed input, #vg-tooltip-element img")).toHaveCount(0);
  expect(asked).toEqual([]);
});

test("a report draws its figures from the file alone", async ({ page }, info) => {
  const [tracks, out] = [info.outputPath("a.csv"), info.outputPath("out")];
  writeFileSync(tracks, NAMES);
  execFileSync(COMMAND, ["run", "fixes", `tracks=${tracks}`, "--out", out], { stdio: "pipe" });
  await page.goto(pathToFileURL(`${out}/report.html`).href);
  await expect(page.locator("svg text", { hasText: "<b>" })).toBeVisible();
});
