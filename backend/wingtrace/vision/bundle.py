"""Bundle adjustment: cameras, lenses, clocks and points, moved together until the pictures agree."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.transform import Rotation

from wingtrace.arrays import Floats, Ints
from wingtrace.vision import lens
from wingtrace.vision.observations import Observations
from wingtrace.vision.rig import Camera, Clock

TURN, PLACE, FOCAL, CENTRE, RADIAL, OFFSET, DRIFT, READOUT = (
    slice(3),
    slice(3, 6),
    6,
    slice(7, 9),
    slice(9, 11),
    11,
    12,
    13,
)
_SIZE = 14
_STEPS = np.array([1e-6] * 7 + [1e-3] * 2 + [1e-6] * 2 + [1e-6, 1e-9, 1e-6])
_ALIKE_S = 2e-4


@dataclass(frozen=True)
class Freedom:
    """How far each thing may be from what was given, as a standard deviation. 0 holds it still."""

    focal: float = 0
    """This and `centre` are shares of the focal length."""
    centre: float = 0
    radial: float = 0
    offset_s: float = 0
    drift: float = 0
    readout_s: float = 0
    pose: float = np.inf

    def spreads(self, camera: Camera) -> Floats:
        optics = [self.focal, *[self.centre * camera.lens.fx] * 2, self.radial, self.radial / 2]
        return np.array([*[self.pose] * 6, *optics, self.offset_s, self.drift, self.readout_s])


@dataclass(frozen=True)
class Knowledge:
    """What is known besides the pictures."""

    given: Sequence[Camera]
    """Their lenses and shutters are what `Freedom` is measured from."""
    shutters: Sequence[object] = ()
    """Cameras with equal entries have the same readout."""
    tapes: Sequence[tuple[int, int, float]] = ()
    wands: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """Pairs of points that are `wand_m` apart."""
    wand_m: float = 1
    surveyed: Floats | None = None
    """Each point's place, or NaN."""
    survey_m: float = 1


@dataclass(frozen=True)
class Fit:
    cameras: list[Camera]
    points: Floats
    noise: float
    """The spread of the errors, in units of the observations' sigma."""
    spreads: Floats
    """The standard deviation of each camera's parameters, with the first camera held still."""


def tape_spread(metres: float) -> float:
    return 0.01 + 0.001 * metres


def adjust(
    cameras: Sequence[Camera], points: Floats, seen: Observations, freedom: Freedom, known: Knowledge, rounds: int = 30
) -> Fit:
    """Levenberg-Marquardt with the points eliminated first, and a Cauchy loss against wrong points."""
    problem = _Problem(cameras, points, seen[np.isfinite(seen.errors(cameras, points))], freedom, known)
    x, places, damping = problem.start, np.nan_to_num(points), 1e-4
    for _ in range(rounds):
        misses = problem.misses(x, places)
        lengths = np.linalg.norm(misses, axis=1)
        # Each point takes up three of its sightings' numbers, which hides that much of the noise.
        noise = max(float(np.median(lengths)) / 1.18 / np.sqrt(problem.redundancy), 0.05)
        before = problem.cost(x, places, noise)
        by_points, by_cameras, residuals = problem.linearised(x, places, misses, noise)
        pp, pc, cc = (
            (by_points.T @ by_points).tocsc(),
            (by_points.T @ by_cameras).toarray(),
            (by_cameras.T @ by_cameras).toarray(),
        )
        for _ in range(8):
            solve = splu(pp + sparse.diags(damping * pp.diagonal() + 1e-9, format="csc"), permc_spec="NATURAL").solve
            pull = solve(np.column_stack([pc, by_points.T @ residuals]))
            reduced = cc - pc.T @ pull[:, :-1]
            damped = reduced + np.diag(damping * np.diag(cc) + 1e-12)
            step = np.linalg.solve(damped, pc.T @ pull[:, -1] - by_cameras.T @ residuals)
            trial = x.copy()
            trial[problem.free] += step
            moved = places - (pull[:, -1] + pull[:, :-1] @ step).reshape(-1, 3)
            if (after := problem.cost(trial, moved, noise)) < before:
                x, places, damping = trial, moved, max(damping / 10, 1e-12)
                break
            damping *= 10
        if not before - after > 1e-4 * before and (damping < 1e-6 or damping > 1):
            break
    spreads = np.zeros_like(x)
    units = np.sqrt(np.diag(cc) + 1e-12)
    spreads[problem.free] = (
        np.sqrt(np.abs(np.diag(np.linalg.inv(reduced / np.outer(units, units) + 1e-12 * np.eye(len(units)))))) / units
    )
    return Fit(problem.cameras(x), np.where(np.isfinite(points), places, np.nan), noise, spreads)


