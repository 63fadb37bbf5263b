// The source pane and the SASS pane: what their headings and rows show.
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import type { Arrow } from "./arrows";
import { causeArrows } from "./blame";
import { NONE, unpack } from "./data";
import { instructionFolds, lineFolds } from "./folds";
import type { Fold } from "./folds";
import { formatCount, formatOffset, formatShare, percent } from "./format";
import { Code, SASS, grammarFor } from "./highlight";
import { fileName, hasCode, hottest, weight } from "./kernel";
import type { Instruction, Kernel, Line, Row, Sheet } from "./kernel";
import { Listing } from "./listing";
import type { Linking } from "./listing";

type Cells = [ComponentChild, ComponentChild];

/** A share of the kernel, and a bar whose length is cost and whose segments are stall families. */
function CostCells({ row: { cost, kind }, kernel }: { row: Row; kernel: Kernel }) {
  const families: number[] = [];
  for (const { stall, weighted } of cost?.reasons ?? []) {
    families[stall.family] = (families[stall.family] ?? 0) + weighted;
  }
  const longest = weight(kernel.ranked[kind][0]!);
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

function LoopTotal({ row: { loop }, kernel }: { row: Row; kernel: Kernel }) {
  if (!loop) return null;
  const title = `What waits in this loop of ${formatCount(loop.instructions)} instructions`;
  return (
    <span class="loop-total" title={title}>
      loop <b>{formatShare(loop.weighted, kernel.weighted)}</b>
    </span>
  );
}

function foldCells({ first, end, weighted }: Fold, kernel: Kernel, noun: string): Cells {
  return [
    <span class="percent">{weighted > 0 && formatShare(weighted, kernel.weighted)}</span>,
    `${formatCount(end - first)} cold ${noun}`,
  ];
}

const Gap = ({ text }: { text: string }) => (text ? <p class="gap">{text}</p> : null);

const CostHeading = ({ kernel }: { kernel: Kernel }) => (
  <span title="As a share of the kernel">{kernel.caused ? "Caused here" : "Waits here"}</span>
);

interface PaneProps<T> {
  kernel: Kernel;
  focus?: T;
  folding: boolean;
  linking: Linking;
}

const callsInlined = (row: Line) => (row.inclusive?.raw ?? 0) > (row.cost?.raw ?? 0);

export function SourcePane(props: PaneProps<Line> & { sheet: Sheet }) {
  const { kernel, sheet, focus, folding, linking } = props;
  const folds = useMemo(() => (folding ? lineFolds(kernel, sheet) : []), [sheet, folding]);
  const arrows = useMemo(() => {
    const listed = (row: Row) => sheet.rows[row.position] === row;
    return causeArrows(kernel, focus).filter(({ from, to }) => listed(from) && listed(to));
  }, [focus]);
  const anyInlined = useMemo(() => sheet.rows.some(callsInlined), [sheet]);
  const grammar = sheet.file === NONE ? {} : grammarFor(sheet.path);
  const cells = (row: Line | Fold): Cells => {
    if (row.kind === "fold") return foldCells(row, kernel, "lines");
    return [
      <>
        <CostCells row={row} kernel={kernel} />
        {anyInlined && (
          <span class="percent inclusive">
            {callsInlined(row) && formatShare(row.inclusive!.weighted, kernel.weighted)}
          </span>
        )}
        <span class="number">{row.file !== NONE && row.line}</span>
      </>,
      <>
        <Code text={row.text} grammar={grammar} />
        <LoopTotal row={row} kernel={kernel} />
      </>,
    ];
  };
  const lanes = kernel.block.causes ? 1 : 0;
  return (
    <section class={`pane source ${anyInlined ? "inlining" : ""}`} aria-label="Source">
      <header>
        <span class="lead">
          <CostHeading kernel={kernel} />
          {anyInlined && <span title="With the code inlined at this line">+inlined</span>}
        </span>
        <nav>
          {kernel.sheets.map((tab) => (
            <button
              title={tab.path}
              aria-current={tab === sheet}
              onClick={() => linking.select(hottest(tab.rows.filter(hasCode)))}
            >
              {fileName(tab.path)}
            </button>
          ))}
        </nav>
      </header>
      <Gap text={sheet.gap} />
      <Listing rows={sheet.rows} {...{ folds, arrows, lanes, focus, linking, cells }} />
    </section>
  );
}

function branchArrows({ block, instructions }: Kernel): Arrow[] {
  const headers = new Set(block.loops.header);
  return unpack(block.branches).map(({ from, to }) => ({
    kind: to <= from && headers.has(to) ? "loop" : "branch",
    from: instructions[from]!,
    to: instructions[to]!,
  }));
}

export function SassPane({ kernel, focus, folding, linking }: PaneProps<Instruction>) {
  const folds = useMemo(() => (folding ? instructionFolds(kernel) : []), [kernel, folding]);
  const branches = useMemo(() => branchArrows(kernel), [kernel]);
  const arrows = useMemo(() => [...causeArrows(kernel, focus), ...branches], [focus, branches]);
  const cells = (row: Instruction | Fold): Cells => {
    if (row.kind === "fold") return foldCells(row, kernel, "instructions");
    return [
      <>
        <CostCells row={row} kernel={kernel} />
        <span class="number">{formatOffset(row.offset)}</span>
      </>,
      <>
        <Code text={row.text} grammar={SASS} />
        {row.routine && <span class="routine">{row.routine}</span>}
        <LoopTotal row={row} kernel={kernel} />
      </>,
    ];
  };
  return (
    <section class="pane sass" aria-label="SASS">
      <header>
        <span class="lead">
          <CostHeading kernel={kernel} />
        </span>
        <h2>SASS</h2>
        <span>{formatCount(kernel.instructions.length)} instructions</span>
      </header>
      <Gap text={kernel.block.sassGap} />
      <Listing rows={kernel.instructions} lanes={5} {...{ folds, arrows, focus, linking, cells }} />
    </section>
  );
}
