"""A little GPU work in each Python stack: python_stacks.py NAME. It prints `done 1` at the end.

Each imports its own packages, so that the others need not be installed.
"""

import sys
import time
from collections.abc import Callable

SECONDS = 0.5


def repeat(step: Callable[[], object], wait: Callable[[], object]) -> None:
    """The first step, which compiles, is not timed."""
    step()
    wait()
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        step()
        wait()


def eager() -> None:
    import torch

    square = torch.randn(4096, 4096, device="cuda")

    def step() -> None:
        with torch.cuda.nvtx.range("product"):
            torch.mm(square, square)

    repeat(step, torch.cuda.synchronize)


def compiled() -> None:
    import torch

    values = torch.randn(1 << 26, device="cuda")
    fused = torch.compile(lambda x: x.sin() * x.cos())
    repeat(lambda: fused(values), torch.cuda.synchronize)


def graphed() -> None:
    import torch

    values = torch.randn(1 << 26, device="cuda").sin_()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        values.sin_()
    repeat(graph.replay, torch.cuda.synchronize)


def own_profiler() -> None:
    import torch

    with torch.profiler.profile():
        eager()


def autotuned() -> None:
    import torch
    from triton_waves import waves

    values = torch.randn(1 << 24, device="cuda")
    repeat(lambda: waves[((1 << 24) // 1024,)](values), torch.cuda.synchronize)


def with_cupy() -> None:
    import cupy

    values = cupy.ones(1 << 26, dtype=cupy.float32)
    repeat(lambda: cupy.sin(values), cupy.cuda.runtime.deviceSynchronize)


def with_numba() -> None:
    from numba import cuda

    @cuda.jit(lineinfo=True)  # type: ignore[untyped-decorator]
    def halve(values: list[float]) -> None:
        values[cuda.grid(1)] /= 2

    values = cuda.device_array(1 << 26)
    repeat(lambda: halve[1 << 18, 256](values), cuda.synchronize)


def with_jax() -> None:
    import jax

    values = jax.numpy.ones(1 << 26)
    fused = jax.jit(lambda x: jax.numpy.sin(x) * jax.numpy.cos(x))
    repeat(lambda: fused(values).block_until_ready(), jax.effects_barrier)


STACKS = (eager, compiled, graphed, own_profiler, autotuned, with_cupy, with_numba, with_jax)

if __name__ == "__main__":
    {stack.__name__: stack for stack in STACKS}[sys.argv[1]]()
    print("done 1")
