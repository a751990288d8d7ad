import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";

import { add, drawn, expect, expectAccessible, text } from "./fixtures.ts";
import { button, call, choose, openNewStudy, PASSWORD, signIn, test, userMenu } from "./lab.ts";

const ARRIVED = 5e6;
const HEADER = "id,time,lon,lat,species\n";
const track = (id: string, species: string, lons: number[], lat: number) =>
  text(`${id}.csv`, HEADER + lons.map((lon, n) => `${id},2021-06-0${n + 1} 10:00,${lon},${lat},${species}\n`).join(""));
const PACIFIC = track("pacific", "Ardenna grisea", [179, 179.6, -179.6, -179], -40);
const ATLANTIC = track("atlantic", "Puffinus puffinus", [-20, -21, -22], 50);

test("an invited colleague joins, and views what is shared", async ({ visitor, lab }) => {
  const [admin, guest] = [await visitor(), await visitor()];
  await admin.goto(`${lab}/`);
  await signIn(admin, "admin", "not the password");
  await expect(admin.getByRole("alert")).toContainText("the password is wrong");
  await expectAccessible(admin);
  await signIn(admin, "admin");
  await userMenu(admin, "Admin");
  await expect(admin.getByText("has never been backed up")).toBeVisible();
  await admin.getByLabel("Whom it is for").fill("Test viewer");
  await button(admin, "Make a link").click();
  const link = await admin.getByRole("textbox", { name: "Link" }).inputValue();
  await expectAccessible(admin);
  await admin.keyboard.press("Escape");
  await expect(button(admin, "Withdraw: Test viewer")).toBeVisible();
  await expectAccessible(admin);

  await guest.goto(link);
  await guest.getByLabel("Your name").fill("Test viewer");
  await expectAccessible(guest);
  await signIn(guest, "viewer");
  await expect(guest.getByText("wait for a colleague to share one")).toBeVisible();
  await expectAccessible(guest);

  await admin.goto(link);
  await expect(admin.getByRole("alert")).toContainText("This link has been used");
  const [demo] = await call(admin, "GET", `${lab}/api/studies`);
  await admin.goto(`${lab}/studies/${demo.id}/analyses`);
  await choose(admin, demo.name, "Share…");
  await admin.getByRole("combobox", { name: "Add someone" }).fill("view");
  await admin.getByRole("option", { name: "Test viewer (viewer)" }).click();
  const tile = guest.waitForResponse(/\/strip\.png/);
  await button(admin, "Add").click();
  await expect(admin.getByLabel("Role of Test viewer")).toHaveValue("viewer");
  await expectAccessible(admin);

  expect((await tile).status()).toBe(200);
  await drawn(guest);
  await expect(guest.getByText("View only")).toBeVisible();
  const before = await guest.getByRole("timer").textContent();
  await button(guest, "Play").click();
  await expect(guest.getByRole("timer")).not.toHaveText(before!);
  await button(guest, "Pause").click();
  await guest.keyboard.press("l");
  await expect(guest.getByRole("region", { name: "Dashboard" })).toBeVisible();
  await expect(button(guest, /^(Add data|Label|Lasso|Plot the weather)/)).toHaveCount(0);
  await expect(guest.getByLabel("Files to add")).toHaveCount(0);
  await guest.getByRole("link", { name: "Data" }).click();
  await expect(button(guest, "Fixes").first()).toBeVisible();
  await expect(button(guest, /^(Add data|Delete|Remove|List the)/)).toHaveCount(0);
  await expect(guest.locator("main a[download], main input:not([readonly])")).toHaveCount(0);
  await expectAccessible(guest);
  await guest.getByRole("link", { name: "Analyses" }).click();
  await guest.getByRole("link", { name: /What weather did they meet/ }).click();
  await expect(guest.getByText("Repeat it in a notebook")).toBeVisible();
  await expect(button(guest, /^(Run|Delete)/)).toHaveCount(0);
  await guest.getByRole("link", { name: "Flights", exact: true }).click();
  await expect(button(guest, /^(Run|Add)/)).toHaveCount(0);
  await guest.getByRole("link", { name: "Data", exact: true }).click();
  await guest.getByRole("link", { name: "Watch" }).click();
  await expect(guest.getByText(/^cam1 frame \d/)).toBeVisible();
  await guest.keyboard.press("k");
  await expect(button(guest, /^(Follow|Mask|Undo)/)).toHaveCount(0);
  await expect(guest.getByText("Scroll to zoom")).toBeVisible();
  await button(guest, demo.name).click();
  await expect(guest.getByRole("menuitem")).toHaveText([demo.name, "New study…", "Import a study…", "Members…"]);
  await guest.getByRole("menuitem", { name: "Members…" }).click();
  await button(guest, `Leave: ${demo.name}`).click();
  await button(guest, "Leave").click();
  await expect(guest.getByText("Welcome to Wingtrace")).toBeVisible();
});

