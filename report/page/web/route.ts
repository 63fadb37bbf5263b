// The view's state, kept in the URL fragment so that links, reloads and Back all work.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { NONE } from "./data";
import { pairOf } from "./kernel";
import type { Kernel, Row } from "./kernel";

/** Browsers refuse a history that changes as fast as a held key repeats. */
const SETTLE_MS = 120;

type Spot = "kernel" | "file" | "line" | "offset";
type Option = "theme" | "charge" | "fold" | "panel" | "find";

/** With no `kernel` the overview shows. A row is chosen by `file` and `line`, or by `offset`. */
export type Route = Partial<Record<Spot | Option, string>>;

/** Moving within a kernel replaces the history entry, so that Back leaves the kernel. */
export type Navigate = (change: Route) => void;

/** A change to a route that forgets its row. */
export const NO_ROW: Route = { file: undefined, line: undefined, offset: undefined };

export function linkTo(route: Route): string {
  const given = Object.entries(route).filter(([, value]) => value);
  return `#${new URLSearchParams(given)}`;
}

const located = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function makeRouter(show: (route: Route) => void) {
  let route = located();
  let timer: number | undefined;
  const write = () => {
    clearTimeout(timer);
    history.replaceState(null, "", linkTo(route));
  };
  const follow = () => {
    // Links know no theme, so the last one chosen is carried over.
    route = { ...located(), theme: located().theme ?? route.theme };
    write();
    show(route);
  };
  const navigate: Navigate = (change) => {
    const next = { ...route, ...change };
    if (next.kernel === route.kernel) {
      clearTimeout(timer);
      timer = window.setTimeout(write, SETTLE_MS);
    } else {
      write();
      history.pushState(null, "", linkTo(next));
    }
    show((route = next));
  };
  return { follow, navigate };
}

export function useRoute(): [Route, Navigate] {
  const [route, setRoute] = useState(located);
  const { follow, navigate } = useMemo(() => makeRouter(setRoute), []);
  useLayoutEffect(() => {
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return [route, navigate];
}

export function routeTo(row: Row): Route {
  if (row.kind === "instruction") return { ...NO_ROW, offset: `${row.offset}` };
  return { ...NO_ROW, file: `${row.file}`, line: `${row.line}` };
}

/** The row that the route names; failing that the hottest line, or instruction if it has none. */
export function rowAt(kernel: Kernel, route: Route): Row {
  const [file, line, offset] = [Number(route.file), Number(route.line), Number(route.offset)];
  const sheet = kernel.sheets.find((candidate) => candidate.file === file);
  const hottestLine = kernel.ranked.line[0]!;
  return (
    sheet?.rows.find((row) => row.line === line) ??
    kernel.instructions.find((row) => row.offset === offset) ??
    (hottestLine.file === NONE ? pairOf(hottestLine).instruction! : hottestLine)
  );
}
