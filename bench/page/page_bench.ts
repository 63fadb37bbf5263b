// node page_bench.js REPORT.html [KERNELS]: how long a report takes to show its first screen, and
// each of its kernels, or the first KERNELS of them. Times end when the frame has been painted.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../tests/page/chromium";

const LOADS = 5;

/** Runs in the page. The milliseconds since it began to load, once `selector` is on screen. */
async function painted(selector: string): Promise<number> {
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
}

function summarize(name: string, times_ms: number[]) {
  const sorted = [...times_ms].sort((a, b) => a - b);
  const at = (part: number) => `${sorted[Math.floor(part * (sorted.length - 1))]!.toFixed(0)} ms`;
  console.log(`${name}: median ${at(0.5)}, 99% ${at(0.99)}, worst ${at(1)}, of ${sorted.length}`);
}

const [path, most] = process.argv.slice(2);
if (!path) throw new Error("usage: node page_bench.js REPORT.html [KERNELS]");
const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });

const devtools = await page.context().newCDPSession(page);
await devtools.send("Performance.enable");

/** Of all the renderer's threads. Unlike the clock's time, it holds on a busy machine. */
async function cpuMs() {
  const { metrics } = await devtools.send("Performance.getMetrics");
  return 1000 * metrics.find(({ name }) => name === "ProcessTime")!.value;
}

async function measure<T>(
  name: string,
  cases: T[],
  run: (one: T) => Promise<number>,
  undo: () => Promise<unknown>,
) {
  const [clock, cpu] = [[] as number[], [] as number[]];
  for (const one of cases) {
    await undo();
    const before = await cpuMs();
    clock.push(await run(one));
    cpu.push((await cpuMs()) - before);
  }
  summarize(`${name}, by the clock`, clock);
  summarize(`${name}, in CPU time`, cpu);
}

// Scripts start once the whole file has been read, so the overview itself shows earlier than this.
const url = pathToFileURL(path).href;
const load = async () => {
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate(painted, ".tools");
};
await measure("first screen", Array.from({ length: LOADS }), load, () => page.goto("about:blank"));

// Each is opened from the overview, so that nothing of the last one is reused.
const go = (fragment: string) =>
  page.evaluate((hash) => {
    location.hash = hash;
    return performance.now();
  }, fragment);
const open = async (link: string) => {
  const start = await go(link);
  return (await page.evaluate(painted, ".row.selected")) - start;
};
const leave = async () => {
  await go("#");
  await page.evaluate(painted, "#overview:not([hidden])");
};
const links = await page
  .locator(".kernels a")
  .evaluateAll((all) => all.map((link) => link.getAttribute("href")!));
await measure("a kernel", links.slice(0, most ? Number(most) : undefined), open, leave);
await browser.close();
