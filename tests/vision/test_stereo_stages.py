import cv2
import numpy as np
import pytest
from pytest import approx

from benchmarks.stereo_real import KITTI, aloe, kitti
from tests.helpers import shared
from wingtrace.demo.chamber import Chamber
from wingtrace.vision.rig import Rig
from wingtrace.vision.smoothing import least_jerk
from wingtrace.vision.stereo.belief import _send, propagate
from wingtrace.vision.stereo.components import Field, find_animals
from wingtrace.vision.stereo.enhancing import enhance
from wingtrace.vision.stereo.foreground import watch
from wingtrace.vision.stereo.matching_costs import UNLIKE, background_cost, matching_costs
from wingtrace.vision.stereo.patches import Patch
from wingtrace.vision.stereo.rectification import Rectified
from wingtrace.vision.stereo.scene_flow import dis_flow, scene_flow
from wingtrace.vision.stereo.stages import Look, Stages


def texture(seed=0, shape=(60, 160)):
    return cv2.GaussianBlur(np.random.default_rng(seed).normal(120, 90, shape), (0, 0), 1.5).astype(np.float32)


def moved(picture, x, y=0):
    move = np.array([[1, 0, x], [0, 1, y]], float)
    return cv2.warpAffine(picture, move, picture.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def rig(shift=(-0.3, 0.004, 0.01)):
    left, right = (camera.lens for camera in Chamber(size=(640, 360)).rig)
    return Rig.pair(left, right, cv2.Rodrigues(np.array([0.02, -0.03, 0.01]))[0], np.array(shift))


@pytest.mark.parametrize("shift", [(-0.3, 0.004, 0.01), (0.3, 0, 0), (0, -0.3, 0)])
def test_a_point_lies_in_one_row_and_its_disparity_gives_its_distance(shift):
    cameras = rig(shift).cameras
    rectified, points = Rectified(cameras, 2), np.array([[0.4, -0.2, 3], [-0.5, 0.3, 2]])
    own = [camera.project(points) for camera in cameras]
    left, right = (rectified.pixels(side, own[side]) for side in (0, 1))
    assert left[:, 1] == approx(right[:, 1])
    assert rectified.points(left, (left - right)[:, 0]) @ rectified.axes == approx(points)
    columns = np.tile(np.arange(320, dtype=np.float32), (180, 1))
    x, y = right[0].round().astype(int)
    assert 2 * rectified.cut(1, columns)[y, x] + 0.5 == approx(
        rectified.own_pixels(1, np.array([[x, y]]))[0, 0], abs=0.1
    )


@pytest.mark.parametrize("denoise", ["box", "nlm", "tvl1"])
def test_the_power_transform_and_each_denoiser(denoise):
    picture = np.random.default_rng(0).normal(40, 4, (60, 80)).round().astype(np.uint8)
    found = enhance(picture, Look(size="full", denoise=denoise))
    assert found.raised == approx(2.2 * 255 * (picture / 255) ** 0.8, rel=1e-5)
    assert found.denoised.std() < 0.6 * found.raised.std()
    assert found.denoised.mean() == approx(found.raised.mean(), abs=1.5)
    assert found.residual.std() > 0.7 * found.raised.std()


def test_the_mixture_learns_a_blinking_lamp_and_flicker_but_not_a_passing_animal():
    rng, wall = np.random.default_rng(0), texture(shape=(60, 80)) / 3

    def picture(frame):
        grey = wall.copy()
        grey[5:12, 5:12] += 50 * (frame // 3 % 2)
        grey[40:46, 60:66] += 50 * (frame == 399)
        return (grey * rng.normal(1, 0.03) + rng.normal(0, 1.5, grey.shape)).astype(np.uint8)

    *_, before, last = (seen.mask for seen in watch(map(picture, range(400)), Look(size="full")))
    assert last[41:45, 61:65].all() and not last[6:11, 6:11].any() and (before > 0).mean() < 0.01


def test_the_cost_is_one_minus_zncc_and_cheap_on_foreground():
    left, right = texture(1), texture(2) + moved(texture(1), -7)
    costs = matching_costs(left, right, np.array([[20, 50]]), np.arange(12), noise=0)[0]
    zncc = [np.corrcoef(left[18:23, 48:53].ravel(), right[18:23, 48 - d : 53 - d].ravel())[0, 1] for d in range(12)]
    assert costs == approx(UNLIKE * (1 - np.maximum(zncc, 0)), abs=0.6)
    on_animal, on_wall = background_cost(np.array([8.0, 0.2]), np.array([255, 0], np.uint8))
    assert on_animal == approx(0, abs=0.01) and on_wall > UNLIKE / 2


def test_a_message_equals_the_quadratic_time_one():
    rng = np.random.default_rng(0)
    belief, edge = rng.integers(0, 600, 256).astype(np.int16), rng.integers(0, 90, 256).astype(np.uint8)
    cones = (belief // 2 - edge)[:, None] + np.minimum(9 * np.abs(np.arange(256)[:, None] - np.arange(256)), 70)
    _send(belief, edge, np.empty(256, np.int16), 9, 70)
    assert (edge == cones.min(axis=0) - cones.min()).all()


def test_disparity_is_found_below_a_pixel_on_the_foreground_alone_and_a_row_off():
    left, active = texture(), np.zeros((60, 160), bool)
    active[15:45, 90:130] = True
    found = propagate(left, moved(left, -41.35, 1), np.arange(80), active=active, tolerance=1).pixels
    assert np.isnan(found[~active]).all() and np.median(found[active]) == approx(41.35, abs=0.25)
    assert np.abs(found[active] - 41.35).max() < 1


def test_the_frame_before_decides_between_two_equal_matches():
    left = np.tile(texture(shape=(30, 20)), 6)
    active = np.indices(left.shape)[1] > 70
    for was in (25, 45):
        found = propagate(
            left, moved(left, -5), np.arange(60), active=active, before=np.full(left.shape, was, np.float32)
        )
        assert np.nanmedian(found.pixels) == approx(was, abs=0.2)


@pytest.mark.parametrize("flow", [scene_flow, dis_flow])
def test_the_scene_flow_of_a_surface_that_comes_nearer(flow):
    left, (u, v, p) = texture(), (3.4, -1.7, 1.2)
    later = [moved(left, u, v), moved(left, u - 10 - p, v)]
    found = flow([left, moved(left, -10)], later, np.full(left.shape, 10, np.float32))
    assert np.median(found[10:-10, 30:-30], axis=(0, 1)) == approx([u, v, p], abs=0.1)


def test_the_body_is_the_component_that_moves_like_the_whole():
    rectified, flow = Rectified(rig().cameras), np.zeros((50, 30, 3), np.float32)
    flow[:] = 6, 0, 1
    flow[:14, :, 1], flow[-14:, :, 1] = 9, -9
    disparity = np.full((50, 30), np.nan, np.float32)
    disparity[2:48, 10:18] = 50
    patches = [
        Patch((x, 100, x + 30, 150), disparity + more, flow, 0 * flow[..., 0] + 9) for x, more in ((300, 0), (305, 25))
    ]
    animals = find_animals(patches, rectified, Stages(body="motion"), 1 / 60, [])
    assert sorted(one.pixel[2] for one in animals) == approx([50, 75])
    assert all(len(one.parts) >= 3 and one.flow == approx([6, 0, 1]) for one in animals)
    depth = rectified.focal * rectified.baseline
    assert Field.of(patches[:1], rectified, 1 / 60).velocity[:, 2] == approx(60 * (depth / 51 - depth / 50))


def test_the_spline_s_error_is_that_of_its_own_equations():
    rng, times = np.random.default_rng(0), np.arange(40) / 60
    truth, weights = np.column_stack([3 * times, times**2, 3 - times]), np.diag([1e5, 1e5, 1e3])
    matrices = np.tile(weights, (40, 1, 1))
    matrices[15:22] = 0
    motion, error = least_jerk(matrices, np.einsum("nij,nj->ni", matrices, truth), 1 / 60)
    assert motion[:, 0] == approx(truth, abs=1e-3) and 60 * motion[:, 1, 0] == approx(3, abs=0.01)
    noisy = (truth + rng.normal(size=(40, 3)) / np.sqrt(np.diag(weights)) for _ in range(200))
    fits = np.array([least_jerk(matrices, np.einsum("nij,nj->ni", matrices, one), 1 / 60)[0][:, 0] for one in noisy])
    scatter = np.sqrt(fits.var(axis=0).sum(axis=1))
    assert (error > 0.9 * scatter).all() and np.median(error / scatter) < 1.4


def test_belief_propagation_beats_sgbm_on_aloe():
    figures = aloe(shared("data/video"))
    assert figures["wrong"] < figures["sgbm_wrong"] == approx(0.037, abs=0.002)


@pytest.mark.parametrize("scene", KITTI)
def test_disparity_and_flow_beat_opencv_s_on_kitti(scene):
    figures = kitti(shared("data/video"), scene)
    assert figures["wrong"] < figures["sgbm_wrong"] and figures["flow_px"] <= figures["dis_px"]
