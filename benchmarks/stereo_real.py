"""The dense stages on real pictures with a known truth, beside OpenCV's. The tests use these too."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row
from wingtrace.arrays import Floats
from wingtrace.vision.stereo.belief import Disparity, propagate
from wingtrace.vision.stereo.scene_flow import scene_flow

KITTI = ("000027", "000174")


def run(data: Data) -> Iterator[Row]:
    videos = SHARED / "data/video"
    for name, figures in {"Aloe": aloe(videos), **{f"KITTI {int(one)}": kitti(videos, one) for one in KITTI}}.items():
        yield Row(
            f"Belief propagation on {name}, at SGBM's coverage of {figures['coverage']:.0%}",
            f"{figures['wrong']:.1%} wrong",
            f"SGBM {figures['sgbm_wrong']:.1%}",
            "Fewer",
        )
        if "flow_px" in figures:
            yield Row(
                f"Scene flow on {name}", f"{figures['flow_px']:.2f} px", f"DIS {figures['dis_px']:.2f} px", "No more"
            )


def aloe(videos: Path) -> dict[str, float]:
    left, right, truth = (_read(videos / f"middlebury-aloe/aloe{end}") for end in ("L.jpg", "R.jpg", "GT.png"))
    return _disparity(left, right, truth, 224, 2)[0]


def kitti(videos: Path, scene: str) -> dict[str, float]:
    folder = videos / "kitti-2012"
    now, later = ([_read(folder / f"image_{side}/{scene}_{frame}.png") for side in (0, 1)] for frame in (10, 11))
    truth = _read(folder / f"disp_noc/{scene}_10.png", cv2.IMREAD_UNCHANGED) / 256
    figures, found = _disparity(now[0], now[1], truth, 128, 3)
    coded = _read(folder / f"flow_noc/{scene}_10.png", cv2.IMREAD_UNCHANGED)

    def end_point_px(flow: Floats) -> float:
        return float(np.hypot(*(flow[..., :2] - (coded[..., [2, 1]] - 32768.0) / 64)[coded[..., 0] > 0].T).mean())

    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(now[0], later[0], None)  # type: ignore[call-overload]
    return figures | {"flow_px": end_point_px(scene_flow(now, later, found.pixels)), "dis_px": end_point_px(dis)}


def sgbm(labels: int) -> cv2.StereoSGBM:
    return cv2.StereoSGBM.create(0, labels, 5, 200, 800, 1, 0, 10, 100, 2)


def _disparity(
    left: np.ndarray, right: np.ndarray, truth: Floats, labels: int, limit_px: float
) -> tuple[dict[str, float], Disparity]:
    """Belief propagation answers for as many of the known pixels as SGBM does: those with the widest margins."""
    known, theirs = truth > 0, sgbm(labels).compute(left, right) / 16
    answered = known & (theirs >= 0)
    found = propagate(left.astype(np.float32), right.astype(np.float32), np.arange(labels))
    surest = np.argsort(-found.margin[known], kind="stable")[: answered.sum()]
    return {
        "coverage": answered.sum() / known.sum(),
        "wrong": (np.abs(found.pixels - truth) > limit_px)[known][surest].mean(),
        "sgbm_wrong": (np.abs(theirs - truth) > limit_px)[answered].mean(),
    }, found


def _read(path: Path, mode: int = cv2.IMREAD_GRAYSCALE) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), mode))
