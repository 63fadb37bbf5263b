// A scrolling list that draws only its visible rows, with a heat strip over all of them.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Arrows, gutterPx } from "./arrows";
import type { Arrow } from "./arrows";
import type { Cells } from "./cells";
import { layOut } from "./folds";
import type { Fold } from "./folds";
import { percent } from "./format";
import { hasCode, hottest, weight } from "./kernel";
import type { Row } from "./kernel";

const ROW_PX = 22;
const SPARE_ROWS = 8;
const MARGIN_ROWS = 3;
const STRIP_MARKS = 160;

/** How the two listings' rows are tied together, and how a listing reports the pointer. */
export interface Linking {
  selected: Row;
  linked: Set<Row>;
  hovered: Set<Row>;
  found: Set<Row>;
  select: (row: Row) => void;
  hover: (row?: Row) => void;
}

/** A mark shows the costliest row of its stretch, so that one hot row is never averaged away. */
function HeatStrip({ items, select }: { items: (Row | Fold)[]; select: Linking["select"] }) {
  return useMemo(() => {
    const stretch = Math.ceil(items.length / STRIP_MARKS);
    const peaks = [];
    for (let first = 0; first < items.length; first += stretch) {
      const rows = items.slice(first, first + stretch).filter((item) => item.kind !== "fold");
      if (rows.some(weight)) peaks.push({ first, row: hottest(rows) });
    }
    const most = Math.max(...peaks.map(({ row }) => weight(row)));
    // Marks overlap in a short strip, and the hotter must be on top.
    const marks = peaks
      .sort((a, b) => weight(a.row) - weight(b.row))
      .map(({ first, row }) => {
        const style = {
          top: percent(first, items.length),
          height: percent(stretch, items.length),
          opacity: 0.1 + 0.9 * Math.sqrt(weight(row) / most),
        };
        return <i style={style} onClick={() => select(row)} />;
      });
    return <>{marks}</>;
  }, [items, select]);
}

/** A fold stays open once it has been clicked, or has held the focus. */
function useLayout<T extends Row>(rows: T[], folds: Fold[], focus?: T) {
  const opened = useMemo(() => new Set<Fold>(), [folds]);
  const [, redraw] = useState<Fold | undefined>(undefined);
  const at = focus?.position ?? -1;
  const holder = folds.find(({ first, end }) => first <= at && at < end);
  if (holder) opened.add(holder);
  const closed = () => folds.filter((fold) => !opened.has(fold));
  const layout = useMemo(() => layOut(rows, closed()), [rows, opened, opened.size]);
  const open = (fold: Fold) => {
    opened.add(fold);
    redraw(fold);
  };
  return { ...layout, open };
}

interface Props<T extends Row> {
  rows: T[];
  folds: Fold[];
  arrows: Arrow[];
  lanes: number;
  /** Brought into view whenever the selection changes. */
  focus?: T;
  linking: Linking;
  cells: (item: T | Fold) => Cells;
}

export function Listing<T extends Row>(props: Props<T>) {
  const { rows, folds, arrows, lanes, focus, linking, cells } = props;
  const { items, slots, open } = useLayout(rows, folds, focus);
  const scroller = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 0 });
  const measure = () => {
    if (!scroller.current) return;
    setView({ top: scroller.current.scrollTop, height: scroller.current.clientHeight });
  };
  const centre = (slot: number) => {
    const element = scroller.current!;
    element.scrollTop = ROW_PX * Math.round(slot - element.clientHeight / ROW_PX / 2);
    measure();
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (!focus) return;
    const { scrollTop, clientHeight } = scroller.current!;
    const slot = slots[focus.position]!;
    const top = slot * ROW_PX - scrollTop;
    // A row must not move from under the pointer that chose it, but its counterpart needs context.
    const margin = focus === linking.selected ? 0 : MARGIN_ROWS * ROW_PX;
    const seen = view.height > 0 && top >= margin && top + ROW_PX + margin <= clientHeight;
    if (seen) measure();
    else centre(slot);
  }, [folds, linking.selected]);

  const height = items.length * ROW_PX;
  const first = Math.max(0, Math.floor(view.top / ROW_PX) - SPARE_ROWS);
  const last = Math.min(items.length, Math.ceil((view.top + view.height) / ROW_PX) + SPARE_ROWS);
  const classes = (item: T | Fold) => {
    const held = item.kind === "fold" ? rows.slice(item.first, item.end) : [item];
    const among = (marked: Set<Row>) => marked.size > 0 && held.some((row) => marked.has(row));
    const states = {
      fold: item.kind === "fold",
      inert: item.kind !== "fold" && !hasCode(item),
      weak: item.kind !== "fold" && item.cost?.weak,
      selected: item === linking.selected,
      hovered: among(linking.hovered),
      linked: among(linking.linked),
      found: among(linking.found),
    };
    return Object.entries(states).flatMap(([name, holds]) => (holds ? [name] : []));
  };
  const draw = (item: T | Fold, i: number) => {
    const [lead, code] = cells(item);
    return (
      <div
        key={first + i}
        class={["row", ...classes(item)].join(" ")}
        onMouseEnter={() => linking.hover(item.kind === "fold" ? undefined : item)}
        onClick={() => (item.kind === "fold" ? open(item) : linking.select(item))}
      >
        <span class="lead">{lead}</span>
        {code}
      </div>
    );
  };
  const jump = (event: MouseEvent) => {
    const strip = event.currentTarget as HTMLElement;
    if (event.target === strip) centre((event.offsetY / strip.clientHeight) * items.length);
  };

  return (
    <div class="listing" style={{ "--row": `${ROW_PX}px`, "--gutter": `${gutterPx(lanes)}px` }}>
      <div class="scroller" ref={scroller} onScroll={measure} onMouseLeave={() => linking.hover()}>
        <div class="rows" style={{ height, paddingTop: Math.min(first, last) * ROW_PX }}>
          {items.slice(first, last).map(draw)}
          <Arrows {...{ arrows, lanes, items, slots, first, last }} rowPx={ROW_PX} focus={focus} />
        </div>
      </div>
      <div class="strip" style={{ maxHeight: height }} onClick={jump}>
        <b style={{ top: percent(view.top, height), height: percent(view.height, height) }} />
        <HeatStrip items={items} select={linking.select} />
      </div>
    </div>
  );
}
