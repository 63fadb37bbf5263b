// The page's numbers are those of the profile's SQL views.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { openKernel, pageTest, reportOf, shows, table, texts } from "./harness";

interface Ranked {
  kernel: string;
  samples: number;
}

/** Tall enough for every row of the fixtures to be drawn. */
const TALL = { viewport: { width: 1000, height: 6800 } };

/** `shown` must be `share` to one decimal; nothing, little and nearly all have their own forms. */
function assertShare(shown: string | undefined, share: number | undefined, what: string) {
  const message = `${what} shows "${shown}" for ${share}`;
  if (!share) assert.equal(shown, "", message);
  else if (share < 0.0005) assert.equal(shown, "<0.1%", message);
  else if (share > 0.999 && share < 0.999999) assert.equal(shown, "99.9%", message);
  else assert.ok(Math.abs(parseFloat(shown!) - 100 * share) <= 0.050001, message);
}

function assertCount(shown: string | undefined, count: number, what: string) {
  const error = Math.abs(Number(shown?.replaceAll(",", "")) - count);
  assert.ok(error <= 0.500001, `${what} shows "${shown}" for ${count}`);
}

/** From a share of the kernel, by the row's line number or offset. */
async function assertPane(page: Page, pane: string, shares: Map<number, number>) {
  const rows = await table(page, `.${pane} .row`, ".number", ".percent");
  for (const [at, shown] of rows) assertShare(shown, shares.get(Number(at)), `${pane} ${at}`);
  assert.equal(rows.filter(([, shown]) => shown).length, shares.size);
}

for (const fixture of ["v1-continuous", "v1-windows"]) {
  const { url, query } = reportOf(fixture);
  const kernels = query<Ranked & { share: number }>("SELECT * FROM kernels");
  const total = kernels.reduce((sum, { samples }) => sum + samples, 0);

  pageTest(
    `${fixture}: the top tables, with scripts off`,
    url,
    async (page) => {
      const shown = await table(page, ".kernels .ranked li", "code", "b", "small");
      assert.deepEqual(
        shown.map(([name]) => name),
        kernels.map(({ kernel }) => kernel),
      );
      shown.forEach(([name, share, interval], i) => {
        assertShare(share, kernels[i]!.share, name!);
        const [low, high] = interval!.split("–").map(Number);
        assert.ok(
          low! - 0.05 <= 100 * kernels[i]!.share && 100 * kernels[i]!.share <= high! + 0.05,
        );
      });
      const lines = query<Ranked & { file: string; line: number }>("SELECT * FROM lines LIMIT 5");
      const hottest = await table(page, ".lines .ranked li", "code", "b", "pre");
      assert.equal(hottest.length, 5);
      hottest.forEach(([label, share, text], i) => {
        assert.ok(`${lines[i]!.file}:${lines[i]!.line}`.endsWith(`/${label}`));
        assertShare(share, lines[i]!.samples / total, label!);
        assert.match(text!, /\/\/ hot: /);
      });
      assert.ok(await page.locator(".timeline").isVisible());
      assert.ok(await page.getByText("Where the time goes").isHidden());
    },
    { javaScriptEnabled: false },
  );

  pageTest(
    `${fixture}: every line and instruction`,
    `${url}#fold=off`,
    async (page) => {
      for (const { kernel, samples } of kernels) {
        await openKernel(page, kernel);
        const shares = (view: string, column: string) => {
          const rows = query<Ranked & { at: number }>(
            `SELECT ${column} AS at, samples FROM ${view} WHERE kernel = '${kernel}'`,
          );
          return new Map(rows.map((row) => [row.at, row.samples / samples]));
        };
        await assertPane(page, "source", shares("lines", "line"));
        await assertPane(page, "sass", shares("instructions", "offset"));
      }
    },
    TALL,
  );

  pageTest(`${fixture}: each instruction's counts, two clicks away`, url, async (page) => {
    await page.locator(".kernels a", { hasText: "unbalanced_barrier" }).click();
    await page.locator(".sass .row", { hasText: "B2R.RESULT" }).click();
    const mine = "kernel = 'unbalanced_barrier'";
    const ranked = query<{ offset: number; raw_samples: number }>(
      `SELECT * FROM instructions WHERE ${mine} ORDER BY round(samples, 6) DESC, offset LIMIT 12`,
    );
    for (const { offset, raw_samples } of ranked) {
      await shows(page, ".detail h2", offset.toString(16).padStart(4, "0"));
      const reasons = query<{ stall: string; samples: number; not_issued: number }>(
        `SELECT * FROM samples WHERE ${mine} AND offset = ${offset}`,
      );
      const rows = await table(
        page,
        ".reasons tr:has(td)",
        "code",
        ":nth-child(4)",
        ":nth-child(5)",
      );
      assert.equal(rows.length, reasons.length);
      for (const { stall, samples, not_issued } of reasons) {
        const [, all, idle] = rows.find(([name]) => name === stall)!;
        assertCount(all, samples, `${stall} at ${offset}`);
        assertCount(idle, not_issued, `${stall} not issued at ${offset}`);
      }
      const [interval] = await texts(page, ".interval");
      assertCount(/from (\S+) raw/.exec(interval!)?.[1], raw_samples, `raw at ${offset}`);
      await page.keyboard.press("n");
    }
  });

  pageTest(`${fixture}: a kernel's figures, and the icicle`, url, async (page) => {
    const [{ kernel, share }] = kernels as [(typeof kernels)[0]];
    const title = await page.locator("#icicle a").first().getAttribute("title");
    assert.equal(title!.split("\n")[0], kernel);
    assertShare(title!.split("\n")[1], share, "the icicle");

    await openKernel(page, kernel);
    const [own] = query<{ seconds: number; issuing: number }>(
      `SELECT sum(samples * (1 << period) / (clock_khz * 1e3)) AS seconds,
         1.0 - sum(not_issued) / sum(samples) AS issuing
       FROM samples JOIN contexts USING (context_id) WHERE kernel = '${kernel}'`,
    );
    const facts = new Map(
      (await table(page, ".kernel .facts div", "dt", "dd")) as [string, string][],
    );
    assertShare(facts.get("Of the run"), share, kernel);
    assert.equal(facts.get("SM time"), `${own!.seconds.toFixed(2)} s`);
    assertShare(facts.get("Issuing"), own!.issuing, "issuing");
    assert.match(facts.get("Registers")!, /^[1-9]\d*$/);
  });
}

