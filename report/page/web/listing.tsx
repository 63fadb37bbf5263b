// A scrolling list that draws only its visible rows, with a heat strip over all of them.
import type { ComponentChild } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { percent } from "./format";
import { hasCode, hottest, weight } from "./kernel";
import type { Row } from "./kernel";

const ROW_PX = 22;
const SPARE_ROWS = 8;
const STRIP_MARKS = 160;

/** How the two listings' rows are tied together, and how a listing reports the pointer. */
export interface Linking {
  selected: Row;
  linked: Set<Row>;
  hovered: Set<Row>;
  select: (row: Row) => void;
  hover: (row?: Row) => void;
}

/** A mark shows the costliest row of its stretch, so that one hot row is never averaged away. */
function HeatStrip({ rows, select }: { rows: Row[]; select: Linking["select"] }) {
  return useMemo(() => {
    const stretch = Math.ceil(rows.length / STRIP_MARKS);
    const most = weight(hottest(rows));
    const marks = [];
    for (let first = 0; first < rows.length; first += stretch) {
      const row = hottest(rows.slice(first, first + stretch));
      if (!row.cost) continue;
      const style = {
        top: percent(first, rows.length),
        height: percent(stretch, rows.length),
        opacity: 0.15 + 0.85 * Math.sqrt(weight(row) / most),
      };
      marks.push(<i style={style} onClick={() => select(row)} />);
    }
    return <>{marks}</>;
  }, [rows, select]);
}

interface Props<T extends Row> {
  rows: T[];
  /** Brought into view whenever the selection changes. */
  focus: T;
  linking: Linking;
  cells: (row: T) => ComponentChild;
}

export function Listing<T extends Row>({ rows, focus, linking, cells }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const [view, setView] = useState({ top: 0, height: 0 });
  const measure = () => {
    if (!scroller.current) return;
    setView({ top: scroller.current.scrollTop, height: scroller.current.clientHeight });
  };
  const centre = (position: number) => {
    const element = scroller.current!;
    element.scrollTop = position * ROW_PX - element.clientHeight / 2;
    measure();
  };

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(scroller.current!);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    const { scrollTop, clientHeight } = scroller.current!;
    const position = rows.indexOf(focus);
    const top = position * ROW_PX - scrollTop;
    if (top < 0 || top + ROW_PX > clientHeight) centre(position);
    else measure();
  }, [rows, linking.selected]);

  const height = rows.length * ROW_PX;
  const first = Math.max(0, Math.floor(view.top / ROW_PX) - SPARE_ROWS);
  const last = Math.ceil((view.top + view.height) / ROW_PX) + SPARE_ROWS;
  const state = (row: Row) => {
    if (row === linking.selected) return "selected";
    if (linking.hovered.has(row)) return "hovered";
    if (linking.linked.has(row)) return "linked";
    return hasCode(row) ? "" : "inert";
  };
  const jump = (event: MouseEvent) => {
    const strip = event.currentTarget as HTMLElement;
    if (event.target === strip) centre((event.offsetY / strip.clientHeight) * rows.length);
  };

  return (
    <div class="listing" style={{ "--row": `${ROW_PX}px` }}>
      <div class="scroller" ref={scroller} onScroll={measure} onMouseLeave={() => linking.hover()}>
        <div class="rows" style={{ height, paddingTop: first * ROW_PX }}>
          {rows.slice(first, last).map((row, i) => (
            <div
              key={first + i}
              class={`row ${state(row)}`}
              onMouseEnter={() => linking.hover(row)}
              onClick={() => hasCode(row) && linking.select(row)}
            >
              {cells(row)}
            </div>
          ))}
        </div>
      </div>
      <div class="strip" style={{ maxHeight: height }} onClick={jump}>
        <b style={{ top: percent(view.top, height), height: percent(view.height, height) }} />
        <HeatStrip rows={rows} select={linking.select} />
      </div>
    </div>
  );
}
