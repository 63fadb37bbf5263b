"""Nsight Compute's view of a program's launches."""

import csv
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

INSTRUCTIONS = "smsp__inst_executed.sum"
DURATION = "gpu__time_duration.sum"
DROPPED = "smsp__pcsamp_dropped_bytes"

START = "launch__function_pcs"
STALL_PREFIX = "smsp__pcsamp_warps_issue_stalled_"


@dataclass
class Launch:
    kernel: str  # mangled
    duration_ns: float
    instructions: float
    offsets: Counter[int]
    stalls: Counter[str]


def record(ncu: str, options: list[str], command: list[str], report: Path) -> None:
    """Samples every 256 cycles, and leaves clocks and caches alone."""
    metrics = f"group:smsp__pcsamp_warp_stall_reasons,{INSTRUCTIONS},{DURATION},{DROPPED}"
    sampling = ["--warp-sampling-interval", "3", "--warp-sampling-buffer-size", str(1 << 29)]
    controls = ["--clock-control", "none", "--cache-control", "none"]
    subprocess.run(
        [ncu, "--metrics", metrics, *sampling, *controls, *options, "-fo", report, *command],
        stdout=subprocess.DEVNULL,
        check=True,
        timeout=180,
    )


def instances(cell: str) -> dict[int, int]:
    """Of a metric printed as `TOTAL (KEY: VALUE; ...)`."""
    pairs = re.findall(r"(\w+): (\d+)", cell.replace(",", ""))
    return {int(key, 0): int(value) for key, value in pairs}


def launch_of(cells: dict[str, str]) -> Launch:
    duration, instructions, dropped = (
        float(cells[name].replace(",", "")) for name in (DURATION, INSTRUCTIONS, DROPPED)
    )
    if dropped:
        raise RuntimeError(f"ncu dropped samples of {cells['Kernel Name']}")
    launch = Launch(cells["Kernel Name"], duration, instructions, Counter(), Counter())
    start = instances(cells[START])[0]
    for name, cell in cells.items():
        if name.startswith(STALL_PREFIX):
            for address, count in instances(cell).items():
                launch.offsets[address - start] += count
                launch.stalls[name.removeprefix(STALL_PREFIX)] += count
    return launch


def read(ncu: str, report: Path) -> list[Launch]:
    """In the order in which they ran."""
    layout = ["--csv", "--page", "raw", "--print-metric-instances", "details"]
    spelling = ["--print-kernel-base", "mangled", "--print-units", "base"]
    text = subprocess.check_output([ncu, "-i", report, *layout, *spelling], text=True)
    csv.field_size_limit(len(text))
    _units, *rows = csv.DictReader(text.splitlines())
    return [launch_of(cells) for cells in rows]