const continuous = reportOf("v1-continuous");

pageTest(
  "what each line and instruction caused",
  `${continuous.url}#fold=off&charge=causes`,
  async (page) => {
    for (const kernel of ["bank_conflicts", "unbalanced_barrier"]) {
      await openKernel(page, kernel);
      const shares = (by: string, column: "line" | "offset") => {
        type Row = Record<"line" | "offset" | "share", number>;
        const rows = continuous.rows<Row>("--caused", "--by", by, "--kernels", kernel);
        return new Map(rows.map((row) => [row[column], row.share]));
      };
      await assertPane(page, "source", shares("line", "line"));
      await assertPane(page, "sass", shares("instruction", "offset"));
    }
  },
  TALL,
);

pageTest("the timeline", continuous.url, async (page) => {
  const stretches = continuous.query<{ share: number; begin_ns: number }>(
    `SELECT * FROM (SELECT *, 1.0 * raw_samples / sum(raw_samples) OVER (PARTITION BY begin_ns) AS share
                    FROM slices)
     WHERE kernel = 'fma_chain' ORDER BY begin_ns`,
  );
  const marks = page.locator(".timeline a:text-is('fma_chain') + p i");
  assert.equal(await marks.count(), stretches.length);
  for (const [i, { share, begin_ns }] of stretches.entries()) {
    const [shown, , from] = (await marks.nth(i).getAttribute("title"))!.split(" ");
    assertShare(shown, share, `stretch ${i}`);
    assert.equal(from, (begin_ns / 1e9).toFixed(2));
  }
});

const barriers = reportOf("v1-continuous", "", "--stall", "barrier");

pageTest("a selection is named, and leaves only its own rows", barriers.url, async (page) => {
  await shows(page, ".notices", "limited to stalls barrier");
  assert.deepEqual(await texts(page, ".kernels .ranked code"), ["unbalanced_barrier"]);
  assert.deepEqual(await texts(page, ".timeline a"), ["unbalanced_barrier"]);
  await openKernel(page, "unbalanced_barrier");
  assert.deepEqual(await texts(page, ".reasons code"), ["barrier"]);
});
