"""The ways to run a program: plain, under pcsample, and under each peer."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# What one run measured, by name. `sampled` is 1 if the arm really sampled all of it.
Figures = dict[str, float]


@dataclass(frozen=True)
class Job:
    command: list[str]
    folder: Path  # empty, and removed afterwards
    limit_s: int

    def execute(self, *before: str, after: tuple[str, ...] = (), **variables: str) -> Figures:
        """Runs the command between other words, and reads the `NAME VALUE` lines that it prints."""
        begin = time.monotonic()
        done = subprocess.run(
            ["timeout", "-s", "KILL", str(self.limit_s), *before, *self.command, *after],
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        took_ms = 1e3 * (time.monotonic() - begin)
        figures = {"exit_ms": took_ms, "report_ms": took_ms, "status": float(done.returncode)}
        for name, value in re.findall(r"^(\w+) (-?[\d.]+)$", done.stdout, re.MULTILINE):
            figures[name] = float(value)
        # Python's imports vary by more than any arm costs, and they make no CUDA call.
        late_ms = figures.pop("late_import_ms", 0)
        figures["import_ms"] = figures.pop("cuda_begins_ms", 1e3 * begin) - 1e3 * begin + late_ms
        if "work_ms" in figures:
            figures["work_ms"] -= late_ms
        for line in done.stderr.splitlines():
            if line.startswith("Loss"):
                print(line, file=sys.stderr)
        return figures


@dataclass
class Arms:
    build: Path
    toolkit: Path
    scratch: Path

    def run(self, name: str, command: list[str], limit_s: int) -> Figures:
        arm: Callable[[Job], Figures] = getattr(self, name)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            figures = arm(Job(command, Path(folder), limit_s))
        figures["sampled"] = float(bool(figures["sampled"]) and figures["status"] == 0)
        figures["cuda_ms"] = figures["exit_ms"] - figures["import_ms"]
        return figures

    def plain(self, job: Job) -> Figures:
        return job.execute() | {"sampled": 1}

    def default(self, job: Job) -> Figures:
        return self._pcsample(job)

    def period_10(self, job: Job) -> Figures:
        return self._pcsample(job, "--period", "10")

    def trace(self, job: Job) -> Figures:
        return self._pcsample(job, "--trace")

    def _pcsample(self, job: Job, *options: str) -> Figures:
        pcsample = str(self.build / "bin/pcsample")
        figures = job.execute(pcsample, *options)
        if figures["status"] != 0:
            return figures | {"sampled": 0}
        report = json.loads(
            subprocess.check_output([pcsample, "report", "--format", "json"], cwd=job.folder)
        )
        ledger = report["overhead"]["ledger"]
        return figures | {
            "sampled": report["complete"] and report["samples"]["shown"] > 0,
            "exit_ms": report["run"]["wall_ns"] / 1e6,
            "stated_ms": report["overhead"]["added_ns"] / 1e6,
            **{f"ledger_{name}": value for name, value in ledger.items()},
        }

    def bare(self, job: Job) -> Figures:
        library = self.build / "bench/bin/libbare_cupti.so"
        figures = job.execute(CUDA_INJECTION64_PATH=str(library))
        return figures | {"sampled": figures.get("bare_samples", 0)}

    def nvidia_defaults(self, job: Job) -> Figures:
        return self._nvidia(job, "")

    def nvidia(self, job: Job) -> Figures:
        """NVIDIA's sample at a period that it can sustain."""
        return self._nvidia(job, "--sampling-period 17")

    def _nvidia(self, job: Job, options: str) -> Figures:
        library = str(self.nvidia_library)
        figures = job.execute(CUDA_INJECTION64_PATH=library, INJECTION_PARAM=options)
        return figures | {"sampled": sum(path.stat().st_size for path in job.folder.glob("*.dat"))}

    @cached_property
    def nvidia_library(self) -> Path:
        """Builds `pc_sampling_continuous` from the toolkit's own copy of its source."""
        cupti = self.toolkit / "extras/CUPTI"
        library = self.scratch / "libpc_sampling_continuous.so"
        includes = [self.toolkit / "include", cupti / "include", cupti / "samples/common"]
        libraries = [self.toolkit / "lib64", cupti / "lib64"]
        subprocess.run(
            ["g++", "-O2", "-w", "-shared", "-fPIC", "-pthread", "-o", str(library)]
            + [f"{cupti}/samples/pc_sampling_continuous/pc_sampling_continuous.cpp"]
            + [f"-I{path}" for path in includes]
            + [f"-L{path}" for path in [*libraries, self.toolkit / "lib64/stubs"]]
            + [f"-Wl,-rpath,{path}" for path in libraries]
            + ["-lcuda", "-lcupti", "-lpcsamplingutil"],
            check=True,
        )
        return library

    def ncu(self, job: Job) -> Figures:
        ncu = shutil.which("ncu") or str(self.toolkit / "bin/ncu")
        metrics = "group:smsp__pcsamp_warp_stall_reasons"
        options = ["--clock-control", "none", "--metrics", metrics, "-o", "report"]
        figures = job.execute(ncu, *options)
        return figures | {"sampled": (job.folder / "report.ncu-rep").exists()}

    def proton(self, job: Job) -> Figures:
        figures = job.execute(after=("--proton",))
        return figures | {"sampled": figures.get("proton_sampled", 0)}
