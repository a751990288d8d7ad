"""Simulated tracks and paths whose structure is known."""

import numpy as np
import polars as pl

from tests.helpers import fixes_of

METRES = 111_319.5
"""In a degree, at the equator."""
SMALL = {"width": 24, "history": 24, "components": 4, "learning_rate": 0.02}


def walked(name, steps, start=0j):
    """Steps are complex metres, a minute each."""
    places = start + np.cumsum([0, *steps]) / METRES
    return fixes_of(60 * np.arange(len(places)), (places.real + 180) % 360 - 180, places.imag, name)


def fork(birds=80, start=0j):
    """North for 6 km, and then north-west for females and north-east for males."""
    random, parts = np.random.default_rng(0), []
    for bird in range(birds):
        steps = np.repeat([600j, 600 * np.exp(1j * np.pi * (0.25 if bird % 2 else 0.75))], [10, 14])
        noise = [1, 1j] @ random.normal(0, 15, (2, len(steps)))
        parts.append(
            walked(f"b{bird:02}", steps + noise, start).with_columns(sex=pl.lit("male" if bird % 2 else "female"))
        )
    return pl.concat(parts)


STATES = {"rest": (20, 2), "search": (250, 0.3), "travel": (800, 30)}
"""The mean step, and the concentration of the turns."""


def switching(birds=8, length=400):
    random, parts = np.random.default_rng(1), []
    for bird in range(birds):
        state = np.cumsum((random.random(length) < 0.025) * random.integers(1, 3, length)) % 3
        mean, kappa = np.array(list(STATES.values()))[state].T
        steps = random.gamma(8, mean / 8) * np.exp(1j * np.cumsum(random.vonmises(0, kappa)))
        parts.append(walked(f"b{bird}", steps).with_columns(doing=pl.Series(list(STATES)).gather([state[0], *state])))
    return pl.concat(parts)


def helices(bats=12):
    random, time = np.random.default_rng(2), np.arange(120) / 50
    parts = []
    for bat in range(bats):
        angle = random.uniform(0, 7) + 3 * time
        xyz = np.array([np.cos(angle), np.sin(angle), 0.5 * time]) + random.normal(0, 0.001, (3, len(time)))
        parts.append(pl.DataFrame({"path": f"bat {bat}", "time_s": time} | dict(zip("xyz", xyz, strict=True))))
    return pl.concat(parts)
