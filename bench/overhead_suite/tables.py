"""Prints results as Markdown tables."""

from markdown_table import print_table

from .cases import CASES, EVERY_ARM, PAIRED, Kind
from .results import Results
from .targets import Check, ncu_added_ms


def print_slowdowns(results: Results) -> None:
    def cell(case: str, arm: str, figure: str) -> str:
        if arm not in results.runs[case]:
            return ""
        if not results.sampled(case, arm):
            return "failed"
        if arm == "plain":
            return f"{results.median(case, arm, figure):.0f} ms"
        if figure == "exit_ms":
            return f"{results.added(case, arm, figure):+.0f} ms"
        return f"{results.slowdown(case, arm):+.1f}%"

    rows = [(case.name, "loop_ms") for case in CASES if case.kind is not Kind.OTHER]
    rows.append(("one_launch", "exit_ms"))
    print_table(
        ["case", *EVERY_ARM],
        [
            [case, *(cell(case, arm, figure) for arm in EVERY_ARM)]
            for case, figure in rows
            if case in results.runs
        ],
    )
    for name in (case.name for case in CASES if case.arms == PAIRED):
        if name in results.runs and all(results.sampled(name, arm) for arm in PAIRED):
            excess, margin = results.over_bare(name)
            print(f"{name}: the default takes {excess:+.1f}% ± {margin:.1f} over bare CUPTI.\n")
    if {"pytorch", "pytorch_proton"} <= results.runs.keys():
        steps = {case.name: case.count for case in CASES}
        plain, proton = (
            results.median(case, arm, "loop_ms") / steps[case]
            for case, arm in (("pytorch", "plain"), ("pytorch_proton", "proton"))
        )
        print(f"A PyTorch step takes {plain:.1f} ms plain, and {proton:.0f} ms under Proton.\n")
    if {"2_launches", "22_launches"} <= results.runs.keys():
        print(f"ncu would add {ncu_added_ms(results, 1000) / 1e3:.0f} s to 1,000 launches.\n")


def print_checks(checks: list[Check]) -> None:
    print_table(
        ["target", "case", "measured", "limit", ""],
        [
            [
                check.target,
                check.case,
                f"{check.value:.1f} {check.unit}",
                f"{check.limit:.1f}",
                check.verdict,
            ]
            for check in checks
        ],
    )
