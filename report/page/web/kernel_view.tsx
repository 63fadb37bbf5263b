// One kernel: its heading, the linked panes, the detail panel, and the keys that move in them.
import { useCallback, useMemo, useRef, useState } from "preact/hooks";
import type { Profile } from "./data";
import { Detail } from "./detail";
import { formatShare } from "./format";
import { hasCode, pairOf } from "./kernel";
import type { Kernel, Row } from "./kernel";
import { useKeys } from "./keys";
import { SassPane, SourcePane } from "./panes";
import { routeTo, rowAt } from "./route";
import type { Navigate, Route } from "./route";

interface Props {
  profile: Profile;
  kernel: Kernel;
  route: Route;
  navigate: Navigate;
}

function Legend({ profile, kernel }: Pick<Props, "profile" | "kernel">) {
  const present = useMemo(() => {
    const reasons = kernel.ranked.line.flatMap((line) => line.cost!.reasons);
    return new Set(reasons.map((reason) => reason.stall.family));
  }, [kernel]);
  return (
    <ul class="legend">
      {profile.families.map(
        (name, family) =>
          present.has(family) && (
            <li>
              <i class={`swatch family-${family}`} />
              {name}
            </li>
          ),
      )}
    </ul>
  );
}

export function KernelView({ profile, kernel, route, navigate }: Props) {
  const selected = useMemo(() => rowAt(kernel, route), [kernel, route]);
  const { line, instruction } = useMemo(() => pairOf(selected), [selected]);
  const sheet = kernel.sheets.find(({ file }) => file === line.file)!;
  const select = useCallback((row: Row) => navigate(routeTo(kernel, row)), [kernel]);
  const [pointed, hover] = useState<Row | undefined>(undefined);
  const linked = useMemo(() => new Set<Row>(selected.links), [selected]);
  const hovered = useMemo(() => {
    const idle = !pointed || pointed === selected || !hasCode(pointed);
    return new Set(idle ? [] : [pointed, ...pointed.links]);
  }, [pointed, selected]);
  const linking = { selected, linked, hovered, select, hover };

  const step = (rows: Row[], by: number) => {
    const next = rows[Math.max(0, rows.indexOf(selected) + by)];
    if (next) select(next);
  };
  const paneRows = (): Row[] =>
    selected.kind === "line" ? sheet.rows.filter(hasCode) : kernel.instructions;
  const finder = useRef<HTMLInputElement>(null);
  useKeys({
    j: () => step(paneRows(), 1),
    k: () => step(paneRows(), -1),
    n: () => step(kernel.ranked[selected.kind], 1),
    N: () => step(kernel.ranked[selected.kind], -1),
    h: () => select(line),
    l: () => select(instruction),
    "/": () => finder.current?.focus(),
  });

  // Goes through the rows that have code, source before SASS, and wraps around.
  const find = (event: KeyboardEvent) => {
    const input = finder.current!;
    if (event.key === "Escape") input.blur();
    if (event.key !== "Enter") return;
    const rows = [...kernel.sheets.flatMap((each) => each.rows), ...kernel.instructions];
    const after = rows.indexOf(selected);
    const wanted = input.value.toLowerCase();
    const matches = (row: Row) => hasCode(row) && row.text.toLowerCase().includes(wanted);
    const match = rows.find((row, i) => i > after && matches(row)) ?? rows.find(matches);
    input.ariaInvalid = `${!match}`;
    if (match) select(match);
  };

  return (
    <main class="kernel">
      <header>
        <a href="#">Overview</a>
        <h1 title={kernel.fullName}>{kernel.name}</h1>
        <span class="standing">{formatShare(kernel.weighted, profile.weighted)} of the run</span>
        <Legend profile={profile} kernel={kernel} />
        <input ref={finder} placeholder="Find  /" aria-label="Find" onKeyDown={find} />
      </header>
      <SourcePane kernel={kernel} sheet={sheet} focus={line} linking={linking} />
      <SassPane kernel={kernel} focus={instruction} linking={linking} />
      <Detail profile={profile} kernel={kernel} row={selected} />
    </main>
  );
}
