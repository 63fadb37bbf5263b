// Reports of a recorded profile that was edited to be hostile, huge or incomplete.
import assert from "node:assert/strict";
import { pageTest, reportOf, shows, texts } from "./harness";

const HOSTILE = `</script><!--<img src=x onerror=alert(1)>'"><a href=//x>&amp;{}\\`;
const quoted = `'${HOSTILE.replaceAll("'", "''")}'`;

const hostile = reportOf(
  "v1-continuous",
  `UPDATE _run SET command = ${quoted};
   UPDATE _context SET gpu_name = ${quoted};
   UPDATE _function SET short_name = ${quoted} || id, full_name = ${quoted};
   UPDATE _instruction SET sass = sass || ' ' || ${quoted}, routine = ${quoted};
   UPDATE _frame SET function = ${quoted};
   UPDATE _stall SET name = ${quoted} WHERE name = 'wait';
   UPDATE _file SET path = path || ${quoted},
     text = CAST(replace(CAST(text AS TEXT), char(10), ${quoted} || char(10)) AS BLOB);
   INSERT INTO _incident VALUES (1, 0, 0, 0, 0, 0, ${quoted});`,
);

const traced = reportOf("v2-simulated-ranks", `UPDATE _label SET name = ${quoted} || id;`);

pageTest("a trace shows its streams, durations and labels", traced.url, async (page) => {
  const [streams] = traced.query<{ count: number }>(
    `SELECT count(*) AS count
     FROM (SELECT DISTINCT process_id, stream, activity = 'kernel' FROM operations)`,
  );
  assert.equal(await page.locator(".streams p:has(i)").count(), streams!.count);
  await shows(page, ".streams span", "rank 2, GPU 0, stream 7");
  await shows(page, ".traced .name", "[copy to device]");
  await shows(page, ".traced .name", HOSTILE);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("hostile text stays text in every view", hostile.url, async (page) => {
  const staysText = async (...selectors: string[]) => {
    for (const selector of selectors) await shows(page, selector, HOSTILE);
    assert.equal(await page.locator("img, a[href='//x']").count(), 0);
  };
  await staysText(".masthead", ".loss", ".facts", ".lines pre", ".kernels code");
  await staysText("#icicle code", ".timeline a");
  assert.equal(await page.locator(".kernels code").first().getAttribute("title"), `${HOSTILE}0`);
  await page.keyboard.press("g");
  await staysText("dialog code");
  await page.keyboard.press("Enter");
  await staysText("h1", ".loss", ".source .selected code", ".sass code", ".routine", ".chain pre");
  await staysText(".reasons code");
  await page.keyboard.press("p");
  await page.keyboard.press("p");
  await staysText(".panel .icicle code");
  await page.getByLabel("Find").fill(HOSTILE);
  await staysText(".row.found");
});

pageTest("the policy refuses requests and other scripts", hostile.url, async (page) => {
  page.removeAllListeners("console");
  const outcome = await page.evaluate(async () => {
    const script = document.createElement("script");
    script.textContent = "document.title = 'ran'";
    document.body.append(script);
    const fetched = await fetch("data:,text").then(Boolean, () => false);
    return { fetched, ran: document.title === "ran" };
  });
  assert.deepEqual(outcome, { fetched: false, ran: false });
});

// pointer_chase gets 50,000 instructions and no lines, with one hot instruction far down.
const huge = reportOf(
  "v1-continuous",
  `UPDATE _function SET line_problem = 'compiled without line information; add -lineinfo' WHERE id = 0;
   UPDATE _instruction SET frame = NULL, user_frame = NULL WHERE function = 0;
   WITH RECURSIVE counter(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < 49999)
   INSERT OR IGNORE INTO _instruction SELECT 0, 16 * n, 'NOP', '', NULL, NULL FROM counter;
   INSERT INTO _sample VALUES (0, 0, 16 * 40000, 0, 3000, 0, 3000, 0);
   UPDATE _context SET received = received + 3000;`,
);

pageTest("a huge kernel with no lines", `${huge.url}#kernel=0&fold=off`, async (page) => {
  await shows(page, ".source .gap", "add -lineinfo");
  await shows(page, ".sass .row.selected", "IMAD.WIDE");
  await shows(page, ".sass header", "50,000 instructions");
  assert.ok((await page.locator(".sass .row").count()) < 100);
  assert.ok(await page.getByRole("button", { name: "Caused here" }).isDisabled());
  await page.locator(".sass .strip i[style*='top: 7']").click();
  await shows(page, ".sass .row.selected", "0x9c400NOP");
  await page.locator(".hottest li").first().click();
  await shows(page, ".sass .row.selected", "IMAD.WIDE");
  await page.keyboard.press("o");
  await shows(page, ".lines li", /no line info.*0x0260 +IMAD\.WIDE/);
});

// The source of pointer_chase is missing, and its hot line is inlined at line 40.
const inlined = reportOf(
  "v1-continuous",
  `UPDATE _file SET state = 1, text = x'' WHERE path LIKE '%pointer_chase.cu';
   CREATE TEMP TABLE hot AS SELECT id, file, (SELECT count(*) FROM _frame) AS next FROM _frame
     WHERE line = 22 AND file = (SELECT id FROM _file WHERE path LIKE '%pointer_chase.cu');
   INSERT INTO _frame SELECT next, file, 40, '', NULL FROM hot;
   INSERT INTO _frame SELECT next + 1, file, 22, 'follow', next FROM hot;
   UPDATE _instruction SET frame = next + 1, user_frame = next + 1 FROM hot WHERE frame = hot.id;`,
);

pageTest(
  "missing source keeps lines, costs and inlining",
  `${inlined.url}#kernel=0`,
  async (page) => {
    await shows(page, ".source .gap", "Source not found");
    await shows(page, ".source .row.selected", /^99\.8%22$/);
    await shows(page, ".source .row:has(.inclusive)", /^99\.8%40$/);
    assert.deepEqual(await texts(page, ".chain .title"), [
      "pointer_chase.cu:22follow",
      "pointer_chase.cu:40",
    ]);
    await page.getByRole("button", { name: "Inlining" }).click();
    await page.locator(".panel .icicle a", { hasText: "pointer_chase.cu:40" }).click();
    await shows(page, ".source .row.selected", /40$/);
  },
);

const empty = reportOf(
  "v1-continuous",
  `DELETE FROM _sample; DELETE FROM _slice;
   UPDATE _context SET received = 0, internal = 0, observed = 0;`,
);

pageTest("a profile with no samples says why", empty.url, async (page) => {
  await shows(page, ".notices", /sample/);
  for (const key of "]g") await page.keyboard.press(key);
  await shows(page, "dialog", "0 of 0");
});
