"""The programs that are profiled, and which of their kernels stands for what."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from .reference import Launch

# Nothing is tuned to these.
HELD_OUT = {"unbalanced_barrier", "uncoalesced", "cub_scan", "cublas_bf16", "torch_layer_norm"}

MARKER = "spin_kernel"  # which library_kernels.py puts before each operation's runs
MARKED_RUNS = 3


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
    takes_names: bool  # of the subjects to run
    # From ncu's launches, and the `NAME VALUE` lines that the program prints.
    subjects: Callable[[list[Launch], dict[str, float]], list[Subject]]


def timed_subjects(count: int, launches: list[Launch], printed: dict[str, float]) -> list[Subject]:
    """The kernels that have a `NAME_ms` figure, and are launched `count` times each."""
    times = {name.removesuffix("_ms"): value for name, value in printed.items()}
    subjects = [
        Subject(name, [one for one in launches if name in one.kernel], count, time_ms)
        for name, time_ms in times.items()
    ]
    return [subject for subject in subjects if subject.launches]


def library_subjects(launches: list[Launch], printed: dict[str, float]) -> list[Subject]:
    """Each operation's kernel with the longest launch."""
    groups = groupby(launches, lambda launch: MARKER in launch.kernel)
    operations = [list(group) for is_marker, group in groups if not is_marker]
    subjects = []
    for (name, repeats), operation in zip(printed.items(), operations, strict=True):
        kernel = max(operation, key=lambda launch: launch.duration_ns).kernel
        own = [launch for launch in operation if launch.kernel == kernel]
        subjects.append(Subject(name, own, len(own) // MARKED_RUNS * int(repeats)))
    return subjects


def programs(build: Path) -> list[Program]:
    script = Path(__file__).resolve().parent.parent / "library_kernels.py"
    hotspots = [str(build / "kernels/bin/hotspots")]
    occupancy = [str(build / "kernels/bin/workloads"), "changing_occupancy", "200"]
    libraries = [sys.executable, str(script)]
    two_launches = ["--kernel-id", ":::3|4"]
    marked = ["--profile-from-start", "off"]
    return [
        Program("hotspots", hotspots, two_launches, [], True, partial(timed_subjects, 40)),
        Program("occupancy", occupancy, two_launches, [], False, partial(timed_subjects, 200)),
        Program("libraries", libraries, marked, ["--few"], True, library_subjects),
    ]
