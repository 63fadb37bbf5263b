// One kernel: its heading, the linked panes, the panel, and the keys that move in them.
import { useCallback, useMemo, useState } from "preact/hooks";
import { TopAdvice } from "./advice";
import { tiesOf } from "./blame";
import type { Profile } from "./data";
import { RowFinder, findRows } from "./finder";
import { ChargeSwitch, Heading } from "./heading";
import { hasCode, pairOf } from "./kernel";
import type { Kernel, Row } from "./kernel";
import { useKeys } from "./keys";
import type { Linking } from "./listing";
import { Panel } from "./panel";
import { SassPane, SourcePane } from "./panes";
import { routeTo, rowAt } from "./route";
import type { Navigate, Route } from "./route";

interface Props {
  profile: Profile;
  kernel: Kernel;
  route: Route;
  navigate: Navigate;
}

function useLinking(selected: Row, matches: Row[], navigate: Navigate): Linking {
  const select = useCallback((row: Row) => navigate(routeTo(row)), [navigate]);
  const [pointed, hover] = useState<Row | undefined>(undefined);
  const linked = useMemo(() => new Set<Row>(selected.links), [selected]);
  const hovered = useMemo(() => {
    const idle = !pointed || pointed === selected || !hasCode(pointed);
    return new Set(idle ? [] : [pointed, ...pointed.links]);
  }, [pointed, selected]);
  const found = useMemo(() => new Set(matches), [matches]);
  return { selected, linked, hovered, found, select, hover };
}

export function KernelView({ profile, kernel, route, navigate }: Props) {
  const selected = useMemo(() => rowAt(kernel, route), [kernel, route]);
  const { line, instruction } = useMemo(() => pairOf(selected), [selected]);
  const sheet = kernel.sheets.find(({ file }) => file === line.file)!;
  const typed = route.find ?? "";
  const found = useMemo(() => findRows(kernel, typed), [kernel, typed]);
  const linking = useLinking(selected, found, navigate);

  const go = (row?: Row) => row && linking.select(row);
  const listed: Row[] = selected.kind === "line" ? sheet.rows : kernel.instructions;
  const ranked: Row[] = kernel.ranked[selected.kind];
  const folding = route.fold !== "off";
  const switchFolding = () => navigate({ fold: folding ? "off" : undefined });
  const charge = (byCause: boolean) => navigate({ charge: byCause ? "causes" : undefined });
  const followTie = () => {
    const { waitsFor, holdsUp } = tiesOf(kernel, selected);
    go([...waitsFor, ...holdsUp][0]?.other);
  };
  useKeys({
    j: () => go(listed.slice(selected.position + 1).find(hasCode)),
    k: () => go(listed.slice(0, selected.position).findLast(hasCode)),
    n: () => go(ranked[ranked.indexOf(selected) + 1]),
    N: () => go(ranked[Math.max(0, ranked.indexOf(selected) - 1)]),
    h: () => go(line),
    l: () => go(instruction),
    c: () => charge(!kernel.caused),
    w: followTie,
    f: switchFolding,
  });

  const { select } = linking;
  const type = (find: string) => navigate({ find });
  return (
    <main class="kernel">
      <Heading profile={profile} kernel={kernel}>
        <ChargeSwitch kernel={kernel} charge={charge} />
        <button aria-pressed={folding} title="Fold cold stretches" onClick={switchFolding}>
          Fold
        </button>
        <RowFinder {...{ typed, found, selected, type, select }} />
      </Heading>
      <TopAdvice kernel={kernel} navigate={navigate} />
      <div class="panes">
        <SourcePane focus={line} {...{ kernel, sheet, folding, linking }} />
        <SassPane focus={instruction} {...{ kernel, folding, linking }} />
      </div>
      <Panel row={selected} panel={route.panel} {...{ profile, kernel, select, navigate }} />
    </main>
  );
}
