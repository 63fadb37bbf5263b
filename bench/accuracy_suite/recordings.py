"""One program's runs: plain, under ncu and under pcsample. Each is made once, and then kept."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from . import reference
from .comparison import Comparison, compare
from .programs import Program, Subject

Results = list[tuple[Subject, Comparison]]


@dataclass
class Recordings:
    program: Program
    folder: Path
    pcsample: Path
    ncu: str

    def whole(self, period: str) -> Results:
        return self._compare(self._record_whole(period))

    def mixed(self, periods: list[str]) -> Results:
        """The runs at these periods, as one profile."""
        merged = self._path("mixed.db")
        parts = [self._record_whole(period) for period in periods]
        subprocess.run([self.pcsample, "merge", "-fo", merged, *parts], check=True)
        return [
            (subject, replace(found, instructions_ratio=found.instructions_ratio / len(periods)))
            for subject, found in self._compare(merged)
        ]

    def each_alone(self) -> Results:
        """From a run of `--kernels K --period 10` for each subject."""
        results = []
        for pair in self._subjects:
            name = pair[0].name
            options = ["--kernels", pair[0].launches[0].kernel, "--period", "10"]
            profile = self._record(name, options, [name] if self.program.takes_names else [])
            results.append((pair[0], compare(self.pcsample, profile, pair)))
        return results

    def _path(self, ending: str) -> Path:
        return self.folder / f"{self.program.name}.{ending}"

    def _record_whole(self, period: str) -> Path:
        return self._record(f"period_{period}", ["--period", period])

    def _record(self, name: str, options: list[str], arguments: Sequence[str] = ()) -> Path:
        profile = self._path(f"{name}.db")
        if not profile.exists():
            command = [*options, *self.program.command, *arguments]
            subprocess.check_output(
                [self.pcsample, "--no-html", "-o", profile, *command], timeout=180
            )
        return profile

    def _compare(self, profile: Path) -> Results:
        return [(pair[0], compare(self.pcsample, profile, pair)) for pair in self._subjects]

    @cached_property
    def _subjects(self) -> list[tuple[Subject, Subject]]:
        """Each as the two runs of ncu saw it."""
        output = self._path("plain.txt")
        if not output.exists():
            output.write_text(subprocess.check_output(self.program.command, text=True, timeout=180))
        lines = re.findall(r"^(\w+) ([\d.]+)$", output.read_text(), re.MULTILINE)
        printed = {name: float(value) for name, value in lines}

        runs = []
        for number in (1, 2):
            report = self._path(f"{number}.ncu-rep")
            if not report.exists():
                command = self.program.command + self.program.ncu_arguments
                reference.record(self.ncu, self.program.ncu_options, command, report)
            runs.append(self.program.subjects(reference.read(self.ncu, report), printed))
        return list(zip(*runs, strict=True))
