"""Operations of CUB, cuBLAS, PyTorch and Triton for bench/accuracy: library_kernels.py [NAME].

It runs all, or the named one, and prints how often. With --few in place of a name, each runs three
times between the profiler's start and stop, after a marker kernel. No two operations share their
main kernel, and set-up runs on the host.
"""

import sys
from collections.abc import Callable

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def row_softmax(source: tl.tensor, target: tl.tensor, width: tl.constexpr) -> None:
    places = tl.program_id(0) * width + tl.arange(0, width)
    values = tl.load(source + places)
    powers = tl.exp(values - tl.max(values, axis=0))
    tl.store(target + places, powers / tl.sum(powers, axis=0))


def operations() -> dict[str, tuple[Callable[[], object], int]]:
    """Each with the repeats that make it last about 0.2 s on an H100."""
    square = torch.randn(6144, 6144).cuda()
    half = torch.randn(4096, 4096).bfloat16().cuda()
    rows = torch.randn(16384, 1024).cuda()
    result = torch.empty_like(rows)
    small = torch.randn(1 << 21).cuda()
    functions = torch.nn.functional
    return {
        "cub_sort": (lambda: rows.view(-1).sort(), 200),
        "cub_scan": (lambda: rows.view(-1).cumsum(0), 2500),
        "cublas_fp32": (lambda: square @ square, 20),
        "cublas_bf16": (lambda: half @ half, 1000),
        "torch_gelu": (lambda: functions.gelu(small), 20_000),
        "torch_softmax": (lambda: rows.softmax(1), 3000),
        "torch_layer_norm": (lambda: functions.layer_norm(rows, [1024]), 3000),
        "torch_sum": (lambda: rows.sum(0), 5000),
        "triton_softmax": (lambda: row_softmax[(16384,)](rows, result, 1024), 4000),
    }


def main() -> None:
    few = "--few" in sys.argv
    for name, (operation, repeats) in operations().items():
        if sys.argv[1:] not in ([], ["--few"], [name]):
            continue
        for _ in range(2 if few else repeats):
            operation()
        torch.cuda.synchronize()
        print(name, repeats)
        if few:
            with torch.cuda.profiler.profile():
                torch.cuda._sleep(1)
                for _ in range(3):
                    operation()
                torch.cuda.synchronize()


if __name__ == "__main__":
    main()
