// What a row waits for, and what it holds up.
import type { Arrow } from "./arrows";
import { lineOf, weight } from "./kernel";
import type { Instruction, Kernel, Row } from "./kernel";

/** Of the row's cost or its largest tie. Smaller ties would only distract. */
const LEAST_PART = 0.02;
const MOST_TIES = 3;

export interface Tie {
  /** An instruction for an instruction, and a line for a line. */
  other: Row;
  /** What the cause does: "a global load". */
  work: string;
  weighted: number;
}

export interface Ties {
  waitsFor: Tie[];
  holdsUp: Tie[];
}

/** The main ties in which the row is the `own` end, costliest first. */
function gather({ block: { blames }, instructions }: Kernel, row: Row, own: "waiter" | "cause") {
  const others = own === "waiter" ? blames.cause : blames.waiter;
  const asRow = (at: Instruction) => (row.kind === "line" ? lineOf(at) : at);
  const byOther = new Map<Row, Map<string, Tie>>();
  blames[own].forEach((position, i) => {
    if (asRow(instructions[position]!) !== row || others[i] === position) return;
    const [other, work] = [asRow(instructions[others[i]!]!), blames.work[i]!];
    const byWork = byOther.get(other) ?? new Map<string, Tie>();
    const weighted = (byWork.get(work)?.weighted ?? 0) + blames.weighted[i]!;
    byOther.set(other, byWork.set(work, { other, work, weighted }));
  });
  const ties = [...byOther.values()].flatMap((byWork) => [...byWork.values()]);
  ties.sort((a, b) => b.weighted - a.weighted);
  const least = LEAST_PART * Math.max(weight(row), ties[0]?.weighted ?? 0);
  return ties.slice(0, MOST_TIES).filter((tie) => tie.weighted >= least);
}

/** Only the direction that the kernel is charged in, unless the row has nothing in that one. */
export function tiesOf(kernel: Kernel, row: Row): Ties {
  const [waitsFor, holdsUp] = [gather(kernel, row, "waiter"), gather(kernel, row, "cause")];
  const asCause = kernel.caused ? holdsUp.length > 0 : waitsFor.length === 0;
  return asCause ? { waitsFor: [], holdsUp } : { waitsFor, holdsUp: [] };
}

/** Each points from what waits to its cause. */
export function causeArrows(kernel: Kernel, row: Row | undefined): Arrow[] {
  if (!row) return [];
  const { waitsFor, holdsUp } = tiesOf(kernel, row);
  return [
    ...waitsFor.map(({ other }): Arrow => ({ kind: "cause", from: row, to: other })),
    ...holdsUp.map(({ other }): Arrow => ({ kind: "cause", from: other, to: row })),
  ];
}
