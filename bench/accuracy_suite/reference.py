"""Nsight Compute's view of a program's launches."""

import csv
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

INSTRUCTIONS = "smsp__inst_executed.sum"
DURATION = "gpu__time_duration.sum"
DROPPED = "smsp__pcsamp_dropped_bytes"

# Its column headings, where they differ from CUPTI's names.
STALL_NAMES = {
    "dispatch": "dispatch_stall",
    "imc": "imc_miss",
    "lg": "lg_throttle",
    "long_sb": "long_scoreboard",
    "math": "math_pipe_throttle",
    "mio": "mio_throttle",
    "no_inst": "no_instructions",
    "short_sb": "short_scoreboard",
    "sleep": "sleeping",
    "tex": "tex_throttle",
}


@dataclass
class Launch:
    kernel: str  # mangled
    duration_ns: float
    instructions: float
    offsets: Counter[int]
    stalls: Counter[str]


def record(ncu: str, options: list[str], command: list[str], report: Path) -> None:
    """Samples every 1,024 cycles, with clocks and caches left as the program has them."""
    metrics = f"group:smsp__pcsamp_warp_stall_reasons,{INSTRUCTIONS},{DURATION},{DROPPED}"
    sampling = ["--warp-sampling-interval", "5", "--warp-sampling-buffer-size", str(1 << 28)]
    controls = ["--clock-control", "none", "--cache-control", "none"]
    subprocess.run(
        [ncu, "--metrics", metrics, *sampling, *controls, *options, "-fo", report, *command],
        stdout=subprocess.DEVNULL,
        check=True,
        timeout=180,
    )


def read(ncu: str, report: Path) -> list[Launch]:
    """In the order in which they ran."""

    def page(*options: str) -> list[list[str]]:
        common = ["--csv", "--print-kernel-base", "mangled", "--print-units", "base"]
        text = subprocess.check_output([ncu, "-i", report, *common, "--page", *options], text=True)
        return list(csv.reader(text.splitlines()))

    launches = []
    heading, _units, *rows = page("raw")
    for row in rows:
        cells = dict(zip(heading, row, strict=True))
        duration, instructions, dropped = (
            float(cells[name].replace(",", "")) for name in (DURATION, INSTRUCTIONS, DROPPED)
        )
        if dropped:
            raise RuntimeError(f"ncu dropped samples of {cells['Kernel Name']}")
        launches.append(Launch(cells["Kernel Name"], duration, instructions, Counter(), Counter()))

    remaining = iter(launches)
    for row in page("source", "--print-source", "sass"):
        if row[0] == "Kernel Name":
            launch, start = next(remaining), None
            if row[1] != launch.kernel:
                raise RuntimeError(f"ncu lists {row[1]} where {launch.kernel} ran")
        elif row[0] == "Address":
            heading = row
        else:
            start = start or int(row[0], 16)
            for name, cell in zip(heading, row, strict=True):
                if name.startswith("stall_") and "Not Issued" not in name:
                    stall, count = name.removeprefix("stall_"), int(cell.replace(",", ""))
                    launch.offsets[int(row[0], 16) - start] += count
                    launch.stalls[STALL_NAMES.get(stall, stall)] += count
    return launches
