"""What the rows say of the clocks: out of step, the cameras see an animal that climbs or sinks at different heights."""

from collections.abc import Sequence

import numpy as np

from wingtrace.vision.stereo.candidates import Candidates

_TRUE_SIGMA = 0.4
"""A candidate's sigma is generous. Its usual error is this share of it."""


class Slips:
    def __init__(self, animals: Sequence[Candidates]) -> None:
        rows = np.hstack(
            [
                [
                    one.time,
                    one.rise,
                    one.sigma[:, 2] * (1 + 9 * one.lesser),
                    one.place[:, 2],
                    *np.gradient([*one.place.T[:2], one.rise], one.time, axis=1),
                ]
                for one in animals
            ]
        )
        self._time, rise, sigma, disparity, across, climb, jitter = rows[:, np.argsort(rows[0])]
        self._climb, self._rise = (climb - np.average(climb, weights=sigma**-2)) / sigma, (rise / sigma).clip(-1.5, 1.5)
        # Noise looks like climbing too, but not alike in both cameras.
        noise = (jitter / sigma / 2) ** 2
        self._evidence = self._climb**2 - noise
        self._sure = max(self._evidence.sum() - 3 * np.linalg.norm(noise), 1e-9)
        self.harm = float(np.median(np.abs(across) / disparity))
        """The share by which depths change for each second of offset."""

    @property
    def slip(self) -> float:
        """By how many standard errors the rows speak of another offset."""
        terms = self._climb * self._rise
        return float(terms.sum() / (np.linalg.norm(terms) + 1e-9))

    @property
    def depth_doubt(self) -> float:
        """The share by which depths may be off because the rows leave the offset open, at two standard errors."""
        return float(2 * _TRUE_SIGMA / np.sqrt(self._sure) * self.harm)

    def jump(self, step_s: float) -> float | None:
        """The time at which the offset changes by most of a frame, if it plainly does."""
        terms = self._climb * self._rise
        before = np.cumsum([terms, self._evidence, terms**2], axis=1)
        after = before[:, -1:] - before
        usable = np.minimum(before[1], after[1]) > 0.1 * self._sure
        if not usable.any() or self._sure < 1:
            return None
        before, after = before[:, usable], after[:, usable]
        change = np.abs(before[0] / before[1] - after[0] / after[1])
        sureness = change / np.sqrt(before[2] / before[1] ** 2 + after[2] / after[1] ** 2 + 1e-300)
        best = int(sureness.argmax())
        return float(self._time[usable][best]) if sureness[best] > 6 and change[best] > 0.4 * step_s else None
