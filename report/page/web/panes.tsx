// The source pane and the SASS pane: what their headings and rows show.
import { useMemo } from "preact/hooks";
import type { Arrow } from "./arrows";
import { causeArrows } from "./blame";
import { CostCells, InstructionLead, LoopTotal, Origin, foldCells } from "./cells";
import type { Cells } from "./cells";
import { NONE, unpack } from "./data";
import { instructionFolds, lineFolds } from "./folds";
import type { Fold } from "./folds";
import { formatCount, formatShare } from "./format";
import { Code, SASS, grammarFor } from "./highlight";
import { fileName, hasCode, hottest } from "./kernel";
import type { Instruction, Kernel, Line, Row, Sheet } from "./kernel";
import { Listing } from "./listing";
import type { Linking } from "./listing";

const HOTTEST_INSTRUCTIONS = 40;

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

/** Fills the source pane of a kernel that has no source. */
function HottestInstructions({ kernel, linking }: Pick<PaneProps<Line>, "kernel" | "linking">) {
  const entry = (row: Instruction) => (
    <li
      class={`row ${row === linking.selected ? "chosen" : ""}`}
      onClick={() => linking.select(row)}
    >
      <span class="lead">
        <InstructionLead row={row} kernel={kernel} />
      </span>
      <Code text={row.text} grammar={SASS} />
    </li>
  );
  return (
    <div class="hottest">
      <h2>Hottest instructions</h2>
      <ol>{kernel.ranked.instruction.slice(0, HOTTEST_INSTRUCTIONS).map(entry)}</ol>
    </div>
  );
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
      {sheet.file === NONE && kernel.sheets.length === 1 && (
        <HottestInstructions {...{ kernel, linking }} />
      )}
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
      <InstructionLead row={row} kernel={kernel} />,
      <>
        <Code text={row.text} grammar={SASS} />
        {row.routine && <span class="routine">{row.routine}</span>}
        <Origin row={row} kernel={kernel} />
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
