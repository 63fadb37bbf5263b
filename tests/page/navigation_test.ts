// Moving through the report of a recorded profile, by pointer, keys and history.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { openKernel, pageTest, reportOf, shows, table, texts } from "./harness";

const { url, query } = reportOf("v1-continuous");
const chase = `${url}#kernel=0`;
const barrier = `${url}#kernel=4`;

const selects = (page: Page, text: string | RegExp) => shows(page, ".row.selected", text);

async function press(page: Page, key: string, selected: string | RegExp) {
  await page.keyboard.press(key);
  await selects(page, selected);
}

/** Of the SASS rows in that state. */
const offsets = async (page: Page, state: string) =>
  (await texts(page, `.sass .row.${state}:not(.fold) .number`)).map(Number);

async function assertInView(page: Page, pane: string, state: string) {
  const row = (await page.locator(`.${pane} .row.${state}`).first().boundingBox())!;
  const view = (await page.locator(`.${pane} .scroller`).boundingBox())!;
  assert.ok(row.y >= view.y && row.y + row.height <= view.y + view.height);
}

pageTest("the hottest line is one click away, beside its SASS", url, async (page) => {
  await page.locator(".lines a").first().click();
  await selects(page, "at = next[at];");
  await shows(page, ".sass .row.linked", "LDG.E");
  await shows(page, ".detail .verdict", "waiting for global memory");
  await shows(page, ".sharpen", "pcsample --kernels pointer_chase --period 10 ./hotspots");
  await assertInView(page, "source", "selected");
});

pageTest(
  "hovering marks a line's instructions, and clicking pins them",
  `${barrier}&fold=off`,
  async (page) => {
    const line = page.locator(".source .row", { hasText: "value * 0.99F" });
    await line.hover();
    await page.waitForSelector(".sass .row.hovered");
    const hovered = await offsets(page, "hovered");
    const sampled = query<{ offset: number; line: number }>(
      "SELECT * FROM instructions WHERE kernel = 'unbalanced_barrier'",
    );
    for (const { offset, line } of sampled) assert.equal(hovered.includes(offset), line === 13);

    await line.click();
    await page.locator("h1").hover();
    await selects(page, "value * 0.99F");
    assert.deepEqual(await offsets(page, "linked"), hovered);
    assert.deepEqual(await offsets(page, "hovered"), []);
  },
  { viewport: { width: 1280, height: 3200 } },
);

pageTest("a click in either pane scrolls the other", `${barrier}&fold=off`, async (page) => {
  await page.locator(".source .row", { hasText: "float value = results" }).click();
  await shows(page, ".sass .row.linked", "LDG.E");
  await page.locator(".source .scroller").evaluate((element) => (element.scrollTop = 1e6));
  await page.locator(".sass .row", { hasText: "LDG.E" }).click();
  await selects(page, "LDG.E");
  await shows(page, ".source .row.linked", "float value = results");
  await assertInView(page, "source", "linked");
});

pageTest("keys move through rows, panes and kernels", barrier, async (page) => {
  await selects(page, "__syncthreads_count");
  await press(page, "j", "results[blockIdx.x");
  await press(page, "k", "__syncthreads_count");
  await press(page, "n", "value * 0.99F");
  await press(page, "N", "__syncthreads_count");
  await press(page, "l", "B2R.RESULT");
  await press(page, "k", "BAR.RED");
  await press(page, "h", "__syncthreads_count");
  await press(page, "]", "atomicAdd");
  await press(page, "[", "__syncthreads_count");
  await page.keyboard.press("?");
  await shows(page, "dialog", "next and previous by cost");
  await page.keyboard.press("Escape");
  await page.keyboard.press("o");
  await shows(page, "#overview", "Hottest lines");
});

pageTest("search goes through source, then SASS, and wraps", barrier, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("Result");
  const lines = await texts(page, ".source .row.found");
  assert.ok(lines.length > 0 && lines.every((text) => /result/i.test(text)));
  await press(page, "Enter", "__global__");
  await shows(page, "output", /^1\/\d+$/);
  await press(page, "Shift+Enter", "B2R.RESULT");
  await press(page, "Enter", "__global__");
  await page.getByLabel("Find").fill("0x590");
  await press(page, "Enter", "BAR.RED");
  await page.getByLabel("Find").fill("no such text");
  await page.waitForSelector("input[aria-invalid=true]");
});

pageTest("a kernel is found by words of its name", url, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("CHA _");
  await shows(page, "dialog", "2 of 7");
  assert.deepEqual(await texts(page, "dialog code"), ["pointer_chase", "fma_chain"]);
  await page.keyboard.press("ArrowDown");
  await press(page, "Enter", "value * scale");
});

pageTest("Back returns to each view as it was left", url, async (page) => {
  await page.locator(".timeline a", { hasText: "unbalanced_barrier" }).hover();
  const scrolled = await page.evaluate(() => scrollY);
  assert.ok(scrolled > 0);
  await page.locator(".timeline a", { hasText: "unbalanced_barrier" }).click();
  await selects(page, "__syncthreads_count");
  await press(page, "n", "value * 0.99F");
  await press(page, "]", "atomicAdd");
  await page.goBack();
  await selects(page, "value * 0.99F");
  await page.goBack();
  await shows(page, "#overview", "Hottest lines");
  assert.equal(await page.evaluate(() => scrollY), scrolled);
  await page.goForward();
  await selects(page, "value * 0.99F");
});

