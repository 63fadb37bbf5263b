// The view's state, kept in the URL fragment so that links, reloads and Back all work.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { NO_FILE } from "./data";
import { hasCode, pairOf } from "./kernel";
import type { Kernel, Row } from "./kernel";

/** With no `kernel` the overview shows. A row is chosen by `offset`, or by `file` and `line`. */
export type Route = Partial<Record<"kernel" | "file" | "line" | "offset" | "theme", string>>;

/** Moving within a kernel replaces the history entry, so that Back leaves the kernel. */
export type Navigate = (route: Route) => void;

const current = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute(): [Route, Navigate] {
  const [route, setRoute] = useState(current);
  const theme = useRef(route.theme);
  const enter = (step: "pushState" | "replaceState", wanted: Route) => {
    // Links know no theme, so the last one chosen is carried over.
    theme.current = wanted.theme ?? theme.current;
    const next = theme.current ? { ...wanted, theme: theme.current } : wanted;
    history[step](null, "", `#${new URLSearchParams(next)}`);
    setRoute(next);
  };
  useLayoutEffect(() => {
    const follow = () => enter("replaceState", current());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const navigate: Navigate = (next) =>
    enter(next.kernel === route.kernel ? "replaceState" : "pushState", next);
  return [route, navigate];
}

export function routeTo(kernel: Kernel, row: Row): Route {
  const at =
    row.kind === "line" ? { file: `${row.file}`, line: `${row.line}` } : { offset: `${row.offset}` };
  return { kernel: `${kernel.id}`, ...at };
}

/** The row that the route names; failing that the hottest line, or instruction if it has none. */
export function rowAt(kernel: Kernel, { offset, file, line }: Route): Row {
  const sheet = kernel.sheets.find((candidate) => `${candidate.file}` === file);
  const hottestLine = kernel.ranked.line[0]!;
  return (
    sheet?.rows.find((row) => hasCode(row) && `${row.line}` === line) ??
    kernel.instructions.find((row) => `${row.offset}` === offset) ??
    (hottestLine.file === NO_FILE ? pairOf(hottestLine).instruction : hottestLine)
  );
}
