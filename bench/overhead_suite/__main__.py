"""Runs the cases with their arms interleaved, prints the tables, and judges the budgets."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from .arms import Arms
from .cases import CASES, Case
from .results import Results
from .tables import print_checks, print_slowdowns
from .targets import BROKEN, judge

HERE = Path(__file__).resolve().parent


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/overhead", description=__doc__)
    names = [case.name for case in CASES]
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="CASE")
    parser.add_argument("--rounds", type=int, help="for every case, instead of its own number")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument(
        "--toolkit", type=Path, default=os.environ.get("CUDA_HOME", "/usr/local/cuda")
    )
    parser.add_argument("--save", type=Path, help="write the figures here as JSON, each round")
    parser.add_argument("--load", type=Path, nargs="+", help="judge saved figures; run nothing")
    return parser.parse_args()


def measure(case: Case, rounds: int, arms: Arms, results: Results, save: Path | None) -> None:
    # The first run reads the program's libraries from disk.
    if "plain" in case.arms:
        arms.run("plain", case.command(arms.build), case.limit_s)
    for turn in range(rounds):
        # Each round starts with another arm, so that no arm always follows the same one.
        first = turn % len(case.arms)
        for arm in case.arms[first:] + case.arms[:first]:
            # At its defaults NVIDIA's sample mostly fails, which one run shows.
            if arm != "nvidia_defaults" or turn == 0:
                results.add(case.name, arm, arms.run(arm, case.command(arms.build), case.limit_s))
        if save:
            save.write_text(json.dumps(results.runs, indent=1))


def main() -> int:
    options = parse_options()
    results = Results()
    for path in options.load or []:
        results.runs |= json.loads(path.read_text())
    with tempfile.TemporaryDirectory() as scratch:
        arms = Arms(options.build.resolve(), options.toolkit, Path(scratch))
        for case in [] if options.load else CASES:
            if case.name not in options.only:
                continue
            print(f"running {case.name}", file=sys.stderr, flush=True)
            measure(case, options.rounds or case.rounds, arms, results, options.save)

    checks = judge(results, json.loads((HERE / "budgets.json").read_text()))
    print_slowdowns(results)
    print_checks(checks)
    return 0 if checks and all(check.verdict != BROKEN for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
