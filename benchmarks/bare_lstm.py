"""Times a training step of a bare `nn.LSTM` with PyTorch's own threads, in a process of its own."""

import json
import sys
import time

import torch

device, (length, cases, features, width) = sys.argv[1], map(int, sys.argv[2:])
inputs, lstm = torch.randn(length, cases, features, device=device), torch.nn.LSTM(features, width, device=device)
optimiser, ticks = torch.optim.Adam(lstm.parameters(), fused=True), []
for _ in range(111):
    optimiser.zero_grad()
    (loss := lstm(inputs)[0].square().mean()).backward()
    optimiser.step()
    loss.item()
    ticks.append(time.perf_counter())
print(json.dumps({"seconds": (ticks[-1] - ticks[-101]) / 100}))
