"""Simulated trips from a colony to patches of food."""

import numpy as np
import polars as pl

from tests.helpers import fixes_of

HOME = 5 + 50j


def trip(name, patches, random, step_s=120, pace=1.0):
    """Half an hour at home and at each patch, which is an offset in degrees, and flights of 10 m/s between."""
    stops = [HOME, *(HOME + patch for patch in patches), HOME]
    legs = np.abs(np.diff(stops)) * 9000 / pace
    knots = np.cumsum([0, *np.column_stack([np.full(len(legs), 1800), legs]).ravel(), 1800])
    seconds = np.arange(0, knots[-1], step_s)
    places = np.interp(seconds, knots, np.repeat(stops, 2)) + [1, 1j] @ random.normal(0, 1e-4, (2, len(seconds)))
    return fixes_of(seconds, places.real, places.imag, name)


def colony(birds, patches_of, trips=1, seed=0, **of_bird):
    """Each trip is an individual, with its `bird`. Even birds are female."""
    random, parts = np.random.default_rng(seed), []
    for bird in range(birds):
        for number in range(trips):
            own = {key: value(bird) for key, value in of_bird.items()}
            fixes = trip(f"{bird:02}-{number}", patches_of(bird, random), random, **own)
            parts.append(fixes.with_columns(bird=pl.lit(f"b{bird}"), sex=pl.lit("male" if bird % 2 else "female")))
    return pl.concat(parts)


WEST, EAST = [-0.4, -0.5 + 0.2j, -0.3 - 0.2j], [0.4, 0.5 + 0.2j, 0.3 - 0.2j]


def by_sex(bird, random):
    return random.permutation(EAST if bird % 2 else WEST)[:2]


def saved(fixes, path):
    fixes.drop("step_m", "speed_ms", "heading_deg", "flag").write_csv(path)
    return path
