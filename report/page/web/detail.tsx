// The panel under the panes: why the selected row costs what it does, and where it came from.
import type { Profile } from "./data";
import { formatCount, formatOffset, formatShare, percent } from "./format";
import { pairOf } from "./kernel";
import type { Cost, Instruction, Kernel, Row } from "./kernel";

interface Props {
  profile: Profile;
  kernel: Kernel;
  row: Row;
}

function Verdict({ profile, kernel, cost }: Omit<Props, "row"> & { cost: Cost }) {
  const { stall, weighted } = cost.reasons[0]!;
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
        {formatShare(weighted, cost.weighted)} of its samples are {stall.words}.{" "}
        <span>{stall.advice}</span>
      </p>
      <p class="aside">From {formatCount(cost.raw)} raw samples.</p>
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
            <span class="bar" style={{ width: percent(weighted, cost.weighted) }}>
              <i class={`family-${stall.family}`} style={{ width: "100%" }} />
            </span>
          </td>
          <td>{formatShare(weighted, cost.weighted)}</td>
          <td>{formatCount(weighted)}</td>
          <td>{formatCount(notIssued)}</td>
        </tr>
      ))}
    </table>
  );
}

function Chain({ instruction }: { instruction: Instruction }) {
  return (
    <>
      <h2>Inline chain of {formatOffset(instruction.offset)}</h2>
      <ol class="chain">
        {instruction.chain.map((frame) => (
          <li>
            <p class="title">
              <code>{frame.label}</code>
              <span>{frame.inlined}</span>
            </p>
            <pre>{frame.text}</pre>
          </li>
        ))}
      </ol>
      {instruction.chain.length === 0 && <p class="aside">It has no source line.</p>}
    </>
  );
}

export function Detail({ profile, kernel, row }: Props) {
  // A call site may have no instruction of its own, and is then told by what it inlines.
  const cost = row.cost ?? (row.kind === "line" ? row.inclusive : undefined);
  return (
    <footer class="detail">
      <section>
        <h2>
          <code>{row.kind === "line" ? row.label : `${formatOffset(row.offset)}  ${row.text}`}</code>
          {cost !== row.cost && " with inlined code"}
        </h2>
        {cost ? (
          <Verdict profile={profile} kernel={kernel} cost={cost} />
        ) : (
          <p class="aside">No samples.</p>
        )}
      </section>
      <section>{cost && <Reasons cost={cost} />}</section>
      <section>
        <Chain instruction={pairOf(row).instruction} />
      </section>
    </footer>
  );
}
