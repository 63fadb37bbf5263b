// A kernel as two linked listings: lines of source, and instructions.
import { charge } from "./cost";
import type { Cost } from "./cost";
import { NONE, readBlock, unpack } from "./data";
import type { Advice, Fact, Frame, IcicleNode, KernelBlock, KernelEntry } from "./data";
import type { Charges, Loop, Profile, SourceBlock } from "./data";

/** Loops with a smaller share of their kernel get no total. */
const LEAST_LOOP = 0.01;

interface Listed {
  /** In its sheet, or among the instructions. */
  position: number;
  text: string;
  cost?: Cost;
  /** The costliest loop that begins at the instruction, or is written on the line. */
  loop?: Loop;
}

export interface Line extends Listed {
  kind: "line";
  file: number;
  line: number;
  label: string;
  /** Together with the code inlined at this line. */
  inclusive?: Cost;
  /** For its main stall. */
  remedy?: string;
  /** The instructions made from it or inlined at it; none for a line with no code. */
  links: Instruction[];
}

export interface Instruction extends Listed {
  kind: "instruction";
  offset: number;
  routine: string;
  /** The innermost. */
  frame: number;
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
  block: KernelBlock;
  /** Whether rows have the samples that they caused, and not those that waited at them. */
  caused: boolean;
  facts: Fact[];
  advice: Advice[];
  icicle: IcicleNode[];
  /** One for each source file, hottest first. */
  sheets: Sheet[];
  instructions: Instruction[];
  /** The rows that have samples, costliest first. */
  ranked: { line: Line[]; instruction: Instruction[] };
}

function newLine(file: number, line: number, label: string): Line {
  return { kind: "line", position: 0, file, line, label, text: "", links: [] };
}

/** Every line of the file if its text is known, and otherwise those that have code. */
async function loadSheet(file: number, coded: Line[], lineGap: string): Promise<Sheet> {
  if (file === NONE) {
    const number = (row: Line, i: number) => ({ position: i, line: i + 1, text: row.label });
    const rows = coded.map((row, i) => Object.assign(row, number(row, i)));
    return { file, path: "no line", gap: lineGap, rows };
  }
  const { path, gap, lines } = await readBlock<SourceBlock>(`source-${file}`);
  const numbered = new Map(coded.map((row) => [row.line, row]));
  const name = fileName(path);
  lines.forEach((text, i) => {
    const row = numbered.get(i + 1) ?? newLine(file, i + 1, `${name}:${i + 1}`);
    numbered.set(i + 1, Object.assign(row, { text }));
  });
  const rows = [...numbered.values()].sort((a, b) => a.line - b.line);
  rows.forEach((row, i) => (row.position = i));
  return { file, path, gap, rows };
}

function listInstructions({ instructions, stacks }: KernelBlock, lines: Line[]): Instruction[] {
  const links = stacks.places.map((places) => places.map((place) => lines[place]!));
  let offset = 0;
  return instructions.stack.map((stack, position) => {
    const instruction: Instruction = {
      kind: "instruction",
      position,
      offset: (offset += instructions.step[position]!),
      text: instructions.sass[position]!,
      routine: stacks.routine[stack]!,
      frame: stacks.frame[stack]!,
      links: links[stack]!,
      cost: undefined,
    };
    for (const line of instruction.links) line.links.push(instruction);
    return instruction;
  });
}

function markLoops(
  loops: KernelBlock["loops"],
  least: number,
  instructions: Instruction[],
  lines: Line[],
) {
  for (const loop of unpack(loops).sort((a, b) => a.weighted - b.weighted)) {
    if (loop.weighted < least) continue;
    instructions[loop.header]!.loop = loop;
    if (loop.own) lines[loop.place]!.loop = loop;
  }
}

/** Returns those that have samples, costliest first. */
function chargeInstructions(
  { stalls }: Profile,
  block: KernelBlock,
  charges: Charges,
  rows: Instruction[],
) {
  const waiting = charge(rows, "cost", block.waits.instructions, stalls);
  if (charges === block.waits) return waiting;
  for (const position of block.blames.waiter) rows[position]!.cost = undefined;
  charge(rows, "cost", charges.instructions, stalls);
  return rows.filter((row) => row.cost).sort((a, b) => weight(b) - weight(a));
}

export async function loadKernel(profile: Profile, entry: KernelEntry, byCause: boolean) {
  const block = await readBlock<KernelBlock>(`kernel-${entry.id}`);
  const lines = unpack(block.places).map(({ file, line, label }) => newLine(file, line, label));
  const instructions = listInstructions(block, lines);
  markLoops(block.loops, LEAST_LOOP * entry.weighted, instructions, lines);
  const charges = (byCause && block.causes) || block.waits;
  charge(lines, "inclusive", charges.inclusive, profile.stalls);
  for (const { place, text } of unpack(charges.remedies)) lines[place]!.remedy = text;
  const ranked = {
    line: charge(lines, "cost", charges.self, profile.stalls),
    instruction: chargeInstructions(profile, block, charges, instructions),
  };

  const files = new Map([...ranked.line, ...lines].map(({ file }) => [file, [] as Line[]]));
  for (const line of lines) files.get(line.file)!.push(line);
  const sheets = await Promise.all(
    [...files].map(([file, coded]) => loadSheet(file, coded, block.lineGap)),
  );
  return {
    ...entry,
    block,
    caused: charges !== block.waits,
    facts: unpack(block.facts),
    advice: unpack(block.advice),
    icicle: unpack(block.icicle),
    sheets,
    instructions,
    ranked,
  } satisfies Kernel;
}

export const fileName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export const weight = (row: Row) => row.cost?.weighted ?? 0;

export const hasCode = (row: Row) => row.links.length > 0;

/** The first of the costliest rows, of which there must be one. */
export function hottest<T extends Row>(rows: T[]): T {
  return rows.reduce((best, row) => (weight(row) > weight(best) ? row : best));
}

/** The row itself, or the line that it is charged to. */
export const lineOf = (row: Row) => (row.kind === "line" ? row : row.links[0]!);

/** A row, and the row of the other listing that stands for it. A line with no code has none. */
export function pairOf(row: Row): { line: Line; instruction?: Instruction } {
  if (row.kind === "instruction") return { line: lineOf(row), instruction: row };
  return { line: row, instruction: hasCode(row) ? hottest(row.links) : undefined };
}

/** Innermost first. */
export function chainOf({ block: { frames } }: Kernel, instruction: Instruction): Frame[] {
  const chain = [];
  for (let at = instruction.frame; at !== NONE; at = frames.caller[at]!) {
    chain.push({ label: frames.label[at]!, inlined: frames.inlined[at]!, text: frames.text[at]! });
  }
  return chain;
}
