// Finds the cold stretches of a listing, and lays it out with one row in the place of each.
import { lineOf, weight } from "./kernel";
import type { Kernel, Line, Row, Sheet } from "./kernel";

/** Together, the cold instructions have at most this share of their kernel. */
const COLD_SHARE = 0.01;
const CONTEXT_LINES = 8;
const CONTEXT_INSTRUCTIONS = 3;
/** Shorter stretches are quicker to scroll past than to open. */
const SHORTEST_FOLD = 8;
/** A listing that fits about two screens is left whole. */
const SHORTEST_LISTING = 50;

export interface Fold {
  kind: "fold";
  first: number;
  end: number;
  weighted: number;
}

/** Each warm row keeps `context` rows on either side in view. */
function findFolds<T extends Row>(rows: T[], warm: (row: T) => boolean, context: number) {
  const folds: Fold[] = [];
  if (rows.length < SHORTEST_LISTING) return folds;
  let first = 0;
  const close = (end: number) => {
    if (end - first < SHORTEST_FOLD) return;
    const weighted = rows.slice(first, end).reduce((sum, row) => sum + weight(row), 0);
    folds.push({ kind: "fold", first, end, weighted });
  };
  for (const row of rows) {
    if (!warm(row)) continue;
    close(row.position - context);
    first = row.position + context + 1;
  }
  close(rows.length);
  return folds;
}

/** The fewest weighted samples that make an instruction warm. */
function leastWarm({ ranked: { instruction: ranked }, weighted }: Kernel): number {
  let cold = 0;
  return weight(
    ranked.findLast((row) => (cold += weight(row)) > COLD_SHARE * weighted) ?? ranked[0]!,
  );
}

/** Rows that warm ones wait for stay in view, so that arrows can reach them. */
function mainCauses({ block: { blames }, instructions }: Kernel, least: number): Set<Row> {
  const causes = blames.cause.filter((_, i) => blames.weighted[i]! >= least);
  return new Set(causes.flatMap((at) => [instructions[at]!, lineOf(instructions[at]!)]));
}

export function lineFolds(kernel: Kernel, sheet: Sheet): Fold[] {
  const causes = mainCauses(kernel, leastWarm(kernel));
  const warm = (row: Line) => row.inclusive !== undefined || causes.has(row);
  return findFolds(sheet.rows, warm, CONTEXT_LINES);
}

export function instructionFolds(kernel: Kernel): Fold[] {
  const least = leastWarm(kernel);
  const causes = mainCauses(kernel, least);
  const warm = (row: Row) => (row.loop?.weighted ?? weight(row)) >= least || causes.has(row);
  return findFolds(kernel.instructions, warm, CONTEXT_INSTRUCTIONS);
}

export interface Layout<T> {
  items: (T | Fold)[];
  /** For each row's position, that of the item which shows or holds it. */
  slots: Int32Array;
}

export function layOut<T extends Row>(rows: T[], folds: Fold[]): Layout<T> {
  const items: (T | Fold)[] = [];
  const slots = new Int32Array(rows.length);
  for (let position = 0, next = 0; position < rows.length;) {
    const item = folds[next]?.first === position ? folds[next++]! : rows[position]!;
    const end = item.kind === "fold" ? item.end : position + 1;
    while (position < end) slots[position++] = items.length;
    items.push(item);
  }
  return { items, slots };
}
