"""Judges results against the budgets. docs/overhead.md gives each target in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from .cases import CASES, Case, Kind
from .results import Results

Budgets = dict[str, float]
BROKEN = "BROKEN"


@dataclass(frozen=True)
class Check:
    target: str
    case: str
    value: float
    limit: float
    unit: str
    # Where bare CUPTI itself is over the limit: the miss is shown, and this is what must hold.
    floor: float = 0

    @property
    def verdict(self) -> str:
        if self.value <= self.limit:
            return "met"
        return "missed, as by bare CUPTI" if self.value <= self.floor else BROKEN


def default_slowdown(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    bare = results.slowdown(case.name, "bare")
    if case.kind is Kind.GPU_BOUND:
        limit = max(budgets["gpu_bound_percent"], bare + budgets["gpu_bound_points_over_bare"])
    elif case.kind is Kind.LAUNCH_BOUND:
        peer = budgets["share_of_nvidia"] * results.slowdown(case.name, "nvidia")
        limit = max(peer, bare + budgets["points_over_bare"])
    elif case.kind is Kind.PYTORCH:
        limit = max(budgets["pytorch_percent"], bare + budgets["points_over_bare"])
    else:
        return
    yield Check("default, loop", case.name, results.slowdown(case.name, "default"), limit, "%")


def period_10(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    """Compares the time from context creation to the end of the work, which holds every window
    but not the noise of CUDA's start, and sets it against the whole plain run."""
    run_ms = max(results.median(case.name, "plain", "exit_ms"), budgets["least_run_ms"])
    added_ms = results.added(case.name, "period_10", "work_ms")
    added_ms -= results.added(case.name, "default", "work_ms")
    limit = budgets["period_10_percent"]
    if case.kind is not Kind.GPU_BOUND:
        launches = results.median(case.name, "period_10", "ledger_launches")
        limit += 100 * budgets["period_10_launch_us"] * launches / 1e3 / run_ms
    yield Check("--period 10 over default", case.name, 100 * added_ms / run_ms, limit, "%")


def tracing(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    if case.kind is Kind.GPU_BOUND:
        added = results.slowdown(case.name, "trace") - results.slowdown(case.name, "default")
        yield Check("--trace over default", case.name, added, budgets["trace_percent"], "%")
    elif case.name == "tiny_launches":
        traced_ms, default_ms = (
            results.median(case.name, arm, "loop_ms") for arm in ("trace", "default")
        )
        each_us = 1e3 * (traced_ms - default_ms) / case.count
        limit_us = budgets["trace_launch_us"]
        yield Check("--trace over default", case.name, each_us, limit_us, "us a launch")


def stated_overhead(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    for arm in ("default", "period_10", "trace"):
        added_ms = results.added(case.name, arm, "cuda_ms")
        measured = 100 * added_ms / results.median(case.name, "plain", "exit_ms")
        stated_ms = results.median(case.name, arm, "stated_ms")
        stated = 100 * stated_ms / (results.median(case.name, arm, "exit_ms") - stated_ms)
        limit = max(budgets["stated_points"], budgets["stated_share"] * measured)
        yield Check(f"stated - measured, {arm}", case.name, abs(stated - measured), limit, "points")


def helper_cpu(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    """All of it is set against the time that the GPU had work."""
    cpu_ms = results.median(case.name, "default", "ledger_helper_cpu_ns") / 1e6
    share = 100 * cpu_ms / results.median(case.name, "default", "work_ms")
    yield Check("helper CPU", case.name, share, budgets["helper_cpu_percent"], "% of a core")


def host_memory(case: Case, results: Results, budgets: Budgets) -> Iterator[Check]:
    added_mb = results.added(case.name, "default", "peak_resident_mb")
    cubins_mb = results.median(case.name, "default", "ledger_cubin_bytes") / 1e6
    limit_mb = budgets["host_mb"] + cubins_mb
    bare_mb = results.added(case.name, "bare", "peak_resident_mb")
    floor_mb = budgets["host_share_of_bare"] * bare_mb + cubins_mb
    yield Check("host memory", case.name, added_mb, limit_mb, "MB", floor_mb)


def fixed_cost(results: Results, budgets: Budgets) -> Check:
    default, bare, nvidia = (
        results.added("one_launch", arm, "exit_ms") for arm in ("default", "bare", "nvidia")
    )
    limit = max(budgets["share_of_nvidia"] * nvidia, bare + budgets["fixed_ms_over_bare"])
    return Check("fixed cost", "one_launch", default, limit, "ms")


def ncu_added_ms(results: Results, launches: int) -> float:
    few, more = (results.added(f"{count}_launches", "ncu", "report_ms") for count in (2, 22))
    return few + (more - few) / (22 - 2) * (launches - 2)


def judge(results: Results, budgets: Budgets) -> list[Check]:
    checks = []
    for name, arms in results.runs.items():
        failed = sum(not results.sampled(name, arm) for arm in arms if arm != "nvidia_defaults")
        checks.append(Check("arms that did not sample", name, failed, 0, ""))
    for target in (default_slowdown, period_10, tracing, stated_overhead, helper_cpu, host_memory):
        for case in CASES:
            if case.kind is not Kind.OTHER and case.name in results.runs:
                checks.extend(target(case, results, budgets))
    if "one_launch" in results.runs:
        checks.append(fixed_cost(results, budgets))
    if {"2_launches", "22_launches", "1000_launches"} <= results.runs.keys():
        limit = budgets["share_of_ncu"] * ncu_added_ms(results, 1000)
        for arm in ("default", "period_10"):
            added_ms = results.added("1000_launches", arm, "report_ms")
            checks.append(Check(f"until the report, {arm}", "1000_launches", added_ms, limit, "ms"))
    if "hydro_soak" in results.runs:
        late, early = (
            results.median("hydro_soak", "default", f"{when}_resident_mb")
            for when in ("peak", "early")
        )
        checks.append(Check("memory growth", "hydro_soak", late - early, budgets["flat_mb"], "MB"))
    return checks
