"""The settings that a search tries."""

from typing import Any

import numpy as np

from wingtrace.sequence.options import NetworkOptions

_CHOICES: dict[str, list[Any]] = {
    "cell": ["lstm", "gru"],
    "layers": [1, 2, 3],
    "width": [32, 64, 128, 256],
    "components": [4, 8, 12, 20],
    "dropout": [0, 0, 0.05, 0.2],
    "weight_decay": [0, 0.05, 0.3],
    "learning_rate": [0.001, 0.002, 0.004, 0.008],
}
SEARCHED = list(_CHOICES)


def trial_options(given: NetworkOptions, number: int) -> NetworkOptions:
    """Trial 0 has the given settings. None changes what the loss is of, so that losses can be compared."""
    random = np.random.default_rng([given.seed, number])
    drawn = {name: random.choice(values).item() for name, values in _CHOICES.items() if number}
    return NetworkOptions.model_validate(given.model_dump() | drawn | ({"cell": given.cell} if given.peepholes else {}))
