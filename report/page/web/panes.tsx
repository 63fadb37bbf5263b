// The source pane and the SASS pane: what their headings and rows show.
import { NO_FILE } from "./data";
import { formatOffset, formatShare, percent } from "./format";
import { Code, SASS, grammarFor } from "./highlight";
import { hasCode, hottest, weight } from "./kernel";
import type { Cost, Instruction, Kernel, Line, Sheet } from "./kernel";
import { Listing } from "./listing";
import type { Linking } from "./listing";

interface CostProps {
  cost?: Cost;
  kernel: Kernel;
  /** The cost that fills a bar. */
  longest: number;
}

/** A share of the kernel, and a bar whose length is cost and whose segments are stall families. */
function CostCells({ cost, kernel, longest }: CostProps) {
  const families: number[] = [];
  for (const { stall, weighted } of cost?.reasons ?? []) {
    families[stall.family] = (families[stall.family] ?? 0) + weighted;
  }
  return (
    <>
      <span class="percent">{cost && formatShare(cost.weighted, kernel.weighted)}</span>
      <span class="gauge">
        {cost && (
          <span class="bar" style={{ width: percent(cost.weighted, longest) }}>
            {families.map((part, family) => (
              <i class={`family-${family}`} style={{ width: percent(part, cost.weighted) }} />
            ))}
          </span>
        )}
      </span>
    </>
  );
}

const Gap = ({ text }: { text: string }) => (text ? <p class="gap">{text}</p> : null);

interface PaneProps<T> {
  kernel: Kernel;
  focus: T;
  linking: Linking;
}

export function SourcePane({ kernel, sheet, focus, linking }: PaneProps<Line> & { sheet: Sheet }) {
  const longest = weight(kernel.ranked.line[0]!);
  const grammar = sheet.file === NO_FILE ? {} : grammarFor(sheet.path);
  const callsInlined = (row: Line) => (row.inclusive?.raw ?? 0) > (row.cost?.raw ?? 0);
  const anyInlined = sheet.rows.some(callsInlined);
  const cells = (row: Line) => (
    <>
      <CostCells cost={row.cost} kernel={kernel} longest={longest} />
      {anyInlined && (
        <span class="percent inclusive">
          {callsInlined(row) && formatShare(row.inclusive!.weighted, kernel.weighted)}
        </span>
      )}
      <span class="number">{row.file !== NO_FILE && row.line}</span>
      <Code text={row.text} grammar={grammar} />
    </>
  );
  return (
    <section class="pane" aria-label="Source">
      <header>
        <span class="costs">Share of kernel</span>
        {anyInlined && (
          <span class="percent" title="With the code inlined at this line">
            +inlined
          </span>
        )}
        <nav>
          {kernel.sheets.map((tab) => (
            <button
              title={tab.path}
              aria-current={tab === sheet}
              onClick={() => linking.select(hottest(tab.rows.filter(hasCode)))}
            >
              {tab.path.split("/").at(-1)}
            </button>
          ))}
        </nav>
      </header>
      <Gap text={sheet.gap} />
      <Listing rows={sheet.rows} focus={focus} linking={linking} cells={cells} />
    </section>
  );
}

export function SassPane({ kernel, focus, linking }: PaneProps<Instruction>) {
  const longest = weight(kernel.ranked.instruction[0]!);
  const cells = (row: Instruction) => (
    <>
      <CostCells cost={row.cost} kernel={kernel} longest={longest} />
      <span class="number offset">{formatOffset(row.offset)}</span>
      <Code text={row.text} grammar={SASS} />
      {row.routine && <span class="routine">{row.routine}</span>}
    </>
  );
  return (
    <section class="pane" aria-label="SASS">
      <header>
        <span class="costs">Share of kernel</span>
        <h2>SASS</h2>
      </header>
      <Gap text={kernel.sassGap} />
      <Listing rows={kernel.instructions} focus={focus} linking={linking} cells={cells} />
    </section>
  );
}
