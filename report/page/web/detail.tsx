// Why the selected row costs what it does, what it waits for, and where it came from.
import { useMemo } from "preact/hooks";
import { tiesOf } from "./blame";
import type { Tie } from "./blame";
import type { Cost } from "./cost";
import type { Profile } from "./data";
import { formatCount, formatOffset, formatShare, percent } from "./format";
import { chainOf, lineOf, pairOf } from "./kernel";
import type { Instruction, Kernel, Row } from "./kernel";

interface Props {
  profile: Profile;
  kernel: Kernel;
  row: Row;
  select: (row: Row) => void;
}

const nameOf = (row: Row) => (row.kind === "line" ? row.label : formatOffset(row.offset));

function Verdict({ profile, kernel, row, cost }: Omit<Props, "select"> & { cost: Cost }) {
  const { stall, weighted } = cost.reasons[0]!;
  const line = lineOf(row);
  const remedy = line.cost?.reasons[0]!.stall === stall && line.remedy;
  const { low, high } = cost.interval;
  return (
    <>
      <p class="amounts">
        <span>
          <b>{formatShare(cost.weighted, kernel.weighted)}</b> of the kernel
        </span>
        <span>
          <b>{formatShare(cost.weighted, profile.weighted)}</b> of the run
        </span>
      </p>
      <p class="verdict">
        <i class={`swatch family-${stall.family}`} />
        {formatShare(weighted, cost.weighted)} of{" "}
        {kernel.caused ? "the samples it causes" : "its samples"} are {stall.words}.{" "}
        <span>{remedy || stall.advice}</span>
      </p>
      <p class="interval aside" title="The 95% interval of its share of the kernel">
        <span class="gauge">
          <span class="bar" style={{ width: percent(cost.weighted, kernel.weighted) }} />
          <span class="whisker" style={{ left: percent(low), width: percent(high - low) }} />
        </span>
        <span>
          {formatShare(low)} to {formatShare(high)}, from {formatCount(cost.raw)} raw samples
          {cost.weak && ": too few to trust"}
        </span>
      </p>
    </>
  );
}

function Reasons({ cost }: { cost: Cost }) {
  return (
    <table class="reasons">
      <tr>
        <th colSpan={3}>Stall reason</th>
        <th>Samples</th>
        <th title="Samples taken while the warp's scheduler issued nothing at all">Not issued</th>
      </tr>
      {cost.reasons.map(({ stall, weighted, notIssued }) => (
        <tr title={`${stall.words}. ${stall.advice}`}>
          <td>
            <code>{stall.name}</code>
          </td>
          <td class="gauge">
            <span
              class={`bar family-${stall.family}`}
              style={{ width: percent(weighted, cost.weighted) }}
            />
          </td>
          <td>{formatShare(weighted, cost.weighted)}</td>
          <td>{formatCount(weighted)}</td>
          <td>{formatCount(notIssued)}</td>
        </tr>
      ))}
    </table>
  );
}

function TieList({ kernel, row, select }: Omit<Props, "profile">) {
  const { waitsFor, holdsUp } = useMemo(() => tiesOf(kernel, row), [kernel, row]);
  const entry = ({ other, work, weighted }: Tie) => (
    <li onClick={() => select(other)}>
      <p class="title">
        <code>{other === row ? "this line" : nameOf(other)}</code>
        <span>
          {formatShare(weighted, kernel.weighted)} {waitsFor.length > 0 ? "for" : "by"} {work}
        </span>
      </p>
      {other !== row && <pre>{other.text.trim()}</pre>}
    </li>
  );
  if (waitsFor.length + holdsUp.length === 0) return null;
  return (
    <div>
      <h2>{waitsFor.length > 0 ? "Waits for" : "Holds up"}</h2>
      <ol class="ties">{[...waitsFor, ...holdsUp].map(entry)}</ol>
    </div>
  );
}

function Chain({ kernel, instruction }: { kernel: Kernel; instruction: Instruction }) {
  const chain = chainOf(kernel, instruction);
  if (chain.length === 0) return null;
  return (
    <div>
      <h2>Inline chain of {formatOffset(instruction.offset)}</h2>
      <ol class="chain">
        {chain.map((frame) => (
          <li>
            <p class="title">
              <code>{frame.label}</code>
              <span title={frame.inlined}>{frame.inlined}</span>
            </p>
            <pre>{frame.text}</pre>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function Detail({ profile, kernel, row, select }: Props) {
  // A call site may have no instruction of its own, and is then told by what it inlines.
  const cost = row.cost ?? (row.kind === "line" ? row.inclusive : undefined);
  const { instruction } = pairOf(row);
  return (
    <div class="detail">
      <section>
        <h2>
          <code>{row.kind === "line" ? row.label : `${nameOf(row)}  ${row.text}`}</code>
          {cost !== row.cost && " with inlined code"}
        </h2>
        {cost ? <Verdict {...{ profile, kernel, row, cost }} /> : <p class="aside">No samples.</p>}
      </section>
      <section>{cost && <Reasons cost={cost} />}</section>
      <section class="origins">
        <TieList {...{ kernel, row, select }} />
        {instruction && <Chain {...{ kernel, instruction }} />}
      </section>
    </div>
  );
}
