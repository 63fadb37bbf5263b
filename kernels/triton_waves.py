"""A Triton kernel with two autotuned variants, nearly all of whose time is on one line."""

import triton
import triton.language as tl


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (2, 8)], key=[])  # type: ignore[untyped-decorator]
@triton.jit  # type: ignore[untyped-decorator]
def waves(source: tl.tensor) -> None:
    places = source + tl.program_id(0) * 1024 + tl.arange(0, 1024)
    values = tl.load(places)
    for _ in tl.static_range(256):
        values = values * values - 0.5  # hot
    tl.store(places, values)
