// Starts the Chromium that is on PATH, for the page's tests and its benchmark.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export const chromiumPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

export const launchChromium = () =>
  chromium.launch({ executablePath: chromiumPath, args: ["--disable-gpu", "--disable-quic"] });
