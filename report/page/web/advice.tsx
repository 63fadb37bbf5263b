// A kernel's ranked advice: all of it for the panel, and the first piece for above the panes.
import { NONE } from "./data";
import type { Advice } from "./data";
import { formatOffset, formatShare } from "./format";
import { lineOf } from "./kernel";
import type { Kernel } from "./kernel";
import { routeTo } from "./route";
import type { Navigate } from "./route";

interface Props {
  kernel: Kernel;
  navigate: Navigate;
}

/** The row to change: its name and text, and how to go there. */
function target({ kernel, navigate }: Props, advice: Advice) {
  const instruction = kernel.instructions[advice.instruction]!;
  const line = lineOf(instruction);
  const row = line.file === NONE ? instruction : line;
  return {
    name: row === line ? line.label : formatOffset(instruction.offset),
    text: row.text.trim(),
    go: () => navigate({ ...routeTo(row), charge: "causes", panel: "advice" }),
  };
}

export function TopAdvice(props: Props) {
  const advice = props.kernel.advice[0];
  if (!advice) return null;
  const { name, go } = target(props, advice);
  return (
    <button class="top-advice" onClick={go}>
      <b>{advice.title}</b> at <code>{name}</code>, up to {formatShare(advice.share)}.{" "}
      <span>{advice.remedy}</span>
    </button>
  );
}

export function AdviceList(props: Props) {
  const { advice, block } = props.kernel;
  if (advice.length === 0) {
    const reason = block.causeGap || "no rule fits a large enough part of this kernel";
    return <p class="aside">No advice, because {reason}.</p>;
  }
  const entry = (piece: Advice) => {
    const { name, text, go } = target(props, piece);
    return (
      <li class={piece.weak ? "weak" : ""}>
        <button onClick={go}>
          <h3>
            {piece.title}
            <span title={`${piece.interval} of the kernel`}>
              up to <b>{formatShare(piece.share)}</b>
            </span>
          </h3>
          <p class="title">
            <code>{name}</code>
          </p>
          <pre>{text}</pre>
        </button>
        <p class="aside">{piece.evidence}</p>
        <p>{piece.remedy}</p>
      </li>
    );
  };
  return <ol class="counsel">{advice.map(entry)}</ol>;
}
