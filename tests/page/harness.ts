// Makes reports with the built program and opens them. CTest sets PCSAMPLE and FIXTURES.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { BrowserContextOptions, Page } from "playwright-core";
import { chromiumPath, launchChromium } from "./chromium";

const SKIPPED = 77;

if (!chromiumPath) {
  console.log("Skipped: there is no Chromium on PATH.");
  process.exit(SKIPPED);
}
const folder = mkdtempSync(join(tmpdir(), "pcsample-page-"));
const browser = await launchChromium();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export interface Report {
  url: string;
  query: <Row>(sql: string) => Row[];
  /** The rows of `pcsample report` with these options. */
  rows: <Row>(...options: string[]) => Row[];
}

/** The report of a copy of a recorded profile, after the SQL `edits` and with `options`. */
export function reportOf(fixture: string, edits = "", ...options: string[]): Report {
  const profile = join(mkdtempSync(join(folder, "report-")), "profile.db");
  copyFileSync(join(process.env.FIXTURES!, `${fixture}.db`), profile);
  chmodSync(profile, 0o600);
  const sqlite = (input: string) =>
    execFileSync("sqlite3", ["-bail", "-json", profile], { input, encoding: "utf8" });
  sqlite(edits);
  const report = (...words: string[]) =>
    execFileSync(process.env.PCSAMPLE!, ["report", profile, ...words], { encoding: "utf8" });
  report("-o", `${profile}.html`, ...options);
  return {
    url: pathToFileURL(`${profile}.html`).href,
    query: <Row>(sql: string) => JSON.parse(sqlite(sql) || "[]") as Row[],
    rows: <Row>(...words: string[]) =>
      (JSON.parse(report("--format", "json", ...words)) as { rows: Row[] }).rows,
  };
}

/** A test that also fails if the page asks for anything but itself, or complains on the console. */
export function pageTest(
  name: string,
  url: string,
  body: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
) {
  void test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    const faults: string[] = [];
    page.on("console", (message) => faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(`${error.stack}`));
    page.on("request", (request) => {
      if (!url.startsWith(request.url().split("#")[0]!)) faults.push(`asked for ${request.url()}`);
    });
    try {
      await page.goto(url);
      if (options.javaScriptEnabled !== false) {
        await page.waitForSelector(url.includes("#kernel=") ? ".row.selected" : ".tools");
      }
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
    }
  });
}

/** Waits until something that `selector` finds is visible and has the text. */
export const shows = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();

export const texts = (page: Page, selector: string) => page.locator(selector).allTextContents();

/** For each of `rows`, the text of its first match of each of `cells`, or "" if it has none. */
export function table(page: Page, rows: string, ...cells: string[]): Promise<string[][]> {
  const read = (found: Element[], wanted: string[]) =>
    found.map((row) => wanted.map((cell) => row.querySelector(cell)?.textContent ?? ""));
  return page.locator(rows).evaluateAll(read, cells);
}

export async function openKernel(page: Page, name: string) {
  await page.keyboard.press("g");
  await page.getByLabel("Find a kernel").fill(name);
  await page.keyboard.press("Enter");
  await shows(page, "h1", name);
}
