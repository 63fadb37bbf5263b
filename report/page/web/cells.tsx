// The pieces that the rows of both panes are made of.
import type { ComponentChild } from "preact";
import type { Fold } from "./folds";
import { formatCount, formatOffset, formatShare, percent } from "./format";
import { weight } from "./kernel";
import type { Instruction, Kernel, Row } from "./kernel";

/** What stands before a row's arrows, and what after. */
export type Cells = [ComponentChild, ComponentChild];

/** A share of the kernel, and a bar whose length is cost and whose segments are stall families. */
export function CostCells({ row: { cost, kind }, kernel }: { row: Row; kernel: Kernel }) {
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

export const InstructionLead = ({ row, kernel }: { row: Instruction; kernel: Kernel }) => (
  <>
    <CostCells row={row} kernel={kernel} />
    <span class="number">{formatOffset(row.offset)}</span>
  </>
);

/** The innermost line, wherever it differs from that of the instruction before. */
export function Origin({ row, kernel }: { row: Instruction; kernel: Kernel }) {
  const label = (at?: Instruction) => at && kernel.block.frames.label[at.frame];
  const changed = label(row) !== label(kernel.instructions[row.position - 1]);
  return changed ? <span class="origin">{label(row)}</span> : null;
}

export function LoopTotal({ row: { loop }, kernel }: { row: Row; kernel: Kernel }) {
  if (!loop) return null;
  const title = `What waits in this loop of ${formatCount(loop.instructions)} instructions`;
  return (
    <span class="loop-total" title={title}>
      loop <b>{formatShare(loop.weighted, kernel.weighted)}</b>
    </span>
  );
}

export function foldCells({ first, end, weighted }: Fold, kernel: Kernel, noun: string): Cells {
  return [
    <span class="percent">{weighted > 0 && formatShare(weighted, kernel.weighted)}</span>,
    `${formatCount(end - first)} cold ${noun}`,
  ];
}
