"""The speed of the movement models, and Ardakani's Tables 5.1 and 5.2 on the shearwaters."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import Data
from benchmarks.forecasts import Split, steps_of
from benchmarks.measure import Row, best_of, figures_of, peer
from wingtrace.arrays import MINUTE, Floats
from wingtrace.learning import torch
from wingtrace.sequence import hmm
from wingtrace.sequence.baselines import moments, onward
from wingtrace.sequence.batches import Series
from wingtrace.sequence.futures import Mover
from wingtrace.sequence.inputs import Scaling
from wingtrace.sequence.options import NetworkOptions
from wingtrace.sequence.steps import Steps, between, held_out
from wingtrace.sequence.training import Budget, Trainer

_TENTH_DEGREE_M = 11_120
_TABLE: dict[str, tuple[dict[str, Any], float, float]] = {
    "LSTM4L10C10S (P)": ({"kind": "predictor", "width": 10, "learning_rate": 0.01}, 0.121, 0.031),
    "BiLSTM4L10C5S (P)": ({"kind": "predictor", "cell": "bilstm", "width": 10, "ahead": 5}, 0.012, 0.017),
    "BiLSTM4L10C (D)": ({"kind": "autoencoder", "cell": "bilstm", "width": 10, "learning_rate": 0.0001}, 0.019, 0.022),
    "BiLSTM4L20C10S (P)": ({"kind": "predictor", "cell": "bilstm", "width": 20}, 0.012, 0.069),
    "BiLSTM8L30C10S (P)": ({"kind": "predictor", "cell": "bilstm", "width": 30, "layers": 8}, 0.017, 0.026),
    "LSTM4L20C (D)": ({"kind": "autoencoder", "width": 20}, 0.036, 0.054),
}


def run(data: Data) -> Iterator[Row]:
    split = Split.of(data.tracks, data.folder / "networks")
    learned, tested = (steps_of(split.folder / f"{name}.csv", MINUTE) for name in ("learned", "held"))
    yield from _hmm(learned, data.folder)
    trainer, series = _trainer(learned, tested, NetworkOptions(), data.folder)
    yield _training_speed(trainer)
    mover = _trained(trainer, 90)
    row = moments(tested, 120, 0, 1, 0)
    seconds = best_of(3, lambda: mover.futures(series, row, 60, 1000, np.random.default_rng(0)))
    yield Row("1,000 futures of 60 steps", f"{seconds:.2f} s", "", "1 s")
    yield from _table_5_2(mover, series)
    for name, (values, *theirs) in _TABLE.items():
        options = NetworkOptions(**{"layers": 4, "dropout": 0.4, "learning_rate": 0.001, "knows_place": False} | values)
        trainer, series = _trainer(learned, tested, options, data.folder)
        mover = _trained(trainer, 30)
        (train, _, _), (test, first, plain) = (_window_errors(mover, one) for one in (trainer.learned.series, series))
        yield Row(
            f"Table 5.1, {name}, in 0.1°",
            f"train {train:.3f}, test {test:.3f}, first step {first:.3f}",
            f"The thesis: train {theirs[0]}, test {theirs[1]}. "
            f"{'Constant velocity' if 'P' in name else 'A straight line'}: {plain:.3f}",
        )


def _trainer(learned: Steps, tested: Steps, options: NetworkOptions, folder: Path) -> tuple[Trainer, Series]:
    units = np.arange(learned.unit[-1] + 1)
    checked = held_out(learned, units, 0)[0][1]
    scaling = Scaling.of(learned.rows(~checked), options.knows_place, [], {})
    parts = [
        Series.of(steps, scaling, 0 * units, {}) for steps in (learned.rows(~checked), learned.rows(checked), tested)
    ]
    return Trainer(parts[0], parts[1], options, folder / "checkpoint"), parts[2]


def _trained(trainer: Trainer, seconds: float) -> Mover:
    network = trainer.train(Budget(seconds), lambda done, record: None)
    return Mover(network, trainer.options, trainer.learned.series.scaling, lambda place, time: {})


def _training_speed(trainer: Trainer) -> Row:
    windows = trainer.learned
    shape = [windows.length, windows.cases, windows.series.inputs.shape[1], trainer.options.width]
    rounds = [
        (
            figures_of(sys.executable, "-m", "benchmarks.bare_lstm", trainer.device, *map(str, shape))["seconds"],
            best_of(1, lambda: [trainer.step() for _ in range(100)]) / 100,
        )
        for _ in range(3)
    ]
    theirs, ours = windows.length * windows.cases / np.median(rounds, axis=0)
    return Row(
        f"Training the default network on the {trainer.device.upper()}",
        f"{ours:,.0f} steps of track/s",
        f"A bare `nn.LSTM` {theirs:,.0f}: **{ours / theirs:.0%}**",
        "80%",
    )


def _hmm(steps: Steps, folder: Path) -> Iterator[Row]:
    moving = ~steps.first
    length, turn, first = steps.speed[moving] * 60, steps.turn[moving], steps.before[moving] == 1
    features = hmm.features_of(length, turn)
    start = hmm.fit(features[:3000], first[:3000], 3, 0, lambda done: None)[0]
    ours = best_of(3, lambda: hmm.improve(start, features, first, 9)) / 10
    np.savez(path := folder / "steps.npz", length=length, turn=np.nan_to_num(turn), first=first)
    theirs = peer("hmm", path)["seconds"]
    yield Row(
        f"A round of fitting three hidden Markov states to {len(first):,} steps",
        f"{1000 * ours:.0f} ms",
        f"hmmlearn {1000 * theirs:.0f} ms: **{theirs / ours:.1f}x**",
        "2x",
    )


def _table_5_2(mover: Mover, series: Series) -> Iterator[Row]:
    steps, hour = series.steps, np.arange(1, 61)
    rows = moments(steps, 120, 60, 100, 0)
    true, each = onward(steps, rows, hour), (rows[:, None] + hour - 1).ravel()
    told = between(steps.place[each], mover.futures(series, each, 1, 1, None)[:, 0, 0], True) - steps.step[each + 1]
    free = between(steps.place[rows, None, None], mover.futures(series, rows, 60, 100, np.random.default_rng(0)), True)
    added = [np.cumsum(one.reshape(true.shape), axis=1) for one in (told, -steps.step[each + 1])]
    for name, misses, plain in (
        ("one step ahead", told, steps.step[each] - steps.step[each + 1]),
        ("those steps added up", added[0], added[1]),
        ("running free, the futures' mean", free.mean(axis=1) - true, steps.step[rows, None] * hour[:, None] - true),
        ("running free, one future", free[:, 0] - true, -true),
    ):
        baseline = "Constant velocity" if name.endswith(("ahead", "mean")) else "Staying put"
        yield Row(
            f"Table 5.2, {name}",
            _rmse(misses.reshape(true.shape)),
            f"{baseline}: {_rmse(plain.reshape(true.shape))}",
            "The thesis: 1.33 ± 5.91",
        )


def _rmse(misses: Floats) -> str:
    squares = (misses**2).mean(axis=1) / 1e6
    parts = (np.sqrt(one) for one in (squares.sum(axis=1), *squares.T))
    return "{}; east {}; north {} km".format(*(f"{one.mean():.2f} ± {one.std(ddof=1):.2f}" for one in parts))


def _window_errors(mover: Mover, series: Series) -> tuple[float, float, float]:
    """The mean miss over the window, that of its first step, and the baseline's over the window."""
    options, steps = mover.options, series.steps
    rows = moments(steps, options.span, options.ahead, 5000, 0)
    with torch.no_grad():
        made = mover.network(torch.from_numpy(mover.history(series, rows))).numpy() * mover.scaling.step_m
    true = steps.step[rows + np.arange(1, len(made) + 1)[:, None] - options.span * (options.kind == "autoencoder")]
    plain = true.mean(axis=0) if options.kind == "autoencoder" else steps.step[rows]
    ours, theirs = (np.linalg.norm(np.cumsum(one - true, axis=0), axis=2) / _TENTH_DEGREE_M for one in (made, plain))
    return float(ours.mean()), float(ours[0].mean()), float(theirs.mean())
