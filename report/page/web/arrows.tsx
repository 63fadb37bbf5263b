// Arrows between the rows of a listing, in a gutter before their code.
import type { Layout } from "./folds";
import type { Row } from "./kernel";

const LANE_PX = 6;
const TIP_PX = 4;

export interface Arrow {
  kind: "branch" | "loop" | "cause";
  from: Row;
  to: Row;
}

interface Props extends Layout<Row> {
  arrows: Arrow[];
  lanes: number;
  /** The slots that are drawn. */
  first: number;
  last: number;
  rowPx: number;
  focus?: Row;
}

interface Span {
  arrow: Arrow;
  from: number;
  to: number;
  top: number;
  bottom: number;
}

export const gutterPx = (lanes: number) => (lanes > 0 ? (lanes + 2) * LANE_PX : 0);

/** A branch that makes no loop shows only while one of its ends does, and not out of a fold. */
function visibleSpans({ arrows, items, slots, first, last }: Props): Span[] {
  const drawn = (slot: number) => slot >= first && slot < last;
  return arrows.flatMap((arrow) => {
    const [from, to] = [slots[arrow.from.position]!, slots[arrow.to.position]!];
    const [top, bottom] = [Math.min(from, to), Math.max(from, to)];
    if (top === bottom || bottom < first || top >= last) return [];
    const wanted = (drawn(top) || drawn(bottom)) && items[from]!.kind !== "fold";
    return arrow.kind !== "branch" || wanted ? [{ arrow, from, to, top, bottom }] : [];
  });
}

/**
 * Causes choose first, nearest the code; then loops, from the outside in; then other branches,
 * shortest first. What finds no lane is left out.
 */
function assignLanes(spans: Span[], lanes: number) {
  const taken = Array.from({ length: lanes }, () => [] as Span[]);
  const ofKind = (kind: Arrow["kind"]) =>
    spans
      .filter(({ arrow }) => arrow.kind === kind)
      .sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
  return [...ofKind("cause"), ...ofKind("loop").reverse(), ...ofKind("branch")].flatMap((span) => {
    const free = (others: Span[]) =>
      others.every(({ top, bottom }) => bottom < span.top || top > span.bottom);
    const lane = span.arrow.kind === "loop" ? taken.findLastIndex(free) : taken.findIndex(free);
    taken[lane]?.push(span);
    return lane < 0 ? [] : [{ ...span, lane }];
  });
}

export function Arrows(props: Props) {
  const { lanes, first, last, rowPx, focus } = props;
  const right = gutterPx(lanes) - 3;
  // An end that is out of view is drawn just outside the picture, which clips it.
  const y = (slot: number) => (Math.min(Math.max(slot, first - 1), last) - first + 0.5) * rowPx;
  const size = { top: first * rowPx, width: gutterPx(lanes), height: (last - first) * rowPx };
  return (
    <svg class="arrows" style={size} aria-hidden>
      {assignLanes(visibleSpans(props), lanes)
        .reverse()
        .map(({ arrow, from, to, lane }) => {
          const x = right - (lane + 1.5) * LANE_PX;
          const tip = `m${-TIP_PX} ${1 - TIP_PX}L${right} ${y(to)}l${-TIP_PX} ${TIP_PX - 1}`;
          const own = arrow.from === focus || arrow.to === focus;
          return (
            <path
              class={`${arrow.kind} ${own ? "own" : ""}`}
              d={`M${right} ${y(from)}H${x}V${y(to)}H${right}${tip}`}
            />
          );
        })}
    </svg>
  );
}
