"""The programs that are profiled, and which of their kernels stands for what."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from .reference import Launch

# Nothing is tuned to these.
HELD_OUT = {"unbalanced_barrier", "uncoalesced", "cub_scan", "cublas_bf16", "torch_layer_norm"}

HOTSPOTS_LAUNCHES = 40
MARKER = "spin_kernel"  # which library_kernels.py puts before each operation


@dataclass
class Subject:
    name: str
    launches: list[Launch]  # of its one kernel, as ncu saw them
    launches_in_run: int
    event_ms: float | None = None  # if it fills the GPU and has no gaps


@dataclass
class Program:
    name: str
    command: list[str]
    ncu_options: list[str]
    ncu_arguments: list[str]
    # From ncu's launches, and the `NAME VALUE` lines that the program prints.
    subjects: Callable[[list[Launch], dict[str, float]], list[Subject]]


def hotspots_subjects(launches: list[Launch], printed: dict[str, float]) -> list[Subject]:
    times = {name.removesuffix("_ms"): value for name, value in printed.items()}
    return [
        Subject(name, [one for one in launches if name in one.kernel], HOTSPOTS_LAUNCHES, time_ms)
        for name, time_ms in times.items()
    ]


def library_subjects(launches: list[Launch], printed: dict[str, float]) -> list[Subject]:
    """Each operation's kernel with the longest launch."""
    groups = groupby(launches, lambda launch: MARKER in launch.kernel)
    operations = [list(group) for is_marker, group in groups if not is_marker]
    subjects = []
    for (name, repeats), operation in zip(printed.items(), operations, strict=True):
        kernel = max(operation, key=lambda launch: launch.duration_ns).kernel
        own = [launch for launch in operation if launch.kernel == kernel]
        subjects.append(Subject(name, own, len(own) * int(repeats)))
    return subjects


def programs(build: Path) -> list[Program]:
    script = Path(__file__).resolve().parent.parent / "library_kernels.py"
    return [
        Program(
            "hotspots",
            [str(build / "kernels/bin/hotspots")],
            ["--kernel-id", ":::3"],
            [],
            hotspots_subjects,
        ),
        Program(
            "libraries",
            [sys.executable, str(script)],
            ["--profile-from-start", "off"],
            ["--once"],
            library_subjects,
        ),
    ]