pageTest("the URL holds the whole view", chase, async (page) => {
  for (const key of "lcfpt") await page.keyboard.press(key);
  await page.getByLabel("Find").fill("ldg & more");
  await page.waitForURL(/find=/);
  await page.waitForSelector(".switch :last-child[aria-pressed=true]");
  const view = async () => [
    await texts(page, ".row.selected, [aria-pressed=true], [aria-current=true]"),
    await page.getByLabel("Find").inputValue(),
    await page.locator("html").getAttribute("data-theme"),
  ];
  const before = await view();
  await page.reload();
  await page.waitForSelector(".row.selected");
  assert.deepEqual(await view(), before);
});

pageTest("a link to nothing opens what is nearest", `${chase}&file=9&offset=7`, async (page) => {
  await selects(page, "at = next[at];");
  await page.goto(`${url}#kernel=99`);
  await shows(page, "#overview", "Hottest lines");
});

for (const colorScheme of ["light", "dark"] as const) {
  const brightness = (page: Page) =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  pageTest(
    `the theme starts ${colorScheme}, as the system's, and a choice outlasts links`,
    url,
    async (page) => {
      assert.equal((await brightness(page)) > 128, colorScheme === "light");
      await page.keyboard.press("t");
      await page.locator(".lines a").first().click();
      await selects(page, "at = next[at];");
      assert.equal((await brightness(page)) > 128, colorScheme === "dark");
    },
    { colorScheme },
  );
}

pageTest("a wait leads to its cause, and the switch moves its cost there", chase, async (page) => {
  await press(page, "l", "IMAD.WIDE");
  await shows(page, ".ties", /a global load.*LDG\.E/);
  // The arrow's two ends are at the heights of the two rows.
  const arrow = (await page.locator(".sass .arrows .cause").boundingBox())!;
  const waiter = (await page.locator(".row.selected").boundingBox())!;
  const [waited] = await texts(page, ".row.selected .percent");
  await press(page, "w", "LDG.E");
  const cause = (await page.locator(".row.selected").boundingBox())!;
  assert.equal(Math.floor((arrow.y - cause.y) / cause.height), 0);
  assert.equal(Math.floor((arrow.y + arrow.height - waiter.y) / waiter.height), 0);

  await page.getByRole("button", { name: "Caused here" }).click();
  await shows(page, ".sass header", "Caused here");
  const [caused] = await texts(page, ".row.selected .percent");
  assert.ok(Math.abs(parseFloat(caused!) - parseFloat(waited!)) <= 0.2, `${caused} ${waited}`);
  await shows(page, ".origins", /Holds up.*IMAD\.WIDE/);
});

pageTest("advice is ranked, and leads to its line and its evidence", url, async (page) => {
  const shares = (await texts(page, ".advice h3 b")).map(parseFloat);
  assert.equal(shares.length, 3);
  assert.deepEqual(
    shares,
    [...shares].sort((a, b) => b - a),
  );
  await shows(page, ".lines li", /atomicAdd.*Combine values/);
  await page.locator(".advice a", { hasText: "bank conflicts" }).click();
  await selects(page, "word = below[word];");
  await shows(page, ".counsel li", /bank conflicts.*bank_conflicts\.cu:19.*samples/);

  await openKernel(page, "atomics");
  await page.getByRole("button", { name: "Selection" }).click();
  await shows(page, ".detail .verdict", "Combine values");
  await press(page, "j", /^(?!.*atomicAdd)/);
  await page.locator(".top-advice").click();
  await selects(page, "atomicAdd");
});

pageTest("loops have arrows and totals", chase, async (page) => {
  await shows(page, ".source .row:has(.loop-total)", /for \(int step.*loop 99\.9%/);
  assert.ok((await page.locator(".sass .arrows .loop").count()) > 0);
});

pageTest(
  "cold stretches fold, open on a click, and hide at most 1%",
  chase,
  async (page) => {
    const count = (selector: string) => page.locator(`.sass ${selector}`).count();
    const folds = await table(page, ".sass .fold", ".percent");
    assert.ok(folds.length > 1);
    assert.ok(folds.reduce((sum, [share]) => sum + (parseFloat(share!) || 0), 0) <= 1);
    const [rows, [label]] = [await count(".row"), await texts(page, ".sass .fold")];
    await page.locator(".sass .fold").first().click();
    await shows(page, ".sass .row", "0x0000");
    assert.equal(await count(".row"), rows - 1 + Number(/(\d+) cold/.exec(label!)![1]));
    await page.keyboard.press("f");
    await page.waitForSelector(".fold", { state: "detached" });
    await shows(page, ".sass header", `${await count(".row")} instructions`);
  },
  { viewport: { width: 1280, height: 3600 } },
);

pageTest("the icicles lead to lines", url, async (page) => {
  await page.locator("#icicle a", { hasText: "atomics.cu:12" }).click();
  await selects(page, "atomicAdd");
  await openKernel(page, "unbalanced_barrier");
  await page.getByRole("button", { name: "Inlining" }).click();
  await page.locator(".panel .icicle a[title*='0.99F']").click();
  await selects(page, "value * 0.99F");
});

pageTest("rows with too few samples are dimmed, and say so", barrier, async (page) => {
  assert.equal(await page.locator(".row.selected.weak").count(), 0);
  await page.locator(".source .row.weak").first().click();
  await shows(page, ".interval", "too few to trust");
  assert.deepEqual(await texts(page, ".kernels .weak code"), ["link_at_random"]);
});
