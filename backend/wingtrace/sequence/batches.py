"""Windows cut from the steps, and a network's loss on them."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.errors import InputError
from wingtrace.learning import torch
from wingtrace.sequence import cells, mixture
from wingtrace.sequence.inputs import Scaling
from wingtrace.sequence.networks import MixtureNetwork, Network
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.steps import Steps

_UNTOLD = np.array([[0.25], [0.15], [0.5], [0.1]])
"""The shares of windows that are not told their class, the weather, their cells and their place."""
_CHECKED_STEPS = 150_000
_POOL = ThreadPoolExecutor(os.cpu_count())


@dataclass(frozen=True)
class Series:
    """Steps with all that a network is told of them."""

    steps: Steps
    inputs: Floats
    scaling: Scaling

    @property
    def scaled(self) -> Floats:
        return self.inputs[:, : self.scaling.dimensions]

    @classmethod
    def of(cls, steps: Steps, scaling: Scaling, kind: Ints, weather: dict[str, Floats]) -> Series:
        """`kind` is each unit's class."""
        parts = []
        for rows in (slice(at, at + 100_000) for at in range(0, len(steps), 100_000)):
            own = {name: values[rows] for name, values in weather.items()}
            step = scaling.scaled(steps.step[rows])
            place, told = steps.place[rows], kind[steps.unit[rows]]
            parts.append(
                scaling.inputs(place, steps.time[rows], step, steps.first[rows], told, own, scaling.strange(place))
            )
        return cls(steps, np.concatenate(parts), scaling)


class Windows:
    def __init__(self, series: Series, options: NetworkOptions, device: str = "cpu") -> None:
        self.series, self.options, self.device, steps = series, options, device, series.steps
        if options.kind == "mixture":
            # A window may run on into the next stretch, whose first input says so. Then none needs padding.
            self.length = min(options.span, len(steps))
            self.starts = np.arange(len(steps) - self.length + 1 if steps.after.any() else 0)
        else:
            self.length = options.span + options.ahead * (options.kind == "predictor")
            self.starts = np.flatnonzero(~steps.first & (steps.after >= self.length - 1))
        if not len(self.starts):
            raise InputError(
                "The tracks are too short or too broken to learn from and to test on. Give longer ones, shorten "
                "`history` or the interval, or allow longer steps."
            )
        self.cases = int(np.clip(len(steps) // (4 * self.length), 8, 32 if options.kind == "mixture" else 128))
        # Halves of a batch run side by side, unless a loop in Python would hold them up, or dropout's shared generator.
        fused = options.kind == "mixture" and not options.peepholes and options.cells != "thesis"
        self.parts = 2 if fused and options.width >= 64 and not options.dropout and device == "cpu" else 1

    def gradients(self, network: Network, random: np.random.Generator) -> tuple[torch.Tensor, list[torch.Tensor]]:
        """The mean loss of a random batch, and its clipped gradient by each of the network's parameters."""
        starts, told = random.choice(self.starts, self.cases), random.random((len(_UNTOLD), self.cases)) > _UNTOLD
        weights = list(network.parameters())

        def of_part(part: slice) -> tuple[torch.Tensor, int]:
            total, count = self._loss(network, starts[part], told[:, part])
            slopes = torch.autograd.grad(total, weights, materialize_grads=True)
            return torch.cat([total.detach()[None], *(slope.flatten() for slope in slopes)]), count

        others = [_POOL.submit(of_part, slice(n, None, self.parts)) for n in range(1, self.parts)]
        sums, count = of_part(slice(0, None, self.parts))
        for more, counted in (other.result() for other in others):
            sums, count = sums.add_(more), count + counted
        sums /= max(count, 1)
        slopes = sums[1:].mul_((self.options.clip / sums[1:].norm()).clamp(max=1))
        return sums[0].clone(), [
            own.view_as(weight)
            for own, weight in zip(slopes.split_with_sizes([w.numel() for w in weights]), weights, strict=True)
        ]

    def held_out_loss(self, network: Network) -> float:
        starts = self.starts[:: max(self.length // 4, len(self.starts) * self.length // _CHECKED_STEPS, 1)]

        @torch.no_grad()
        def of_part(part: Ints) -> tuple[torch.Tensor, int]:
            return self._loss(network, part, np.ones((len(_UNTOLD), len(part)), bool))

        totals, counts = zip(*_POOL.map(of_part, np.array_split(starts, len(starts) // 64 + 1)), strict=True)
        return float(sum(totals)) / max(sum(counts), 1)

    def _loss(self, network: Network, starts: Ints, told: Bools) -> tuple[torch.Tensor, int]:
        """The sum, and of how many steps: nats for a mixture, or else squared usual steps off the path (Eq. 5.33)."""
        rows = starts + np.arange(self.length)[:, None]
        inputs = self.series.inputs.take(rows, axis=0)
        if not isinstance(network, MixtureNetwork):
            made = network(self._tensor(inputs[: self.options.span]))
            misses = made - self._tensor(inputs[-len(made) :, :, : made.shape[2]])
            return (misses.flip(0) if network.reverse else misses).cumsum(dim=0).square().sum(), made[..., 0].numel()
        scaling, (told_class, told_weather, told_cells, told_place) = self.series.scaling, told
        inputs[:, ~told_place, scaling.map_columns] = 0
        inputs[:, ~told_class, (classes := inputs.shape[2] - len(scaling.classes)) :] = 0
        inputs[:, ~told_weather, classes - 2 * len(scaling.weather) : classes] = [0, 1] * len(scaling.weather)
        output, _ = network(self._tensor(inputs), self._route(rows, told_cells))
        counted = self.series.steps.after[rows.ravel()] > 0
        density = mixture.log_density(output, self._tensor(self._targets.take(rows.ravel(), axis=2)))
        return -(density * self._tensor(counted)).sum(), int(counted.sum())

    def _route(self, rows: Ints, told: Bools) -> torch.Tensor | None:
        if self.options.cells == "none":
            return None
        at, coming = self._cells
        if self.options.cells == "thesis":
            return self._tensor(np.where(told[:, None], coming[rows[0]], cells.NO_CELL))
        ahead = np.where(told[:, None], coming[rows, 1:], cells.NO_CELL).reshape(-1, cells.AHEAD)
        features = cells.CellGrid(self.series.scaling).ahead(at[rows.ravel()], self.series.scaled[rows.ravel()], ahead)
        return self._tensor(features.reshape(*rows.shape, cells.AHEAD, -1))

    @cached_property
    def _targets(self) -> Floats:
        return np.ascontiguousarray(mixture.targets(self.series.scaled, np.roll(self.series.scaled, -1, axis=0)).T)

    @cached_property
    def _cells(self) -> tuple[Floats, Ints]:
        steps, at = self.series.steps, cells.CellGrid(self.series.scaling).at(self.series.steps.place)
        count = cells.WINDOW_CELLS if self.options.cells == "thesis" else cells.AHEAD + 1
        return at, cells.coming(cells.cell_of(at), steps.unit, count).astype(np.int32)

    def _tensor(self, values: Floats | Ints | Bools) -> torch.Tensor:
        return torch.from_numpy(values).to(self.device)
