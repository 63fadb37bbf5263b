"""How far one kernel's profile is from Nsight Compute's."""

import json
import math
import subprocess
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .programs import Subject

Shares = dict[Hashable, float]


def shares_of(counts: Iterable[tuple[Hashable, float]]) -> Shares:
    sums: Shares = defaultdict(float)
    for key, count in counts:
        sums[key] += count
    total = sum(sums.values())
    return {key: count / total for key, count in sums.items()}


def distance(first: Shares, second: Shares) -> float:
    """Total variation: 0 for equal shares, and 1 for disjoint ones."""
    return sum(abs(first.get(key, 0) - second.get(key, 0)) for key in first | second) / 2


@dataclass
class Gap:
    distance: float  # from the mean of the two ncu runs
    between_ncu_runs: float
    beyond_noise: float
    same_top: bool  # or tied, within what the two ncu runs differ by


def gap_of(ours: Shares, raw_samples: int, first: Shares, second: Shares) -> Gap:
    reference = shares_of([*first.items(), *second.items()])
    between = distance(first, second)
    # The mean distance that independent samples give. Lockstep makes the real noise larger, so this
    # errs against pcsample.
    own = sum(math.sqrt(p * (1 - p) / (2 * math.pi * raw_samples)) for p in reference.values())
    measured = distance(ours, reference)
    top = max(ours, key=ours.__getitem__)
    return Gap(
        measured,
        between,
        max(0, measured - math.hypot(own, between / 2)),
        reference.get(top, 0) >= max(reference.values()) - between,
    )


@dataclass
class Comparison:
    instruction: Gap
    line: Gap  # by instruction where there are no lines
    stall: Gap
    # Whether each instruction's 95% interval holds the reference.
    covered: list[bool]
    large_covered: list[bool]  # of those with 1% of the kernel or more, by either tool
    instructions_ratio: float
    sm_ns: float


def compare(pcsample: Path, profile: Path, runs: tuple[Subject, Subject]) -> Comparison:
    def rows(by: str) -> list[Any]:
        options = ["--kernels", runs[0].launches[0].kernel, "--by", by, "--format", "json"]
        return list(
            json.loads(subprocess.check_output([pcsample, "report", profile, *options]))["rows"]
        )

    def reference(
        counts: Callable[[Any], Mapping[Any, int]], key: Callable[[Any], Hashable]
    ) -> list[Shares]:
        return [
            shares_of((key(at), n) for one in run.launches for at, n in counts(one).items())
            for run in runs
        ]

    kernel, instructions = rows("kernel")[0], rows("instruction")
    lines = {row["offset"]: (row["file"], row["line"]) for row in instructions if row["line"]}

    def by_offset(key: Callable[[int], Hashable]) -> Gap:
        ours = shares_of((key(row["offset"]), row["samples"]) for row in instructions)
        return gap_of(ours, kernel["raw_samples"], *reference(lambda one: one.offsets, key))

    stalls = shares_of((row["stall"], row["samples"]) for row in rows("stall"))
    launches = runs[0].launches + runs[1].launches
    truth = shares_of(pair for one in launches for pair in one.offsets.items())
    executed = sum(one.instructions for one in launches) / len(launches) * runs[0].launches_in_run

    def covered(least: float) -> list[bool]:
        pairs = ((row, truth.get(row["offset"], 0)) for row in instructions)
        return [
            row["share_low"] <= share <= row["share_high"]
            for row, share in pairs
            if max(row["share"], share) >= least
        ]

    return Comparison(
        by_offset(lambda offset: offset),
        by_offset(lambda offset: lines.get(offset, offset)),
        gap_of(stalls, kernel["raw_samples"], *reference(lambda one: one.stalls, str)),
        covered(0),
        covered(0.01),
        kernel["warp_instructions"] / executed,
        kernel["sm_ns"],
    )
