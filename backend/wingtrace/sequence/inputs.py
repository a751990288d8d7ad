"""What a network is told: the last step, and perhaps the place, the hour, the class and the weather."""

import numpy as np
from pydantic import BaseModel

from wingtrace.arrays import Bools, Floats, Ints
from wingtrace.errors import InputError
from wingtrace.mining.portraits import solar_hour
from wingtrace.process.sun import sun_elevation
from wingtrace.sequence.steps import Steps
from wingtrace.trajectory.kinematics import cartesian

UNKNOWN = -1
_WAVES = (
    2 * np.pi * np.array([[np.cos(turn), np.sin(turn)] for turn in 2.4 * np.arange(10)]).T / np.geomspace(6, 0.4, 10)
)
"""Plane waves in all directions, from six spreads long to under half of one, that let it learn a map."""


class Scaling(BaseModel):
    """It is fitted to the training animals alone."""

    geographic: bool
    interval: int
    step_m: float
    """The root mean square, which steps are divided by."""
    longest_m: float
    """Longer steps are cut to this."""
    centre: list[float]
    axes: list[list[float]]
    """From metres about the centre to a plane or a space in which the places have a spread of one."""
    home: list[float]
    box: list[list[float]]
    knows_place: bool
    classes: list[str]
    weather: dict[str, tuple[float, float]]
    """Each variable's mean and standard deviation."""

    @property
    def dimensions(self) -> int:
        return len(self.axes)

    @classmethod
    def of(cls, steps: Steps, knows_place: bool, classes: list[str], weather: dict[str, Floats]) -> Scaling:
        lengths = np.linalg.norm(steps.step[~steps.first], axis=1)
        if not len(lengths) or not np.quantile(lengths, 0.999) > 1e-4:
            raise InputError("The animals to learn from never move. Give other tracks.")
        longest = 1.5 * np.quantile(lengths, 0.999)
        xyz = cartesian(*steps.place.T) if steps.geographic else steps.place
        centre, axes = xyz.mean(axis=0), np.eye(steps.step.shape[1])
        if steps.geographic:
            east = np.cross([0, 0, 1], centre) + np.array([0, 1e-6, 0])
            axes = np.array([axis / np.linalg.norm(axis) for axis in (east, np.cross(centre, east))])
        flat = (xyz - centre) @ axes.T
        spread = max(np.sqrt((flat**2).sum(axis=1).mean()), longest)
        known = {name: values[np.isfinite(values)] for name, values in weather.items()}
        if absent := [name for name, values in known.items() if not len(values)]:
            raise InputError(
                f"The grid of {absent[0]} has no value along these tracks. Give one of their place and time."
            )
        return cls(
            geographic=steps.geographic,
            interval=steps.interval,
            step_m=np.sqrt((np.minimum(lengths, longest) ** 2).mean()),
            longest_m=longest,
            centre=centre.tolist(),
            axes=(axes / spread).tolist(),
            home=np.median(flat[np.diff(steps.unit, prepend=-1) != 0] / spread, axis=0).tolist(),
            box=(np.array([flat.min(axis=0), flat.max(axis=0)]) / spread).tolist(),
            knows_place=knows_place,
            classes=classes,
            weather={name: (values.mean(), values.std() or 1) for name, values in known.items()},
        )

    def scaled(self, step: Floats) -> Floats:
        lengths = np.linalg.norm(step, axis=-1, keepdims=True)
        return np.asarray(step * (self.longest_m / np.maximum(lengths, self.longest_m) / self.step_m), np.float32)

    @property
    def map_columns(self) -> slice:
        """The inputs that say where it is."""
        start = 2 * self.dimensions + 3
        return slice(start, 2 * start + 2 * _WAVES.shape[1] if self.knows_place else start)

    def flat(self, place: Floats) -> Floats:
        """The far side of the Earth would fold onto the near one, so it is put well outside the box."""
        xyz = cartesian(*place.T) if self.geographic else place
        flat = (xyz - self.centre) @ np.transpose(self.axes)
        return np.where((xyz @ self.centre < 0)[:, None] & self.geographic, np.add(self.box[1], 9), flat)

    def strange(self, place: Floats) -> Bools:
        """Which places lie well outside the area that it has learned."""
        flat = self.flat(place)
        return np.asarray(
            self.knows_place & (np.linalg.norm(flat - np.clip(flat, self.box[0], self.box[1]), axis=1) > 0.3)
        )

    def inputs(
        self, place: Floats, time: Ints, step: Floats, first: Bools, kind: Ints, weather: dict[str, Floats], lost: Bools
    ) -> Floats:
        """`step` is scaled, and `kind` numbers the classes. Those that are `lost` get no map.

        The columns are `motion`'s first, and the weather and the classes last.
        """
        columns = [motion(step, first)]
        if self.knows_place:
            flat = np.clip(self.flat(place), self.box[0], self.box[1]).astype(np.float32)
            home, phases = self.home - flat, flat[:, :2] @ _WAVES.astype(np.float32)
            far = np.linalg.norm(home, axis=1, keepdims=True) + 1e-3
            (east, north), (x, y) = (home / far).T[:2], heading(step).T
            columns += [flat, home / far, np.log(far + 0.01) / 2, x * east + y * north, x * north - y * east]
            columns += [np.sin(phases) / 2, np.cos(phases) / 2]
        if self.knows_place and self.geographic:
            hour, sun = solar_hour(place[:, 0], time) * (np.pi / 12), sun_elevation(place[:, 0], place[:, 1], time)
            columns += [
                np.sin(hour),
                np.cos(hour),
                np.sin(2 * hour),
                np.cos(2 * hour),
                np.tanh(sun / 15),
                np.tanh(sun / 5 + 1),
            ]
        for name, (mean, deviation) in self.weather.items():
            columns += [np.nan_to_num(np.clip((weather[name] - mean) / deviation, -5, 5)), np.isnan(weather[name])]
        columns.append(kind[:, None] == np.arange(len(self.classes)))
        inputs = np.concatenate(
            [column.reshape(len(step), -1) for column in columns if column.size], axis=1, dtype=np.float32
        )
        inputs[lost, self.map_columns] = 0
        return inputs


def heading(step: Floats) -> Floats:
    """The level direction of each step; east if it has none."""
    length = np.hypot(step[..., :1], step[..., 1:2])
    return np.where(length > 0, step[..., :2] / np.maximum(length, 1e-30), np.array([1, 0], step.dtype))


def turned(step: Floats, towards: Floats) -> Floats:
    """Steps rotated about the vertical, by the angle from east to a `heading`."""
    out, (cos, sin) = step.copy(), np.moveaxis(towards, -1, 0)
    out[..., 0], out[..., 1] = step[..., 0] * cos - step[..., 1] * sin, step[..., 0] * sin + step[..., 1] * cos
    return out


def motion(step: Floats, first: Bools) -> Floats:
    """The scaled step first. Its direction and logarithm follow, as a drift is too small to show beside a flight."""
    length = np.linalg.norm(step, axis=-1, keepdims=True)
    parts = [step, step / (length + 0.03), length - 0.7, np.log(length + 0.01) / 2 + 0.7, 3 * first[..., None]]
    return np.concatenate(parts, axis=-1, dtype=np.float32)
