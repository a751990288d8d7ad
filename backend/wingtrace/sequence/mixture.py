"""A mixture of Gaussians with full covariances over the next step (Ardakani's Eqs. 5.34 to 5.40).

A network's output is shaped (parameter, component, case). The parameters are the logit, the mean, the logarithms of
the diagonal of the precision's upper Cholesky factor, and then the rest of that factor over its row's diagonal.
The components of the first half are of the step itself. Those of the second are of its change, along and across the
last heading, in which a steady flight looks the same whichever way it goes.
"""

import math
from itertools import combinations

import numpy as np

from wingtrace.arrays import Floats
from wingtrace.learning import torch
from wingtrace.sequence.inputs import heading, turned

_SHARPEST = 4.5
"""No Gaussian is narrower than e^-4.5 of a usual step, or an animal on its nest would have an endless density."""


def parameters(dimensions: int) -> int:
    return 1 + dimensions + dimensions * (dimensions + 1) // 2


def targets(last: Floats, following: Floats) -> Floats:
    """The following steps as each half sees them, shaped (case, half, axis)."""
    return np.stack([following, turned(following - last, heading(last) * np.array([1, -1], last.dtype))], axis=1)


def log_density(output: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """`wanted` is `targets`, transposed."""
    size, count = len(wanted), output.shape[1]
    logits, means, logs, leans = output.split_with_sizes([1, size, size, size * (size - 1) // 2])
    misses = (
        wanted.repeat_interleave(torch.tensor([(count + 1) // 2, count // 2], device=wanted.device), 1) - means
    ).unbind()
    sheared = list(misses)
    for lean, (row, column) in zip(leans.unbind(), combinations(range(size), 2), strict=True):
        sheared[row] = sheared[row].addcmul(lean, misses[column])
    logs, logits = logs.clamp(max=_SHARPEST), logits.squeeze(0)
    each = torch.addcmul(logs, white := torch.stack(sheared) * logs.exp(), white, value=-0.5).sum(dim=0)
    return (logits.log_softmax(dim=0) + each).logsumexp(dim=0) - size / 2 * math.log(2 * math.pi)


def draw(output: Floats, last: Floats, random: np.random.Generator | None) -> Floats:
    """A step for each case or, without a generator, the mixture's mean."""
    size, (_, count, cases) = last.shape[1], output.shape
    weights = np.exp(output[0] - output[0].max(axis=0))
    weights /= weights.sum(axis=0)

    def steps(component: Floats, offsets: Floats) -> Floats:
        return np.where((component >= (count + 1) // 2)[:, None], last + turned(offsets, heading(last)), offsets)

    if random is None:
        return np.asarray(
            sum([weights[n][:, None] * steps(np.full(cases, n), output[1 : 1 + size, n].T) for n in range(count)])
        )
    component = (np.cumsum(weights, axis=0)[:-1] < random.random(cases)).sum(axis=0)
    chosen = output[:, component, np.arange(cases)]
    misses = random.standard_normal((size, cases), np.float32) * np.exp(
        -np.clip(chosen[1 + size : 1 + 2 * size], -5, _SHARPEST)
    )
    for lean, (row, column) in reversed(list(zip(chosen[1 + 2 * size :], combinations(range(size), 2), strict=True))):
        misses[row] -= lean * misses[column]
    return steps(component, (chosen[1 : 1 + size] + misses).T)
