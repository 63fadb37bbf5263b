"""A transformer's training steps in eager PyTorch: train_step.py STEPS [--proton]."""

import importlib
import resource
import sys
import time
from pathlib import Path

import torch


def main() -> None:
    steps = int(sys.argv[1])
    print("cuda_begins_ms", 1e3 * time.monotonic())
    torch.zeros(1, device="cuda")
    work_begin = time.monotonic()
    layer = torch.nn.TransformerEncoderLayer(512, 8, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    begin = time.monotonic()
    importlib.import_module("torch._dynamo")  # which the optimizer would do
    print("late_import_ms", 1e3 * (time.monotonic() - begin))
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(32, 128, 512, device="cuda")

    def train(count: int) -> None:
        for _ in range(count):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
        torch.cuda.synchronize()

    if "--proton" in sys.argv:
        proton = importlib.import_module("triton.profiler")
        proton.start("proton", mode="pcsampling")
    train(2)
    begin = time.monotonic()
    train(steps)
    print("loop_ms", 1e3 * (time.monotonic() - begin))
    print("work_ms", 1e3 * (time.monotonic() - work_begin))
    print("peak_resident_mb", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6)
    if "--proton" in sys.argv:
        proton.finalize()
        print("proton_sampled", int("num_samples" in Path("proton.hatchet").read_text()))


if __name__ == "__main__":
    main()
