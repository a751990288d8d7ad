"""Every analysis of videos, on footage that has next to nothing in it and on Japanese names."""

import re
from fractions import Fraction

import numpy as np
import pytest

from tests.filmed import SCENE, film
from tests.running import Refused
from wingtrace.analysis.catalogue import catalogue
from wingtrace.demo.cave_video import write_video
from wingtrace.vision.lens import Lens
from wingtrace.vision.rig import Rig

SIZE = (160, 90)
FOOTAGE = {"one frame": (1, 255), "two frames": (2, 255), "black": (40, 0), "nothing but noise": (40, 255)}
CAUSES = "board|one frame|Almost nothing moves"


def inputs(name, folder):
    left, right, rig = folder / "左.mp4", folder / "右.mp4", folder / "rig/rig.json"
    return {
        "flights": {"videos": [left, right], "rig": rig},
        "stereo-flights": {"left": left, "right": right, "calibration": rig},
        "calibrate-lens": {"photos": left},
        "calibrate-stereo": {"left": left, "right": right, "square_m": 0.05},
    }[name]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("footage", FOOTAGE)
@pytest.mark.parametrize(
    "name",
    [name for name, one in catalogue().items() if {"recording", "photos"} & {*one.parameters.input_kinds().values()}],
)
def test_no_paths_or_a_message_with_the_cause(run, tmp_path, name, footage):
    (frames, brightest), random = FOOTAGE[footage], np.random.default_rng(0)
    for side, grey in (("左", 0), ("右", 3)):
        pictures = random.integers(grey, max(brightest, grey + 1), (frames, *SIZE[::-1]), np.uint8)
        write_video(tmp_path / f"{side}.mp4", pictures, None, SIZE, Fraction(30))
    lens = Lens(width=SIZE[0], height=SIZE[1], fx=100, fy=100, cx=80, cy=45)
    pair = Rig.pair(lens, lens, np.eye(3), np.array([-0.3, 0, 0]))
    named = [camera.model_copy(update={"name": side}) for camera, side in zip(pair.cameras, "左右", strict=True)]
    pair.model_copy(update={"cameras": named}).save(tmp_path / "rig")
    try:
        assert run(name, **inputs(name, tmp_path))["paths"].is_empty()
    except Refused as refusal:
        assert re.search(CAUSES, str(refusal)) and len(str(refusal).splitlines()) == 1, refusal


def test_cameras_named_in_japanese(run, tmp_path):
    _, rig = film(tmp_path := tmp_path / "夜")
    names = {name: name.replace("cam", "カメラ") for name in SCENE.names}
    text = rig.read_text()
    for old, new in names.items():
        (tmp_path / f"{old}.mp4").rename(tmp_path / f"{new}.mp4")
        text = text.replace(old, new)
    rig.write_text(text, encoding="utf-8")
    result = run("flights", videos=tmp_path / "*.mp4", rig=rig, sync="none")
    assert result["cameras"]["camera"].to_list() == list(names.values())
    assert result["paths"]["path"].n_unique() == 1
