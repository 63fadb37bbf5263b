"""The ways to run a program: plain, under pcsample, and under each peer."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

# What one run measured, by name. `sampled` is 1 if the arm really sampled all of it.
Figures = dict[str, float]
Arm = Callable[[list[str], Path], Figures]

TIMEOUT_S = 400


def execute(command: list[str], folder: Path, **variables: str) -> Figures:
    """Runs a command, and reads the `NAME VALUE` lines that it prints."""
    begin = time.monotonic()
    done = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
        check=False,
    )
    took_ms = 1e3 * (time.monotonic() - begin)
    figures = {"exit_ms": took_ms, "report_ms": took_ms, "status": float(done.returncode)}
    for line in done.stdout.splitlines():
        name, _, value = line.partition(" ")
        if name.isidentifier() and value.replace(".", "", 1).lstrip("-").isdigit():
            figures[name] = float(value)
    return figures


@dataclass
class Arms:
    build: Path
    toolkit: Path
    scratch: Path

    def run(self, name: str, command: list[str]) -> Figures:
        arm: Arm = getattr(self, name)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            figures = arm(command, Path(folder))
        figures["sampled"] = float(bool(figures["sampled"]) and figures["status"] == 0)
        return figures

    def plain(self, command: list[str], folder: Path) -> Figures:
        return execute(command, folder) | {"sampled": 1}

    def default(self, command: list[str], folder: Path) -> Figures:
        return self._pcsample(command, folder)

    def period_10(self, command: list[str], folder: Path) -> Figures:
        return self._pcsample(["--period", "10", *command], folder)

    def _pcsample(self, words: list[str], folder: Path) -> Figures:
        pcsample = str(self.build / "bin/pcsample")
        figures = execute([pcsample, *words], folder)
        report = json.loads(
            subprocess.check_output([pcsample, "report", "--format", "json"], cwd=folder)
        )
        ledger = report["overhead"]["ledger"]
        return figures | {
            "sampled": report["complete"] and report["samples"]["shown"] > 0,
            "exit_ms": report["run"]["wall_ns"] / 1e6,
            "stated_ms": report["overhead"]["added_ns"] / 1e6,
            **{f"ledger_{name}": value for name, value in ledger.items()},
        }

    def bare(self, command: list[str], folder: Path) -> Figures:
        library = self.build / "bench/bin/libbare_cupti.so"
        figures = execute(command, folder, CUDA_INJECTION64_PATH=str(library))
        return figures | {"sampled": figures.get("bare_samples", 0)}

    def nvidia_defaults(self, command: list[str], folder: Path) -> Figures:
        return self._nvidia(command, folder, "")

    def nvidia(self, command: list[str], folder: Path) -> Figures:
        """NVIDIA's sample at a period that it can sustain."""
        return self._nvidia(command, folder, "--sampling-period 17")

    def _nvidia(self, command: list[str], folder: Path, options: str) -> Figures:
        library = str(self.nvidia_library)
        figures = execute(command, folder, CUDA_INJECTION64_PATH=library, INJECTION_PARAM=options)
        return figures | {"sampled": sum(path.stat().st_size for path in folder.glob("*.dat"))}

    @cached_property
    def nvidia_library(self) -> Path:
        """Builds `pc_sampling_continuous` from the toolkit's own copy of its source."""
        cupti = self.toolkit / "extras/CUPTI"
        library = self.scratch / "libpc_sampling_continuous.so"
        includes = [self.toolkit / "include", cupti / "include", cupti / "samples/common"]
        libraries = [self.toolkit / "lib64", cupti / "lib64"]
        subprocess.run(
            ["g++", "-O2", "-w", "-shared", "-fPIC", "-pthread", "-o", library]
            + [cupti / "samples/pc_sampling_continuous/pc_sampling_continuous.cpp"]
            + [f"-I{path}" for path in includes]
            + [f"-L{path}" for path in [*libraries, self.toolkit / "lib64/stubs"]]
            + [f"-Wl,-rpath,{path}" for path in libraries]
            + ["-lcuda", "-lcupti", "-lpcsamplingutil"],
            check=True,
        )
        return library

    def ncu(self, command: list[str], folder: Path) -> Figures:
        ncu = shutil.which("ncu") or str(self.toolkit / "bin/ncu")
        metrics = "group:smsp__pcsamp_warp_stall_reasons"
        options = ["--clock-control", "none", "--metrics", metrics, "-o", "report"]
        figures = execute([ncu, *options, *command], folder)
        return figures | {"sampled": (folder / "report.ncu-rep").exists()}

    def proton(self, command: list[str], folder: Path) -> Figures:
        figures = execute([*command, "--proton"], folder)
        return figures | {"sampled": figures.get("proton_sampled", 0)}
