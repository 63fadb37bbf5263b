// Unpacks the blocks that page_data.cpp and kernel_block.cpp write.

/** Rows stored as one array a column. */
export type Packed<Row> = { [Column in keyof Row]: Row[Column][] };

/** In place of a file or frame number. */
export const NONE = -1;

export interface Stall {
  name: string;
  family: number;
  words: string;
  advice: string;
}

export interface KernelEntry {
  id: number;
  name: string;
  weighted: number;
}

/** Rows come costliest first. Each has the next `reasons` of the reasons, costliest first too. */
export interface PackedCosts {
  rows: Packed<{
    row: number;
    weighted: number;
    raw: number;
    lowPermille: number;
    highPermille: number;
    weak: number;
    reasons: number;
  }>;
  reasons: Packed<{ stall: number; weighted: number; notIssued: number }>;
}

export interface Charges {
  instructions: PackedCosts;
  self: PackedCosts;
  inclusive: PackedCosts;
  /** For the hottest lines: what the advice says, or nothing if none is about the line. */
  remedies: Packed<{ place: number; text: string }>;
}

/** One level of an inline chain. */
export interface Frame {
  label: string;
  inlined: string;
  text: string;
}

export interface Fact {
  label: string;
  value: string;
  meaning: string;
}

export interface IcicleNode extends Frame {
  kernel: number;
  depth: number;
  start: number;
  weighted: number;
  stall: number;
  file: number;
  line: number;
  /** Of its hottest instruction. */
  offset: number;
}

export interface Loop {
  instructions: number;
  weighted: number;
}

export interface Advice {
  title: string;
  instruction: number;
  /** Of the kernel, 0 to 1. */
  share: number;
  interval: string;
  weak: boolean;
  evidence: string;
  remedy: string;
}

export interface KernelBlock {
  fullName: string;
  lineGap: string;
  sassGap: string;
  causeGap: string;
  /** The command that samples the kernel finely; empty if it was. */
  sharpen: string;
  facts: Packed<Fact>;
  /** The weighted samples in each. */
  families: number[];
  /** `step` is the distance in bytes from the one before. */
  instructions: Packed<{ step: number; sass: string; stack: number }>;
  stacks: Packed<{ places: number[]; frame: number; routine: string }>;
  frames: Packed<Frame & { caller: number }>;
  places: Packed<{ file: number; line: number; label: string }>;
  icicle: Packed<IcicleNode>;
  waits: Charges;
  /** Missing if there are no blames. It lists only their instructions; others match `waits`. */
  causes?: Charges;
  // These refer to instructions and places by position.
  branches: Packed<{ from: number; to: number }>;
  /** A loop is not a line's `own` if it is in library code that was inlined there. */
  loops: Packed<Loop & { header: number; place: number; own: boolean }>;
  blames: Packed<{ waiter: number; cause: number; weighted: number; work: string }>;
  advice: Packed<Advice>;
}

export interface SourceBlock {
  path: string;
  gap: string;
  lines: string[];
}

export interface Profile {
  weighted: number;
  families: string[];
  stalls: Stall[];
  /** Costliest first. */
  kernels: KernelEntry[];
  icicle: IcicleNode[];
}

export function unpack<Row>(packed: Packed<Row>): Row[] {
  const columns = Object.entries<unknown[]>(packed);
  return Array.from({ length: columns[0]![1].length }, (_, number) => {
    const row: Record<string, unknown> = {};
    for (const [name, values] of columns) row[name] = values[number];
    return row as Row;
  });
}

export async function readBlock<Block>(id: string): Promise<Block> {
  const binary = atob(document.getElementById(id)!.textContent);
  // Uint8Array.from takes ten times as long.
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const text = new Response(bytes).body!.pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(text).json()) as Block;
}

export async function loadProfile(): Promise<Profile> {
  type Block = Omit<Profile, "stalls" | "kernels" | "icicle"> & {
    stalls: Packed<Stall>;
    kernels: Packed<KernelEntry>;
    icicle: Packed<IcicleNode>;
  };
  const { stalls, kernels, icicle, ...rest } = await readBlock<Block>("index");
  return { ...rest, stalls: unpack(stalls), kernels: unpack(kernels), icicle: unpack(icicle) };
}