test("a session ends, and the link that was open survives signing in", async ({ member, admin, lab }) => {
  const page = await member("leaver");
  await openNewStudy(page, lab, "Private");
  await add(page, ATLANTIC);
  await button(page, "To the end").click();
  await expect(page).toHaveURL(new RegExp(`time=${Date.parse("2021-06-03T10:00Z")}`));
  const address = page.url();

  await admin.goto(`${lab}/admin`);
  await choose(admin, "Manage leaver", "Make a password reset link");
  await admin.goto(await admin.getByRole("textbox", { name: "Link" }).inputValue());
  await expect(admin.getByText("This browser is signed in as admin")).toBeVisible();
  await admin.getByLabel("New password").fill("some other words");
  await button(admin, "Set the password").click();
  await expect(button(admin, "User menu: leaver")).toBeVisible();

  await button(page, "Private").click();
  await page.getByRole("menuitem", { name: "Share…" }).click();
  await signIn(page, "leaver", "some other words");
  await expect(page.getByRole("timer")).toHaveText("2021-06-03 10:00:00 UTC");
  expect(page.url()).toBe(address);

  await userMenu(page, "Sign out");
  await expect(page).toHaveURL(`${lab}/`);
  await page.goto(address);
  await signIn(page, "admin");
  await expect(page.getByText("There is no such study")).toBeVisible();
});

test("an admin sets a quota, switches an account off and hands its study over", async ({ member, admin, lab }) => {
  const page = await member("former");
  await openNewStudy(page, lab, "Left behind");
  await admin.goto(`${lab}/admin`);
  const row = admin.getByRole("row", { name: /former/ });
  await choose(admin, "Manage former", "Set the quota…");
  await admin.getByLabel("Quota in GB").fill("0.001");
  await admin.keyboard.press("Enter");
  await expect(row).toContainText("0 B of 1 MB");

  await page.getByLabel("Files to add").setInputFiles([text("large.csv", "x".repeat(2e6)), ATLANTIC]);
  await expect(page.getByRole("region", { name: "large.csv" })).toContainText("quota");
  await expect(page.getByRole("dialog")).toContainText("3 fixes of 1 animal");

  await choose(admin, "Manage former", "Switch off…");
  await button(admin, "Switch off").click();
  await expect(row).toContainText("Switched off");
  await choose(admin, "Manage former", "Hand their studies over…");
  await admin.getByLabel("New owner").selectOption("admin");
  await button(admin, "Hand over").click();
  await choose(admin, "Studies", "Left behind");
  await expect(button(admin, "Add data")).toBeVisible();
});