class _Problem:
    """A camera's row of parameters holds its turn from where it started, and its lens's departure from the given."""

    def __init__(
        self, cameras: Sequence[Camera], points: Floats, seen: Observations, freedom: Freedom, known: Knowledge
    ) -> None:
        self.base, self.seen, self.known = cameras, seen, known
        self.rows = [np.flatnonzero(seen.camera == index) for index in range(len(cameras))]
        self.parts = [seen[rows] for rows in self.rows]
        self.matrices = [camera.matrix for camera in cameras]
        self.optics = [camera.lens.numbers for camera in known.given]
        self.start = np.array([self._row(camera, given) for camera, given in zip(cameras, self.optics, strict=True)])
        self.expected = self.start.copy()
        self.expected[:, FOCAL : RADIAL.stop] = 0
        self.expected[:, DRIFT:] = [(camera.clock.drift, camera.clock.readout_s) for camera in known.given]
        self.spreads = np.array([freedom.spreads(camera) for camera in cameras])
        self.free = (self.spreads > 0) & np.array([len(rows) > 0 for rows in self.rows])[:, None]
        self.free[0, [OFFSET, DRIFT]] = False
        used = np.isin(np.arange(len(points)), seen.point)
        self.wands = known.wands[used[known.wands].all(axis=1)]
        self.anchors = (
            np.flatnonzero(used & np.isfinite(known.surveyed[:, 0])) if known.surveyed is not None else np.zeros(0, int)
        )
        if not len(self.anchors) and freedom.pose:
            self.free[np.argmax(self.free[:, 0]), : PLACE.stop] = False
        self.redundancy = max(1 - 1.5 * used.sum() / max(len(seen), 1), 0.2)

    def cameras(self, x: Floats) -> list[Camera]:
        return [
            camera.placed(self._matrix(index, row), row[PLACE]).model_copy(
                update={
                    "lens": camera.lens.with_numbers(self._optics(index, row)),
                    "clock": Clock(offset_s=row[OFFSET], drift=row[DRIFT], readout_s=row[READOUT]),
                }
            )
            for index, (camera, row) in enumerate(zip(self.base, x, strict=True))
        ]

    def misses(self, x: Floats, places: Floats) -> Floats:
        misses = np.empty((len(self.seen), 2))
        for index, (row, rows, seen) in enumerate(zip(x, self.rows, self.parts, strict=True)):
            clock = Clock.model_construct(offset_s=row[OFFSET], drift=row[DRIFT], readout_s=row[READOUT])
            late = seen.when - clock.common(seen.own_time, seen.phase)
            pixels = lens.project(
                self._optics(index, row), (places[seen.point] - row[PLACE]) @ self._matrix(index, row).T
            )
            misses[rows] = (pixels - seen.uv - seen.velocity * late[:, None]) / seen.sigma[:, None]
        return np.nan_to_num(misses, nan=1e4)

    def cost(self, x: Floats, places: Floats, noise: float) -> float:
        squares = (self.misses(x, places) ** 2).sum(axis=1) / noise**2
        robust = np.concatenate([squares, self._of_points(places)[0] ** 2])
        return float(9 * np.log1p(robust / 9).sum() + (self._of_cameras(x) ** 2).sum())

    def linearised(
        self, x: Floats, places: Floats, misses: Floats, noise: float
    ) -> tuple[sparse.csr_array, sparse.csr_array, Floats]:
        weight = 1 / noise / np.sqrt(1 + (misses**2).sum(axis=1) / noise**2 / 9)
        moving = np.flatnonzero(self.free.any(axis=0))

        def block(slopes: Sequence[Floats], columns: Ints, width: int) -> sparse.csr_array:
            values = np.stack(slopes, axis=2) * weight[:, None, None]
            places = np.broadcast_to(columns[:, None], values.shape).ravel()
            return sparse.csr_array(
                (values.ravel(), places, np.arange(2 * len(weight) + 1) * len(slopes)), (2 * len(weight), width)
            )

        nudge = 1e-7 * (1 + np.ptp(x[:, PLACE]))
        by_points = [(self.misses(x, places + nudge * axis) - misses) / nudge for axis in np.eye(3)]
        by_cameras = [(self.misses(x + _STEPS[n] * np.eye(_SIZE)[n], places) - misses) / _STEPS[n] for n in moving]
        points = block(by_points, 3 * self.seen.point[:, None] + np.arange(3), places.size)
        cameras = block(by_cameras, _SIZE * self.seen.camera[:, None] + moving, x.size)[:, np.flatnonzero(self.free)]
        priors, steps = self._of_cameras(x), np.tile(_STEPS, len(x))
        slopes = [
            (self._of_cameras(x + (steps[n] * (np.arange(x.size) == n)).reshape(x.shape)) - priors) / steps[n]
            for n in np.flatnonzero(self.free)
        ]
        lengths, stretch = self._of_points(places)
        damped = 1 / np.sqrt(1 + lengths**2 / 9)
        return (
            sparse.vstack(
                [points, sparse.csr_array((len(priors), places.size)), sparse.diags(damped) @ stretch], "csr"
            ),
            sparse.vstack(
                [cameras, sparse.csr_array(np.array(slopes).T), sparse.csr_array((len(lengths), len(slopes)))], "csr"
            ),
            np.concatenate([(misses * weight[:, None]).ravel(), priors, lengths * damped]),
        )

    def _of_cameras(self, x: Floats) -> Floats:
        """What the priors, the tapes and the shutters have against these parameters."""
        known, free = self.known, self.free
        tapes = [
            (np.linalg.norm(x[a, PLACE] - x[b, PLACE]) - metres) / tape_spread(metres) for a, b, metres in known.tapes
        ]
        if not (tapes or len(self.wands) or len(self.anchors)):  # nothing else holds the scale
            tapes = [1e3 * (x[:, PLACE].std(axis=0).sum() / self.start[:, PLACE].std(axis=0).sum() - 1)]
        alike = [
            (x[n, READOUT] - x[list(known.shutters).index(kind), READOUT]) / _ALIKE_S
            for n, kind in enumerate(known.shutters)
        ]
        return np.concatenate([(x - self.expected)[free] / self.spreads[free], tapes, alike])

    def _of_points(self, places: Floats) -> tuple[Floats, sparse.csr_array]:
        """What the wand and the survey have against these places, and how that changes with them."""
        known, wands, anchors = self.known, self.wands, self.anchors
        along = places[wands[:, 0]] - places[wands[:, 1]]
        lengths, spread = np.linalg.norm(along, axis=1), 0.01 * known.wand_m
        unit = along / (lengths[:, None] + 1e-12) / spread
        ends = (3 * wands[:, :, None] + np.arange(3)).ravel()
        stretch = sparse.csr_array(
            (np.hstack([unit, -unit]).ravel(), ends, 6 * np.arange(len(wands) + 1)), (len(wands), places.size)
        )
        pinned = (3 * anchors[:, None] + np.arange(3)).ravel()
        shift = sparse.eye_array(places.size, format="csr")[pinned] / known.survey_m
        off = (places - known.surveyed).ravel()[pinned] / known.survey_m if known.surveyed is not None else np.zeros(0)
        return np.concatenate([(lengths - known.wand_m) / spread, off]), sparse.vstack([stretch, shift], "csr")

    def _matrix(self, index: int, row: Floats) -> Floats:
        return np.asarray(self.matrices[index] @ Rotation.from_rotvec(row[TURN]).as_matrix())

    def _optics(self, index: int, row: Floats) -> Floats:
        numbers = self.optics[index].copy()
        numbers[lens.FX : lens.CX] *= np.exp(row[FOCAL])
        numbers[lens.CX : lens.DISTORTION + 2] += row[CENTRE.start : RADIAL.stop]
        return numbers

    @staticmethod
    def _row(camera: Camera, given: Floats) -> Floats:
        numbers, clock = camera.lens.numbers, camera.clock
        optics = [np.log(numbers[lens.FX] / given[lens.FX]), *(numbers - given)[lens.CX : lens.DISTORTION + 2]]
        return np.array([0, 0, 0, *camera.position, *optics, clock.offset_s, clock.drift, clock.readout_s])
