// The icicle: each box is as wide as its cost, and the code inlined at it hangs below it.
import { NONE } from "./data";
import type { IcicleNode, Profile } from "./data";
import { formatCount, formatShare, percent } from "./format";
import { NO_ROW, linkTo } from "./route";
import type { Navigate, Route } from "./route";

interface Props {
  profile: Profile;
  nodes: IcicleNode[];
  /** The weighted samples that fill its width. */
  whole: number;
  /** How many kernels that is. */
  kernels?: number;
  navigate: Navigate;
}

/** A library's line may not be listed, and its hottest instruction is then chosen. */
function destination({ kernel, depth, file, line, offset }: IcicleNode): Route {
  const top = { ...NO_ROW, kernel: `${kernel}` };
  if (depth === 0) return top;
  return {
    ...top,
    offset: `${offset}`,
    ...(file !== NONE && { file: `${file}`, line: `${line}` }),
  };
}

export function Icicle({ profile, nodes, whole, kernels = 1, navigate }: Props) {
  const levels = nodes.reduce((most, node) => Math.max(most, node.depth + 1), 0);
  const tops = nodes.filter((node) => node.depth === 0);
  const covered = tops.reduce((sum, node) => sum + node.weighted, 0);
  const box = (node: IcicleNode) => {
    const stall = profile.stalls[node.stall]!;
    const name = node.inlined ? `${node.inlined} ${node.label}` : node.label;
    const cost = `${formatShare(node.weighted, whole)}, mostly ${stall.words}`;
    const go = (event: MouseEvent) => {
      event.preventDefault();
      navigate(destination(node));
    };
    return (
      <a
        class={`family-${stall.family}`}
        style={{
          left: percent(node.start, whole),
          width: percent(node.weighted, whole),
          "--depth": node.depth,
        }}
        title={[name, node.text, cost].filter(Boolean).join("\n")}
        href={linkTo(destination(node))}
        onClick={go}
      >
        <code>
          {name} <span>{node.text}</span>
        </code>
      </a>
    );
  };
  return (
    <div class="icicle" style={{ "--levels": levels }}>
      {nodes.map(box)}
      {tops.length < kernels && (
        <span class="rest" style={{ left: percent(covered, whole) }}>
          <code>{formatCount(kernels - tops.length)} smaller kernels</code>
        </span>
      )}
    </div>
  );
}
