// The panel under the panes, and its tabs.
import { AdviceList } from "./advice";
import type { Profile } from "./data";
import { Detail } from "./detail";
import { Icicle } from "./icicle";
import type { Kernel, Row } from "./kernel";
import { useKeys } from "./keys";
import type { Navigate } from "./route";

const TABS = [
  { panel: undefined, label: "Selection" },
  { panel: "advice", label: "Advice" },
  { panel: "inlining", label: "Inlining" },
];

interface Props {
  profile: Profile;
  kernel: Kernel;
  row: Row;
  /** As in the route. */
  panel?: string;
  select: (row: Row) => void;
  navigate: Navigate;
}

export function Panel({ profile, kernel, row, panel, select, navigate }: Props) {
  const open = Math.max(
    0,
    TABS.findIndex((tab) => tab.panel === panel),
  );
  useKeys({ p: () => navigate({ panel: TABS[(open + 1) % TABS.length]!.panel }) });
  const contents = [
    <Detail {...{ profile, kernel, row, select }} />,
    <section>
      <AdviceList {...{ kernel, navigate }} />
    </section>,
    <section>
      <Icicle {...{ profile, navigate }} nodes={kernel.icicle} whole={kernel.weighted} />
    </section>,
  ];
  return (
    <footer class="panel">
      <nav>
        {TABS.map((tab, i) => (
          <button aria-current={i === open} onClick={() => navigate({ panel: tab.panel })}>
            {tab.label}
            {tab.panel === "advice" && kernel.advice.length > 0 && <b>{kernel.advice.length}</b>}
          </button>
        ))}
      </nav>
      {contents[open]}
      {kernel.block.sharpen && (
        <p class="sharpen">
          <span>At this period, shares within a kernel can be biased. For sharp ones, run</span>
          <code title={kernel.block.sharpen}>{kernel.block.sharpen}</code>
        </p>
      )}
    </footer>
  );
}
