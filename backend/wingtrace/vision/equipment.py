"""Gives each camera its lens, its tapes and its place in a saved rig."""

from collections.abc import Sequence

import numpy as np

from wingtrace.errors import InputError
from wingtrace.vision.inputs import Distances, Lenses
from wingtrace.vision.lens import Lens
from wingtrace.vision.names import camera_index, find_camera, pair_up
from wingtrace.vision.rig import SIDES, Camera, Rig

Size = tuple[int, int] | None
_OFF_CENTRE = 0.05
"""How far a pair's mean principal point may lie from the picture's middle, as a share of each side."""


def lenses_for(names: Sequence[str], sizes: Sequence[Size], lenses: Lenses, halves: bool = False) -> list[Lens]:
    given = list(lenses.lenses.values())
    places = [0] * len(names) if len(given) == 1 else pair_up(names, list(lenses.lenses), "The file of lenses")
    return [fitted(given[place], name, size, halves) for place, name, size in zip(places, names, sizes, strict=True)]


def cameras_for(names: Sequence[str], sizes: Sequence[Size], rig: Rig) -> list[Camera]:
    saved = [rig.cameras[place] for place in pair_up(names, [camera.name for camera in rig.cameras], "The rig")]
    return [
        camera.model_copy(update={"name": name, "lens": _lens_in(rig, camera.lens, name, size)})
        for camera, name, size in zip(saved, names, sizes, strict=True)
    ]


def _lens_in(rig: Rig, lens: Lens, name: str, size: Size) -> Lens:
    if size and not rig.sized:
        own = next((one for one in (size, _unsqueezed(size)) if is_centred((lens.width, lens.height), one)), None)
        if own is None:
            raise InputError(
                f"The calibration gives no picture size, and looks made for about {lens.width} by {lens.height}, "
                f"while {name} has {size[0]} by {size[1]}. Give the size that it was made for as its reading options "
                "width and height, such as calibration.width=1280 calibration.height=720."
            )
        lens = lens.model_copy(update={"width": own[0], "height": own[1]})
    return fitted(lens, name, size, halves=[camera.name for camera in rig.cameras] == SIDES)


def is_centred(guess: tuple[float, float], size: tuple[float, float]) -> bool:
    """Whether principal points in the middle of `guess` are near the middle of `size`."""
    return bool((np.abs(np.subtract(guess, size)) / 2 <= _OFF_CENTRE * np.array(size)).all())


def _unsqueezed(size: tuple[int, int]) -> tuple[int, int]:
    return 2 * size[0], size[1]


def _same_shape(lens: Lens, size: tuple[int, int]) -> bool:
    return abs(size[0] / size[1] / (lens.width / lens.height) - 1) <= 0.01


def fitted(lens: Lens, name: str, size: Size, halves: bool = False) -> Lens:
    """A lens serves another resolution of the same view. `halves` of a side-by-side video may be squeezed."""
    if size is None or size == (lens.width, lens.height):
        return lens
    if not (_same_shape(lens, size) or (halves and _same_shape(lens, _unsqueezed(size)))):
        raise InputError(
            f"The lens for {name} is for pictures of {lens.width} by {lens.height}, and its own are {size[0]} by "
            f"{size[1]}. Give the lens of the mode that it filmed in."
        )
    return lens.resized(*size)


def tapes_for(names: Sequence[str], distances: Distances | None, spare: bool = False) -> list[tuple[int, int, float]]:
    """With `spare`, tapes to other cameras are passed over as long as one is left."""
    given = distances.tapes if distances else []
    here = [
        tape for tape in given if None not in (find_camera(tape.camera_a, names), find_camera(tape.camera_b, names))
    ]
    tapes = [
        (camera_index(tape.camera_a, names, "a tape"), camera_index(tape.camera_b, names, "a tape"), tape.metres)
        for tape in (here if spare and here else given)
    ]
    if alone := [names[a] for a, b, _ in tapes if a == b]:
        raise InputError(f"A tape runs from {alone[0]} to itself. Name two cameras for each.")
    return tapes
