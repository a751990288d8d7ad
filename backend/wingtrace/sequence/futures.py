"""A trained network, and the steps that it goes on with."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from wingtrace.arrays import Floats, Ints
from wingtrace.learning import torch
from wingtrace.sequence import mixture
from wingtrace.sequence.batches import Series
from wingtrace.sequence.cells import CellGrid, Itineraries
from wingtrace.sequence.inputs import Scaling, motion
from wingtrace.sequence.layers import State
from wingtrace.sequence.networks import MixtureNetwork, Network
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.steps import moved

Weather = Callable[[Floats, Ints], dict[str, Floats]]
"""The grids' values at places and times."""
_AT_ONCE = 2000


@dataclass(frozen=True)
class Mover:
    network: Network
    options: NetworkOptions
    scaling: Scaling
    weather: Weather

    def futures(
        self,
        series: Series,
        rows: Ints,
        length: int,
        samples: int,
        random: np.random.Generator | None,
        report: Callable[[float], None] = lambda done: None,
        waypoints: Floats | None = None,
    ) -> Floats:
        """The places that follow each of the rows, by row, sample, step and axis. It reads nothing past a row.

        Without a generator, each step is the mixture's mean.
        """
        out = np.empty((len(rows), samples, length, self.scaling.dimensions))
        parts = np.array_split(np.arange(len(rows)), min(len(rows), -(-len(rows) * samples // _AT_ONCE)))
        randoms, done = random.spawn(len(parts)) if random else [None] * len(parts), 0

        @torch.no_grad()
        def fill(part: Ints, random: np.random.Generator | None) -> None:
            nonlocal done
            if isinstance(self.network, MixtureNetwork):
                places = self._drawn(self.network, series, rows[part], samples, random, waypoints)
            else:
                places = self._decoded(series, rows[part].repeat(samples))
            for step, place in zip(range(length), places, strict=False):
                out[part, :, step], done = place.reshape(len(part), samples, -1), done + 1
                report(done / (length * len(parts)))

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(fill, parts, randoms))
        return out

    def history(self, series: Series, rows: Ints) -> Floats:
        """The inputs of the steps up to each row. A stretch that is too short seems to have begun at rest."""
        back = np.arange(self.options.span)[::-1, None]
        return np.asarray(series.inputs[rows - np.minimum(back, series.steps.before[rows])])

    def _decoded(self, series: Series, rows: Ints) -> Iterator[Floats]:
        inputs, place = self.history(series, rows), series.steps.place[rows]
        while True:
            steps = self.network(torch.from_numpy(inputs)).numpy()
            inputs = np.concatenate([inputs, motion(steps, np.zeros(steps.shape[:2], bool))])[-len(inputs) :]
            for step in steps:
                yield (place := moved(place, step * self.scaling.step_m, self.scaling.geographic))

    def _drawn(
        self,
        network: MixtureNetwork,
        series: Series,
        rows: Ints,
        samples: int,
        random: np.random.Generator | None,
        waypoints: Floats | None,
    ) -> Iterator[Floats]:
        scaling, grid = self.scaling, CellGrid(self.scaling)
        states = [
            tuple(part.repeat_interleave(samples, 1) for part in state) for state in self._primed(network, series, rows)
        ]
        rows = rows.repeat(samples)
        inputs, place, time = series.inputs[rows], series.steps.place[rows], series.steps.time[rows]
        kind = (
            inputs[:, inputs.shape[1] - len(scaling.classes) :].astype(int) @ np.arange(1, len(scaling.classes) + 1) - 1
        )
        lost = scaling.strange(place)  # one that only strays keeps the map of the edge, which leads it back
        routes = None if waypoints is None else Itineraries(grid.at(place), grid.at(waypoints))
        if self.options.cells == "thesis":
            states[1] = states[1][0], torch.zeros_like(states[1][1])  # the window starts at the first cell
        while True:
            last, route = inputs[:, : scaling.dimensions], None
            if routes and self.options.cells == "thesis":
                route = torch.from_numpy(routes.cells)
            elif routes:
                route = torch.from_numpy(grid.ahead(at := grid.at(place), last, routes.advance(at))[None])
            output, states = network(torch.from_numpy(inputs[None]), route, states)
            step = scaling.scaled(mixture.draw(output.numpy(), last, random) * scaling.step_m)
            place, time = moved(place, step.astype(float) * scaling.step_m, scaling.geographic), time + scaling.interval
            yield place
            inputs = scaling.inputs(place, time, step, np.zeros(len(rows), bool), kind, self.weather(place, time), lost)

    def _primed(self, network: MixtureNetwork, series: Series, rows: Ints) -> list[State]:
        """The states after the steps before each row, and zeros if there are none."""
        blank = network(torch.from_numpy(series.inputs[rows][None]))[1]
        states = [tuple(torch.zeros_like(part) for part in state) for state in blank]
        lengths = np.minimum(series.steps.before[rows], self.options.span - 1)
        for length in np.unique(lengths[lengths > 0]):
            alike = np.flatnonzero(lengths == length)
            found = network(torch.from_numpy(series.inputs[rows[alike] + np.arange(-length, 0)[:, None]]))[1]
            for state, own in zip(states, found, strict=True):
                for part, values in zip(state, own, strict=True):
                    part[:, alike] = values
        return states
