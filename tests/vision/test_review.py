from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from wingtrace.vision import review, stepping
from wingtrace.vision.lens import Lens
from wingtrace.vision.rig import Camera, Clock

FISHEYE = Lens(model="fisheye", width=1920, height=1080, fx=900, fy=900, cx=960, cy=540, distortion=(0.05, 0, 0, 0))
AHEAD = ((1, 0, 0), (0, 0, -1), (0, 1, 0))
LEFT = Camera(name="a", lens=FISHEYE, position=(0, 0, 1), rotation=AHEAD)
RIGHT = Camera(
    name="b", lens=FISHEYE, position=(2, 1, 0), rotation=AHEAD, clock=Clock(offset_s=0.3, drift=1e-3, readout_s=0.02)
)


def flight(time):
    return np.column_stack([-2 + 5 * time, 0 * time + 4, 0 * time + 2])


def paths(times, name=7):
    return pl.DataFrame(flight(times), list("xyz")).with_columns(path=pl.lit(name), time_s=times)


@pytest.mark.parametrize("point", [(1, 2.5, 0.5), (-3, 6, 3), (40, 90, 2)])
def test_the_epipolar_curve_passes_through_the_point(point):
    seen, wanted = (camera.project(np.array([point]))[0] for camera in (LEFT, RIGHT))
    (curve,) = map(np.array, review.epipolar_curves(LEFT, seen, RIGHT))
    dense = np.concatenate(np.linspace(curve[:-1], curve[1:], 50))
    assert np.linalg.norm(dense - wanted, axis=1).min() < 0.2


def test_a_reprojection_minds_the_clock_and_the_rolling_shutter():
    own = np.arange(10, 60) / 50
    marks = review.reprojected(paths(np.arange(61) / 60).lazy(), RIGHT, range(10, 60), own)
    assert (marks.frame, set(marks.path)) == (list(range(10, 36)), {"7"})
    exposed = 0.3 + own[:26] * 1.001 + 0.02 * (np.array(marks.v) / 1080 - 0.5)
    assert np.column_stack([marks.u, marks.v]) == pytest.approx(RIGHT.project(flight(exposed)), abs=0.05)


def test_many_points_are_thinned_and_flat_paths_lie_on_the_ground():
    table = pl.concat([paths(np.arange(50_001) / 100), paths(np.array([400.0]), 8)]).drop("z").lazy()
    long, lone = review.lines(table, 0, 500)
    assert (len(long.x), long.time_s[-1], set(long.z), lone.time_s) == (25_001, 500, {0}, [400])
    whole = review.overview(table)
    assert (whole.paths, whole.end_s, whole.step_s) == (2, 500, pytest.approx(0.01))
    assert (min(whole.activity), max(whole.activity)) == (1, 2)
    assert review.overview(table.head(0)).paths == 0


class Counted:
    """A camera whose pictures hold their frame's number."""

    info = SimpleNamespace(width=10, height=10)

    columns = None

    def __init__(self, name):
        self.stamps, self.seeks = name, 0

    def pictures(self, start):
        self.seeks += 1
        return (np.full((10, 10), frame) for frame in range(start, 1000))


def test_stepping_seldom_seeks_and_keeps_within_its_memory(monkeypatch):
    monkeypatch.setattr(stepping, "KEPT_BYTES", 4000)
    frames, one, other = stepping.Frames(), Counted("one"), Counted("other")
    for order, most_seeks in [(range(100, 500, 3), 1), (range(499, 299, -1), 11), ([900, 0, 900], 3)]:
        one.seeks = 0
        for frame in order:
            assert [frames.picture(camera, frame)[0, 0] for camera in (one, other)] == [frame, frame]
            assert sum(len(reader._kept) for reader in frames._readers.values()) <= 40
        assert one.seeks <= most_seeks
