// Finding: a kernel by its name, and rows by their text.
import { useRef, useState } from "preact/hooks";
import type { KernelEntry, Profile } from "./data";
import { formatCount, formatShare } from "./format";
import type { Kernel, Row } from "./kernel";
import { useKeys } from "./keys";
import { Modal } from "./modal";

const LISTED_KERNELS = 12;

interface KernelFinderProps {
  profile: Profile;
  open: (kernel: KernelEntry) => void;
  close: () => void;
}

/** A name must have each of the words typed. */
export function KernelFinder({ profile, open, close }: KernelFinderProps) {
  const [{ typed, chosen }, setState] = useState({ typed: "", chosen: 0 });
  const words = typed.toLowerCase().split(" ");
  const matches = profile.kernels.filter(({ name }) => {
    return words.every((word) => name.toLowerCase().includes(word));
  });
  const listed = matches.slice(0, LISTED_KERNELS);
  const choose = (kernel: KernelEntry) => {
    open(kernel);
    close();
  };
  const press = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by && listed[chosen + by]) setState({ typed, chosen: chosen + by });
    if (event.key === "Enter" && listed[chosen]) choose(listed[chosen]);
    if (by || event.key === "Enter") event.preventDefault();
  };
  return (
    <Modal kind="finder" close={close}>
      <input
        placeholder="Part of a kernel's name"
        aria-label="Find a kernel"
        onInput={({ currentTarget }) => setState({ typed: currentTarget.value, chosen: 0 })}
        onKeyDown={press}
      />
      <ol>
        {listed.map((kernel, i) => (
          <li aria-current={i === chosen} title={kernel.name} onClick={() => choose(kernel)}>
            <span class="percent">{formatShare(kernel.weighted, profile.weighted)}</span>
            <code>{kernel.name}</code>
          </li>
        ))}
      </ol>
      <p class="aside">
        {formatCount(matches.length)} of {formatCount(profile.kernels.length)} kernels match
      </p>
    </Modal>
  );
}

/** Source before SASS, in any case. An offset finds its instruction. */
export function findRows(kernel: Kernel, typed: string): Row[] {
  if (!typed) return [];
  const wanted = typed.toLowerCase();
  const offset = wanted.startsWith("0x") ? Number(wanted) : undefined;
  const has = (row: Row) => row.text.toLowerCase().includes(wanted);
  return [
    ...kernel.sheets.flatMap((sheet) => sheet.rows.filter(has)),
    ...kernel.instructions.filter((row) => has(row) || row.offset === offset),
  ];
}

interface RowFinderProps {
  typed: string;
  found: Row[];
  selected: Row;
  type: (text: string) => void;
  select: (row: Row) => void;
}

export function RowFinder({ typed, found, selected, type, select }: RowFinderProps) {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current!.select() });
  const at = found.indexOf(selected);
  const press = ({ key, shiftKey }: KeyboardEvent) => {
    if (key === "Escape") input.current!.blur();
    const next = found.at(shiftKey ? Math.max(at, 0) - 1 : (at + 1) % found.length);
    if (key === "Enter" && next) select(next);
  };
  return (
    <label class="find">
      <input
        ref={input}
        value={typed}
        placeholder="Find  /"
        aria-label="Find"
        aria-invalid={typed !== "" && found.length === 0}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={press}
      />
      {typed && <output>{`${at < 0 ? "" : `${at + 1}/`}${found.length}`}</output>}
    </label>
  );
}
