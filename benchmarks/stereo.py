"""`stereo-flights` on rendered chambers: its speed, what each stage buys, and scenes that it has not met."""

import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import SHARED, Data
from benchmarks.measure import Row, best_of, command, figures_of
from benchmarks.stereo_real import sgbm
from harness.deployment import COMMAND
from wingtrace.demo.chamber import Chamber
from wingtrace.files import sha256
from wingtrace.tables.sources import local_sources
from wingtrace.vision.read_recording import read_recording
from wingtrace.vision.recording import Recording, Stream

SCENE = SHARED / "data/video/stereo"
_SGBM_PAIRS = 20
_ABLATION = (
    "",
    "gamma=1",
    "denoise=none",
    "denoise=nlm",
    "denoise=tvl1",
    "size=full",
    "disparity=bp",
    "disparity=sgbm",
    "disparity=bp flow=variational",
    "disparity=bp body=centroid",
    "method=ardakani",
    "method=ardakani residual=0",
    "method=ardakani flow=dis",
    "longest_gap_s=0",
    "smoothing=quadratic",
    "smoothing=none",
)
_KINDS: dict[str, dict[str, Any]] = {
    "two bats": {},
    "noise of 8 grey levels": {"noise": 8},
    "five bats": {"bats": 5},
    "dark bats, the right camera 0.37 s late": {"wall_grey": (60, 140), "bat_grey": 35, "late_s": 0.37},
    "three markers in one row": {"markers": True, "one_height": True, "bats": 3},
    "head on, before a wall as bright as they": {"one_circle": True, "wall_grey": (10, 78), "noise": 4},
}
_SEEDS = (101, 102, 103)


def run(data: Data) -> Iterator[Row]:
    left, right = streams_of(SCENE, data.folder / "pair")
    pairs = list(islice(zip(*(map(np.array, one.pictures(100)) for one in (left, right)), strict=True), _SGBM_PAIRS))
    theirs = _SGBM_PAIRS / best_of(2, lambda: [sgbm(256).compute(*pair) for pair in pairs])
    for method in ("ardakani", "auto"):
        ours = left.info.frames / best_of(3, lambda: flights(SCENE, data.folder, f"method={method}"))  # noqa: B023
        yield Row(
            f"`wingtrace run stereo-flights method={method}`, 720p",
            f"{ours:.0f} pairs/s",
            f"OpenCV SGBM alone {theirs:.1f}: **{ours / theirs:.1f}x**",
            "5x, 60 pairs/s" * (method == "ardakani"),
        )
    for settings in _ABLATION:
        seconds = best_of(1, lambda: flights(SCENE, data.folder, *settings.split()))  # noqa: B023
        yield Row(f"Stereo with `{settings or 'defaults'}`", _said([score(SCENE, data.folder)]), f"{seconds:.1f} s")
    for kind, settings_of_scene in _KINDS.items():
        scores = []
        for seed in _SEEDS:
            scene = Chamber(seed=seed, **settings_of_scene).write(data.folder / "chamber")
            flights(scene, data.folder, *["method=markers"] * ("markers" in settings_of_scene))
            scores.append(score(scene, data.folder))
        yield Row(f"Stereo, simulated: {kind}", _said(scores))


def streams_of(scene: Path, folder: Path) -> list[Stream]:
    sources = local_sources([scene / "left.mp4", scene / "right.mp4"])
    read_recording(sources, folder, lambda done: None)
    return Recording.load(folder, {sha256(one.path): one.path for one in sources}).streams


def flights(scene: Path, folder: Path, *settings: str) -> Path:
    inputs = [f"left={scene / 'left.mp4'}", f"right={scene / 'right.mp4'}", f"calibration={scene / 'stereo.yml'}"]
    command(COMMAND, "run", "stereo-flights", *inputs, *settings, "--out", folder / "stereo")
    return folder / "stereo"


def score(scene: Path, folder: Path) -> dict[str, float]:
    return figures_of(Path(sys.executable), SHARED / "tools/score_flights.py", scene, folder / "stereo/paths.csv")


def _said(scores: list[dict[str, float]]) -> str:
    """The worst of them, and all their switches."""
    error, switches = max(one["median_error_cm"] for one in scores), sum(one["identity_switches"] for one in scores)
    recall, precision = (min(one[key] for one in scores) for key in ("recall", "precision"))
    return f"{error:.2f} cm, recall {recall:.2f}, precision {precision:.2f}, {switches:.0f} switches"
