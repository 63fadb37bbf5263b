// A kernel as two linked listings: lines of source, and instructions.
import { NO_FILE, readBlock, unpack } from "./data";
import type { Counts, Frame, KernelBlock, KernelEntry, PackedCosts } from "./data";
import type { Profile, SourceBlock, Stall } from "./data";

export interface Cost extends Counts {
  /** Costliest first. */
  reasons: (Counts & { stall: Stall })[];
}

export interface Line {
  kind: "line";
  file: number;
  line: number;
  label: string;
  text: string;
  cost?: Cost;
  /** Together with the code inlined at this line. */
  inclusive?: Cost;
  /** The instructions made from it or inlined at it; none for a line with no code. */
  links: Instruction[];
}

export interface Instruction {
  kind: "instruction";
  offset: number;
  text: string;
  routine: string;
  /** Innermost first. */
  chain: Frame[];
  cost?: Cost;
  /** The line that it is charged to, then that line's call sites. */
  links: Line[];
}

export type Row = Line | Instruction;

export interface Sheet {
  file: number;
  path: string;
  gap: string;
  rows: Line[];
}

export interface Kernel extends KernelEntry {
  fullName: string;
  sassGap: string;
  /** One for each source file, hottest first. */
  sheets: Sheet[];
  instructions: Instruction[];
  /** The rows that have samples, costliest first. */
  ranked: { line: Line[]; instruction: Instruction[] };
}

/** By row number, costliest first. */
function unpackCosts(packed: PackedCosts, stalls: Stall[]): Map<number, Cost> {
  const costs = new Map<number, Cost>();
  for (const entry of unpack(packed)) {
    const cost = costs.get(entry.row) ?? { weighted: 0, notIssued: 0, raw: 0, reasons: [] };
    cost.weighted += entry.weighted;
    cost.notIssued += entry.notIssued;
    cost.raw += entry.raw;
    cost.reasons.push({ ...entry, stall: stalls[entry.stall]! });
    costs.set(entry.row, cost);
  }
  return costs;
}

/** Every line of the file if its text is known, and otherwise those that have code. */
async function loadSheet(file: number, coded: Line[], lineGap: string): Promise<Sheet> {
  if (file === NO_FILE) {
    const rows = coded.map((row, i) => Object.assign(row, { line: i + 1, text: row.label }));
    return { file, path: "no line", gap: lineGap, rows };
  }
  const { path, gap, lines } = await readBlock<SourceBlock>(`source-${file}`);
  const rows = new Map(coded.map((row) => [row.line, row]));
  lines.forEach((text, i) => {
    const row = rows.get(i + 1);
    if (row) row.text = text;
    else rows.set(i + 1, { kind: "line", file, line: i + 1, label: "", text, links: [] });
  });
  return { file, path, gap, rows: [...rows.values()].sort((a, b) => a.line - b.line) };
}

export async function loadKernel(profile: Profile, entry: KernelEntry): Promise<Kernel> {
  const block = await readBlock<KernelBlock>(`kernel-${entry.id}`);
  const self = unpackCosts(block.selfCosts, profile.stalls);
  const inclusive = unpackCosts(block.inclusiveCosts, profile.stalls);
  const costs = unpackCosts(block.instructionCosts, profile.stalls);

  const lines = unpack(block.places).map((place, i): Line => {
    const own = { cost: self.get(i), inclusive: inclusive.get(i) };
    return { kind: "line", ...place, ...own, text: "", links: [] };
  });
  const frames = unpack(block.frames);
  const stacks = unpack(block.stacks).map((stack) => ({
    routine: stack.routine,
    chain: stack.frames.map((frame) => frames[frame]!),
    links: stack.places.map((place) => lines[place]!),
  }));
  const instructions = unpack(block.instructions).map(({ offset, sass, stack }, i): Instruction => {
    return { kind: "instruction", offset, text: sass, cost: costs.get(i), ...stacks[stack]! };
  });
  for (const instruction of instructions) {
    for (const line of instruction.links) line.links.push(instruction);
  }

  const ranked = {
    line: [...self.keys()].map((i) => lines[i]!),
    instruction: [...costs.keys()].map((i) => instructions[i]!),
  };
  const files = new Set([...ranked.line, ...lines].map((line) => line.file));
  const inFile = (file: number) => lines.filter((line) => line.file === file);
  const sheets = await Promise.all(
    [...files].map((file) => loadSheet(file, inFile(file), block.lineGap)),
  );
  const { fullName, sassGap } = block;
  return { ...entry, fullName, sassGap, sheets, instructions, ranked };
}

export const weight = (row: Row) => row.cost?.weighted ?? 0;

/** The first of the costliest rows, of which there must be one. */
export function hottest<T extends Row>(rows: T[]): T {
  return rows.reduce((best, row) => (weight(row) > weight(best) ? row : best));
}

/** A row that has code, and the row of the other listing that stands for it. */
export function pairOf(row: Row): { line: Line; instruction: Instruction } {
  if (row.kind === "instruction") return { line: row.links[0]!, instruction: row };
  return { line: row, instruction: hottest(row.links) };
}

export const hasCode = (row: Row) => row.links.length > 0;
