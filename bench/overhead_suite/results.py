"""The figures of all runs, and the comparisons that are made of them."""

from dataclasses import dataclass, field
from math import log, sqrt
from statistics import fmean, median, stdev

from .arms import Figures


@dataclass
class Results:
    runs: dict[str, dict[str, list[Figures]]] = field(default_factory=dict)  # by case and arm

    def add(self, case: str, arm: str, figures: Figures) -> None:
        self.runs.setdefault(case, {}).setdefault(arm, []).append(figures)

    def sampled(self, case: str, arm: str) -> bool:
        return all(figures["sampled"] for figures in self.runs[case][arm])

    def median(self, case: str, arm: str, figure: str) -> float:
        """Not a number if a run lacks the figure, which then breaks every budget that uses it."""
        values = [figures.get(figure) for figures in self.runs[case][arm]]
        present = [value for value in values if value is not None]
        return median(present) if len(present) == len(values) else float("nan")

    def added(self, case: str, arm: str, figure: str) -> float:
        return self.median(case, arm, figure) - self.median(case, "plain", figure)

    def slowdown(self, case: str, arm: str, figure: str = "loop_ms") -> float:
        """In percent of the plain run."""
        return 100 * self.added(case, arm, figure) / self.median(case, "plain", figure)

    def over_bare(self, case: str) -> tuple[float, float]:
        """How much longer the default's loop took than bare CUPTI's in the same round, in percent,
        and two standard errors of that."""
        rounds = zip(self.runs[case]["default"], self.runs[case]["bare"], strict=True)
        excess = [100 * log(ours["loop_ms"] / bare["loop_ms"]) for ours, bare in rounds]
        spread = stdev(excess) if len(excess) > 1 else float("nan")
        return fmean(excess), 2 * spread / sqrt(len(excess))
