// The samples of one row. They are read from the packed columns when they are shown.
import type { PackedCosts, Stall } from "./data";

export interface Reason {
  stall: Stall;
  weighted: number;
  notIssued: number;
}

export class Cost {
  readonly weighted: number;

  constructor(
    private readonly packed: PackedCosts,
    private readonly stalls: Stall[],
    private readonly rank: number,
    private readonly firstReason: number,
  ) {
    this.weighted = packed.rows.weighted[rank]!;
  }

  get raw() {
    return this.packed.rows.raw[this.rank]!;
  }

  /** The 95% interval of its share of the kernel, each end 0 to 1. */
  get interval() {
    const { lowPermille, highPermille } = this.packed.rows;
    return { low: lowPermille[this.rank]! / 1000, high: highPermille[this.rank]! / 1000 };
  }

  get weak() {
    return this.packed.rows.weak[this.rank] === 1;
  }

  /** Costliest first. */
  get reasons(): Reason[] {
    const { stall, weighted, notIssued } = this.packed.reasons;
    return Array.from({ length: this.packed.rows.reasons[this.rank]! }, (_, i) => {
      const at = this.firstReason + i;
      return {
        stall: this.stalls[stall[at]!]!,
        weighted: weighted[at]!,
        notIssued: notIssued[at]!,
      };
    });
  }
}

/** Gives the rows that have samples their cost, and returns them costliest first. */
export function charge<Field extends string, Row extends { [name in Field]?: Cost }>(
  rows: Row[],
  field: Field,
  packed: PackedCosts,
  stalls: Stall[],
): Row[] {
  let firstReason = 0;
  return packed.rows.row.map((number, rank) => {
    const row: { [name in Field]?: Cost } = rows[number]!;
    row[field] = new Cost(packed, stalls, rank, firstReason);
    firstReason += packed.rows.reasons[rank]!;
    return rows[number]!;
  });
}
