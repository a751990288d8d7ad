"""A network's hidden states along the tracks, and their clusters (Ardakani's Figures 5.5, 5.6 and 5.15)."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import cKDTree
from sklearn.cluster import KMeans

from wingtrace.arrays import Floats, Ints
from wingtrace.learning import torch
from wingtrace.sequence.inputs import motion, turned
from wingtrace.sequence.model import MovementModel
from wingtrace.sequence.networks import MixtureNetwork
from wingtrace.sequence.steps import Steps

_COMPONENTS = 12
_TURNS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(4) * np.pi / 2], np.float32)
_ROWS_AT_ONCE = 20_000
_FITTED = 100_000


def hidden_states(model: MovementModel, steps: Steps, report: Callable[[float], None]) -> Floats:
    """The first principal components of the state after each step.

    Left alone, the states cluster by heading, place and hour. So the network is told only the steps, and its states
    are averaged over four rotations of them.
    """
    stride = max(model.settings.options.span // 2, 1)
    starts = np.arange(0, len(steps), stride)
    scaled = model.settings.scaling.scaled(steps.step)

    def states(starts: Ints) -> Iterator[Floats]:
        for part in np.array_split(starts, len(starts) * stride // _ROWS_AT_ONCE + 1):
            rows = np.clip(part + np.arange(-stride, stride)[:, None], 0, len(steps) - 1)
            mean = sum(_read(model, motion(turned(scaled[rows], turn), steps.first[rows])) for turn in _TURNS) / len(
                _TURNS
            )
            yield np.asarray(mean)[stride:].swapaxes(0, 1).reshape(rows.size // 2, -1)
            report(part[-1] / len(steps))

    sample = np.concatenate(list(states(starts[:: len(steps) // _FITTED + 1])))
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, : -_COMPONENTS - 1 : -1].astype(np.float32)
    return np.concatenate([part @ axes for part in ([sample] if len(steps) < _FITTED else states(starts))])[
        : len(steps)
    ]


def clusters(vectors: Floats, count: int, seed: int, flat: tuple[Ints, Floats] | None = None) -> Ints:
    """By k-means. With `flat`, the t-SNE of some rows, that is clustered, and each other row goes with its nearest."""
    means = KMeans(count, n_init=4, random_state=seed)
    if flat:
        return np.asarray(means.fit_predict(flat[1])[cKDTree(vectors[flat[0]]).query(vectors, workers=-1)[1]])
    return np.asarray(means.fit(vectors[:: len(vectors) // _FITTED + 1]).predict(vectors))


def _read(model: MovementModel, told: Floats) -> Floats:
    inputs = torch.from_numpy(np.pad(told, [(0, 0), (0, 0), (0, model.settings.inputs - told.shape[2])]))
    with torch.no_grad():
        if isinstance(network := model.network, MixtureNetwork):
            return network.read(inputs, None, [])[0][..., : model.settings.options.width].numpy()
        return np.asarray(network.encoder(inputs)[0].numpy())
