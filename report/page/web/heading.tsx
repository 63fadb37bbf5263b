// What stands above a kernel's panes: its name, switches, figures and legend.
import type { ComponentChildren } from "preact";
import type { Profile } from "./data";
import { formatShare } from "./format";
import type { Kernel } from "./kernel";

/** The legend has room only for families with this share of the kernel. */
const LEAST_FAMILY = 0.005;

interface Props {
  profile: Profile;
  kernel: Kernel;
}

function Legend({ profile, kernel }: Props) {
  const entry = (name: string, family: number) =>
    kernel.block.families[family]! >= LEAST_FAMILY * kernel.weighted && (
      <li>
        <i class={`swatch family-${family}`} />
        {name}
      </li>
    );
  return <ul class="legend">{profile.families.map(entry)}</ul>;
}

export function ChargeSwitch({ kernel, charge }: { kernel: Kernel; charge: (c: boolean) => void }) {
  const { causes, causeGap } = kernel.block;
  const why = causes
    ? "Charge each wait to the instruction that it waits for"
    : `Not here: ${causeGap || "no instruction waits for another"}`;
  return (
    <span class="switch">
      <button
        aria-pressed={!kernel.caused}
        title="Charge each wait to the instruction that waits"
        onClick={() => charge(false)}
      >
        Waits here
      </button>
      <button
        aria-pressed={kernel.caused}
        disabled={!causes}
        title={why}
        onClick={() => charge(true)}
      >
        Caused here
      </button>
    </span>
  );
}

/** `children` are its controls. */
export function Heading({ profile, kernel, children }: Props & { children: ComponentChildren }) {
  const share = {
    label: "Of the run",
    value: formatShare(kernel.weighted, profile.weighted),
    meaning: "Its share of the run's SM time",
  };
  return (
    <header>
      <div>
        <a href="#">Overview</a>
        <h1 title={kernel.block.fullName}>{kernel.name}</h1>
        {children}
      </div>
      <div>
        <dl class="facts">
          {[share, ...kernel.facts].map(({ label, value, meaning }) => (
            <div title={meaning}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <Legend profile={profile} kernel={kernel} />
      </div>
    </header>
  );
}