test("data are found by area, dates and species", async ({ member, lab }) => {
  const page = await member("finder");
  await openNewStudy(page, lab, "South");
  await add(page, PACIFIC);
  await openNewStudy(page, lab, "North");
  await add(page, ATLANTIC);
  await userMenu(page, "Find data");
  const hits = page.getByRole("article");
  await expect(hits).toHaveText([/in North/, /in South/]);
  await expectAccessible(page);

  await page.getByLabel("Species").fill("albatross");
  await expect(page.getByText("named species or taxon")).toBeVisible();
  await page.getByLabel("Species").fill("GRISEA");
  await expect(hits).toHaveText([/4 fixes of 1 animal: pacific.*Ardenna grisea/]);
  await page.getByLabel("Species").clear();
  await page.getByRole("button", { name: /^Zoom to pacific/ }).click();
  await page.getByText("Visible area").click();
  await expect(page.getByRole("status")).toHaveText("1 dataset in your studies");

  // The middle half of the map holds the two fixes beside the date line.
  await page.getByText("Draw a box").click();
  const { x, y, width, height } = (await page.getByRole("region", { name: "Map" }).boundingBox())!;
  await page.mouse.move(x + width / 4, y + height / 4);
  await page.mouse.down();
  await page.mouse.move(x + (3 * width) / 4, y + (3 * height) / 4);
  await page.mouse.up();
  await expect(hits).toHaveText([/2 fixes of 1 animal/]);
  await expectAccessible(page);
  await page.getByLabel("From (UTC)").fill("2021-06-03");
  await expect(hits).toHaveText([/1 fix of 1 animal/]);
  await hits.getByRole("link").click();
  await expect(button(page, "South")).toBeVisible();
  await expect(page.getByRole("timer")).toHaveText("2021-06-03 10:00:00 UTC");
});

test("a study goes through the bin, and out and in as an archive", async ({ member, lab }, info) => {
  const page = await member("keeper");
  await openNewStudy(page, lab, "Kept");
  await add(page, ATLANTIC);
  await page.getByRole("link", { name: "Analyses" }).click();
  await page.getByRole("link", { name: /What is in my files/ }).click();
  await button(page, "Run").click();
  await expect(page.locator("svg text", { hasText: "atlantic" })).toBeVisible();
  await expect(page.getByText(`wingtrace.connect("${lab}", token)`)).toContainText("API tokens");
  await button(page, "Delete this result").click();
  await button(page, "Delete").click();
  await expect(page.getByText("What do you want to know?")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Results" })).toBeHidden();
  await page.getByRole("link", { name: "Data" }).click();
  await button(page, /^Delete atlantic/).click();
  await button(page, "Delete").click();
  await expect(page.getByText("No data yet")).toBeVisible();

  await userMenu(page, "Bin");
  await page.getByLabel("Choose all 2").check();
  await expectAccessible(page);
  await button(page, "Restore 2").click();
  await expect(page.getByText("The bin is empty")).toBeVisible();
  await choose(page, "Studies", "Kept");
  const [download] = await Promise.all([page.waitForEvent("download"), choose(page, "Kept", "Export as an archive")]);
  const archive = info.outputPath(download.suggestedFilename());
  await download.saveAs(archive);
  await choose(page, "Kept", "Delete…");
  await button(page, "Delete").click();

  await button(page, "Import a study…").click();
  const chooser = page.getByRole("dialog").locator("input[type=file]");
  await chooser.setInputFiles(text("other.zip", "not an archive"));
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("not a whole archive");
  await expectAccessible(page);
  expect(await call(page, "GET", `${lab}/api/studies`)).toEqual([]);
  await chooser.setInputFiles(archive);
  await expect(button(page, "atlantic")).toBeVisible();
  await page.getByRole("link", { name: "Analyses" }).click();
  await expect(page.getByText("3 rows gave 3 fixes")).toBeVisible();

  await userMenu(page, "Bin");
  await button(page, "Remove for good: Kept").click();
  await button(page, "Remove for good").click();
  await expect(page.getByText("The bin is empty")).toBeVisible();
  expect(await call(page, "GET", `${lab}/api/studies`)).toMatchObject([{ name: "Kept" }]);
});

test("among many studies, one is found from the keyboard", async ({ member, lab }) => {
  const page = await member("veteran");
  for (let year = 2000; year < 2030; year++) await call(page, "POST", `${lab}/api/studies`, { name: `Season ${year}` });
  await page.goto(`${lab}/bin`);
  await button(page, "Studies").press("Enter");
  await expect(page.getByRole("menuitem", { name: "New study…" })).toBeInViewport();
  await expect(page.getByLabel("Search the studies")).toBeFocused();
  await expectAccessible(page);
  await page.keyboard.type("2017");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Season 2017 · Wingtrace");
});

test("an API token works until it is revoked, and a password changes", async ({ member, lab }) => {
  const page = await member("coder");
  await page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined })); // as on http
  await page.goto(`${lab}/account`);
  await page.getByLabel("What it is for").fill("Notebook");
  await button(page, "Make a token").click();
  const token = await page.getByRole("textbox", { name: "Token", exact: true }).inputValue();
  await expect(page.getByLabel("In a notebook")).toHaveValue(
    `import wingtrace\nlab = wingtrace.connect("${lab}", "${token}")`,
  );
  await expectAccessible(page);
  await button(page, "Copy").first().click();
  await page.keyboard.press("Escape");
  await page.getByLabel("What it is for").press("ControlOrMeta+v");
  await expect(page.getByLabel("What it is for")).toHaveValue(token);
  await expectAccessible(page);

  const me = () => fetch(`${lab}/api/me`, { headers: { authorization: `Bearer ${token}` } });
  expect(await (await me()).json()).toMatchObject({ login: "coder" });
  await button(page, "Revoke: Notebook").click();
  await button(page, "Revoke").click();
  await expect(button(page, "Revoke: Notebook")).toBeHidden();
  expect((await me()).status).toBe(401);

  await page.getByLabel("Your name").fill("Test coder");
  await page.keyboard.press("Enter");
  await expect(button(page, "User menu: Test coder")).toBeVisible();
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("some other words");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Your password is changed")).toBeVisible();
  await call(page, "POST", `${lab}/api/sign-in`, { login: "coder", password: "some other words" });
});

