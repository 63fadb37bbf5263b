"""Profiles each program with pcsample and twice with ncu, prints the distances, and judges them."""

import argparse
import re
import subprocess
import sys
from pathlib import Path

from markdown_table import print_table

from . import reference
from .comparison import Comparison, Gap, compare
from .programs import HELD_OUT, Program, Subject, programs

# Each way to run pcsample, with how many points its kernel shares may be off.
ARMS = {"default": ([], 1), "period_10": (["--period", "10"], 3)}

Results = list[tuple[Subject, Comparison]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the recordings; those it has are not redone")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--ncu", default="ncu")
    parser.add_argument("--only", choices=[program.name for program in programs(Path())])
    return parser.parse_args()


def measure(program: Program, arm: str, options: argparse.Namespace) -> Results:
    pcsample = options.build / "bin/pcsample"
    profile = options.folder / f"{program.name}.{arm}.db"
    output = profile.with_suffix(".txt")
    if not output.exists():
        command = [pcsample, "--no-html", "-fo", profile, *ARMS[arm][0], *program.command]
        output.write_text(subprocess.check_output(command, text=True, timeout=180))
    lines = re.findall(r"^(\w+) ([\d.]+)$", output.read_text(), re.MULTILINE)
    printed = {name: float(value) for name, value in lines}

    runs = []
    for number in (1, 2):
        report = options.folder / f"{program.name}.{number}.ncu-rep"
        if not report.exists():
            command = program.command + program.ncu_arguments
            reference.record(options.ncu, program.ncu_options, command, report)
        runs.append(program.subjects(reference.read(options.ncu, report), printed))
    return [(a, compare(pcsample, profile, (a, b))) for a, b in zip(*runs, strict=True)]


def print_distances(title: str, results: Results) -> None:
    def cell(gap: Gap) -> str:
        return f"{gap.distance:.3f} / {gap.beyond_noise:.3f} / {gap.between_ncu_runs:.3f}"

    print_table(
        [title, "launch", "instruction", "line", "stall", "covered", "instructions"],
        [
            [
                subject.name,
                f"{subject.launches[0].duration_ns / 1e3:.0f} us",
                *(cell(gap) for gap in (found.instruction, found.line, found.stall)),
                f"{found.rows_covered} of {found.rows}",
                f"{found.instructions_ratio - 1:+.1%}",
            ]
            for subject, found in results
        ],
    )


def misses(arm: str, results: Results) -> list[str]:
    timed = {s.name: (s.event_ms, found.sm_ns) for s, found in results if s.event_ms}
    event_ms, sm_ns = (sum(times[i] for times in timed.values()) for i in (0, 1))
    checks = {
        f"{name}'s share": 100 * abs(ms / event_ms - ns / sm_ns) <= ARMS[arm][1]
        for name, (ms, ns) in timed.items()
    }
    for subject, found in results:
        name = subject.name
        checks[f"{name}'s instructions executed"] = abs(found.instructions_ratio - 1) <= 0.1
        if arm == "default":
            checks[f"{name}'s distance by line"] = found.line.beyond_noise <= 0.05
            checks[f"{name}'s top line and stall"] = found.line.same_top and found.stall.same_top
        else:
            checks[f"{name}'s distance by instruction"] = found.instruction.beyond_noise <= 0.03
    covered = sum(found.rows_covered - 0.9 * found.rows for _, found in results)
    checks["the intervals' coverage"] = covered >= 0
    return [f"{arm}: {what}" for what, met in checks.items() if not met]


def main() -> int:
    options = parse_options()
    options.folder.mkdir(parents=True, exist_ok=True)
    chosen = [one for one in programs(options.build.resolve()) if options.only in (None, one.name)]
    print("Distances are: from ncu / that, beyond noise / between two ncu runs.\n")
    missed = []
    for arm in ARMS:
        results = [result for program in chosen for result in measure(program, arm, options)]
        print_distances(arm, [one for one in results if one[0].name not in HELD_OUT])
        print_distances(f"{arm}, held out", [one for one in results if one[0].name in HELD_OUT])
        missed += misses(arm, results)
    for miss in missed:
        print("Missed:", miss)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
