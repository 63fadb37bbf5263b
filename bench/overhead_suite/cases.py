"""What is run, under which arms, and how often."""

import sys
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

# A shared host's speed drifts, so the arms that are compared most closely run one after the other.
EVERY_ARM = ("plain", "default", "bare", "period_10", "nvidia", "nvidia_defaults", "trace")
# Many runs of these two alone show how much of a difference between them is noise.
PAIRED = ("default", "bare")


class Kind(Enum):
    GPU_BOUND = "gpu_bound"
    LAUNCH_BOUND = "launch_bound"
    MIXED = "mixed"
    PYTORCH = "pytorch"
    OTHER = "other"  # serves a target of its own


@dataclass(frozen=True)
class Case:
    name: str
    kind: Kind
    count: int  # sized so that the process lasts a little over 2 s on an H100
    rounds: int
    arms: tuple[str, ...] = EVERY_ARM
    workload: str = ""  # if it is not the name
    limit_s: int = 40

    def command(self, build: Path) -> list[str]:
        workload = self.workload or self.name
        if workload == "pytorch":
            script = Path(__file__).resolve().parent.parent / "train_step.py"
            return [sys.executable, str(script), str(self.count)]
        return [str(build / "kernels/bin/workloads"), workload, str(self.count)]


# Work that the host paces varies most from run to run, so it gets the most rounds.
CASES = (
    Case("memory_bound", Kind.GPU_BOUND, 2400, 2),
    Case("compute_bound", Kind.GPU_BOUND, 1700, 2),
    Case("matrix_products", Kind.GPU_BOUND, 550, 2),
    Case("eight_streams", Kind.GPU_BOUND, 7500, 2),
    Case("runtime_graph", Kind.GPU_BOUND, 1550, 2),
    Case("tiny_launches", Kind.LAUNCH_BOUND, 400_000, 7),
    Case("four_threads", Kind.LAUNCH_BOUND, 40_000, 5),
    Case("synchronized_launches", Kind.MIXED, 48_000, 2),
    Case("allocations", Kind.MIXED, 100_000, 3),
    Case("hydro", Kind.MIXED, 2600, 2),
    Case("pytorch", Kind.PYTORCH, 150, 5, ("plain", "default", "bare", "period_10", "trace")),
    Case("tiny_launches_paired", Kind.OTHER, 100_000, 23, PAIRED, "tiny_launches"),
    Case("four_threads_paired", Kind.OTHER, 12_000, 20, PAIRED, "four_threads"),
    Case("pytorch_paired", Kind.OTHER, 150, 8, PAIRED, "pytorch"),
    Case("pytorch_proton", Kind.OTHER, 2, 1, ("proton",), "pytorch"),
    Case("one_launch", Kind.OTHER, 0, 7, EVERY_ARM[:5], "compute_bound"),
    Case("1000_launches", Kind.OTHER, 999, 2, ("plain", "default", "period_10"), "compute_bound"),
    Case("2_launches", Kind.OTHER, 1, 1, ("plain", "ncu"), "compute_bound"),
    Case("22_launches", Kind.OTHER, 21, 1, ("plain", "ncu"), "compute_bound"),
    Case("hydro_soak", Kind.OTHER, 200, 1, ("default",), limit_s=260),
)