test("a large upload outlives its page and an outage, and only Cancel removes one", async ({ member, lab }, info) => {
  const rows = Array.from({ length: 20_000 }, (_, n) => {
    return `a,${new Date(1.6e12 + n * 60_000).toISOString()},${n / 1000},1,${"x".repeat(900)}\n`;
  });
  const [path, content] = [info.outputPath("large.csv"), HEADER + rows.join("")];
  writeFileSync(path, content);
  const first = await member("uploader");
  const study = await openNewStudy(first, lab, "Large");
  /** Adds the file over a line that falls silent after its first bytes. Returns the upload's address. */
  const begin = async () => {
    const stalled = Promise.withResolvers<string>();
    await first.route(`${study}/uploads/*`, async (route) => {
      if (route.request().method() !== "PATCH") return route.continue();
      await route.fetch({ postData: Buffer.from(content.slice(0, ARRIVED)) });
      stalled.resolve(route.request().url());
    });
    await first.getByLabel("Files to add").setInputFiles(path);
    await expect(first.getByRole("status")).toHaveText("Uploading 1 file");
    return stalled.promise;
  };
  const cancelled = await begin();
  await button(first, "Cancel").click();
  const head = async () => (await first.request.head(cancelled, { headers: { "Tus-Resumable": "1.0.0" } })).status();
  await expect.poll(head).toBe(404);
  await expect(first.getByRole("dialog")).toBeHidden();

  const upload = await begin();
  const [address, page] = [first.url(), await first.context().newPage()];
  await first.close();
  await page.goto(address);
  await page.route(`${study}/uploads`, (route) => route.fulfill({ status: 502, body: "Bad Gateway" }), { times: 2 });
  await page.route(upload, (route) => route.abort(), { times: 1 });
  await page.route(`${study}/jobs/*`, (route) => route.fulfill({ status: 503 }), { times: 1 });
  const resumed = page.waitForRequest((request) => request.method() === "PATCH");
  await page.getByLabel("Files to add").setInputFiles(path);
  await expect(page.getByRole("status")).toContainText("Waiting for it");
  expect((await resumed).url()).toBe(upload);
  expect(Number((await resumed).headers()["upload-offset"])).toBe(ARRIVED);
  await expect(page.getByRole("dialog")).toContainText("20,000 fixes");
  const [{ files }] = await call(page, "GET", `${study}/datasets`);
  expect(files).toMatchObject([{ sha256: createHash("sha256").update(content).digest("hex") }]);
});
