import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

// The headless shell is first because it builds no window and address bar for each page.
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome.exe"];
const FOLDERS = (process.env.PATH ?? "").split(delimiter);

/** The Chromium named by WINGTRACE_CHROMIUM or found on the PATH. Without one, Playwright uses its own. */
export const executablePath =
  process.env.WINGTRACE_CHROMIUM ??
  NAMES.flatMap((name) => FOLDERS.map((folder) => join(folder, name))).find((path) => existsSync(path));

export const launchOptions = { executablePath, args: ["--disable-gpu", "--disable-quic"] };
