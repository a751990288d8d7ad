"""Trains a network until it stops improving or its time is up, and resumes from a checkpoint.

Nothing but the moment of stopping depends on the clock, so the number of steps is enough to repeat a run. The
network that is checked and kept is a running mean of the weights, which needs no falling rate to settle.
"""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from wingtrace.errors import InputError
from wingtrace.files import atomic
from wingtrace.learning import load_weights, torch, weights_of
from wingtrace.saved_model import Arrays, under, within
from wingtrace.sequence.batches import Series, Windows
from wingtrace.sequence.networks import Network, network_of
from wingtrace.sequence.options import NetworkOptions

_WARM_UP = 30
_STALLS_TO_HALVE = 2
_STALLS_TO_STOP = 6
_CHECKPOINT_S = 5


class Record(BaseModel):
    steps: int = 0
    seconds: float = 0
    halvings: int = 0
    stalls: int = 0
    best_step: int = 0
    best_loss: float = 1e30
    losses: list[tuple[int, float, float]] = []
    """The step, and the loss on the training and on the held-out animals."""

    @property
    def settled(self) -> bool:
        return self.stalls >= _STALLS_TO_STOP


@dataclass(frozen=True)
class Budget:
    seconds: float
    steps: int | None = None
    """If given, it takes the place of the time."""

    def used(self, record: Record) -> float:
        return record.steps / self.steps if self.steps else record.seconds / self.seconds


class Trainer:
    def __init__(self, learned: Series, checked: Series, options: NetworkOptions, checkpoint: Path) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.options, self.checkpoint = options, checkpoint
        self.learned, self.checked = (Windows(series, options, self.device) for series in (learned, checked))
        self.network = network_of(learned.inputs.shape[1], learned.scaling.dimensions, options)
        self.mean = copy.deepcopy(self.network).to(self.device).eval()
        self.weights, self.means = list(self.network.to(self.device).parameters()), list(self.mean.parameters())
        self.optimiser: torch.optim.Optimizer = (
            torch.optim.Adam(self.weights, betas=(0.9, 0.99), fused=True)
            if options.optimiser == "adam"
            else torch.optim.RMSprop(self.weights, alpha=0.95, eps=1e-4, momentum=0.9)
        )
        self.record, self.best = Record(), weights_of(self.mean)
        if checkpoint.exists():
            self._resume()

    def train(self, budget: Budget, report: Callable[[float, Record], None]) -> Network:
        """The best network, on the CPU. `report` may raise to cancel."""
        record, losses = self.record, []
        every = int(np.clip(2 * len(self.learned.starts) / (self.learned.cases * self.learned.length), 40, 400))
        began, saved = time.monotonic() - record.seconds, record.seconds
        while not record.settled and budget.used(record) < 1:
            losses.append(self.step())
            record.seconds = time.monotonic() - began
            if record.steps % every == 0 or budget.used(record) >= 1:
                self._check(float(torch.stack(losses).mean()))
                losses.clear()
                if record.seconds - saved >= _CHECKPOINT_S:
                    self._save()
                    saved = record.seconds
            report(min(budget.used(record), 1), record)
        self.checkpoint.unlink(missing_ok=True)
        if not record.best_step:
            raise InputError("The loss ran away at once. Lower the learning rate.")
        load_weights(self.mean, self.best)
        return self.mean.cpu()

    def step(self) -> torch.Tensor:
        options, record = self.options, self.record
        record.steps += 1
        random = np.random.default_rng([options.seed, record.steps])
        if options.dropout:
            torch.manual_seed(random.integers(2**62))
        rate = options.learning_rate * min(1, record.steps / _WARM_UP) / 2**record.halvings
        self.optimiser.param_groups[0]["lr"] = rate / (10 if options.optimiser == "rmsprop" else 1)  # for its momentum
        loss, slopes = self.learned.gradients(self.network, random)
        for weight, slope in zip(self.weights, slopes, strict=True):
            weight.grad = slope
        self.optimiser.step()
        with torch.no_grad():
            for weight, mean in zip(self.weights, self.means, strict=True):
                mean.lerp_(weight.mul_(1 - rate * options.weight_decay), max(0.002, min(1, 10 / record.steps)))
        return loss

    def _check(self, training_loss: float) -> None:
        record, loss = self.record, self.checked.held_out_loss(self.mean)
        if not np.isfinite(loss + training_loss):
            record.stalls = _STALLS_TO_STOP
            return
        record.losses.append((record.steps, training_loss, loss))
        record.stalls = 0 if loss < record.best_loss - 3e-4 * max(abs(loss), 1) else record.stalls + 1
        record.halvings += record.stalls > 0 and record.stalls % _STALLS_TO_HALVE == 0
        if loss < record.best_loss:
            record.best_loss, record.best_step, self.best = loss, record.steps, weights_of(self.mean)

    def _save(self) -> None:
        arrays: Arrays = (
            under("network", weights_of(self.network)) | under("mean", weights_of(self.mean)) | under("best", self.best)
        )
        for number, state in self.optimiser.state_dict()["state"].items():
            arrays |= under(f"optimiser{number}", {name: value.cpu().numpy() for name, value in state.items()})
        arrays["record"] = np.frombuffer(self.record.model_dump_json().encode(), np.uint8)
        with atomic(self.checkpoint) as partial:
            safetensors.numpy.save_file(arrays, partial)

    def _resume(self) -> None:
        arrays = safetensors.numpy.load_file(self.checkpoint)
        load_weights(self.network, within("network", arrays))
        load_weights(self.mean, within("mean", arrays))
        states = {
            n: {name: torch.tensor(v) for name, v in within(f"optimiser{n}", arrays).items()}
            for n in range(len(self.weights))
        }
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": states})
        self.record, self.best = Record.model_validate_json(arrays["record"].tobytes()), within("best", arrays)
