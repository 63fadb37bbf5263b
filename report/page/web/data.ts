// Unpacks the blocks that report/page_data.cpp writes.

/** Rows stored as one array a column. */
export type Packed<Row> = { [Column in keyof Row]: Row[Column][] };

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

export interface Counts {
  weighted: number;
  notIssued: number;
  raw: number;
}

/** An entry for each row and stall reason. Rows come costliest first, as do a row's reasons. */
export type PackedCosts = Packed<Counts & { row: number; stall: number }>;

/** One level of an inline chain. */
export interface Frame {
  label: string;
  inlined: string;
  text: string;
}

export interface KernelBlock {
  fullName: string;
  lineGap: string;
  sassGap: string;
  instructions: Packed<{ offset: number; sass: string; stack: number }>;
  stacks: Packed<{ places: number[]; frames: number[]; routine: string }>;
  frames: Packed<Frame>;
  places: Packed<{ file: number; line: number; label: string }>;
  instructionCosts: PackedCosts;
  selfCosts: PackedCosts;
  inclusiveCosts: PackedCosts;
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
}

/** The `file` of code that has no line. */
export const NO_FILE = -1;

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
  const text = new ReadableStream<BufferSource>({
    start(stream) {
      stream.enqueue(Uint8Array.from(binary, (byte) => byte.charCodeAt(0)));
      stream.close();
    },
  }).pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(text).json()) as Block;
}

export async function loadProfile(): Promise<Profile> {
  type Block = Omit<Profile, "stalls" | "kernels"> & {
    stalls: Packed<Stall>;
    kernels: Packed<KernelEntry>;
  };
  const block = await readBlock<Block>("index");
  return { ...block, stalls: unpack(block.stalls), kernels: unpack(block.kernels) };
}
