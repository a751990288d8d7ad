"""Gives each camera its lens, its tapes and its place in a saved rig."""

from collections.abc import Sequence

from wingtrace.errors import InputError
from wingtrace.vision.inputs import Distances, Lenses
from wingtrace.vision.lens import Lens
from wingtrace.vision.names import camera_index, find_camera, pair_up
from wingtrace.vision.rig import Camera, Rig

Size = tuple[int, int] | None


def lenses_for(names: Sequence[str], sizes: Sequence[Size], lenses: Lenses) -> list[Lens]:
    given = list(lenses.lenses.values())
    places = [0] * len(names) if len(given) == 1 else pair_up(names, list(lenses.lenses), "The file of lenses")
    return [fitted(given[place], name, size) for place, name, size in zip(places, names, sizes, strict=True)]


def cameras_for(names: Sequence[str], sizes: Sequence[Size], rig: Rig) -> list[Camera]:
    saved = [rig.cameras[place] for place in pair_up(names, [camera.name for camera in rig.cameras], "The rig")]
    return [
        camera.model_copy(update={"name": name, "lens": fitted(camera.lens, name, size)})
        for camera, name, size in zip(saved, names, sizes, strict=True)
    ]


def fitted(lens: Lens, name: str, size: Size) -> Lens:
    """A lens serves another resolution of the same view."""
    if size is None or size == (lens.width, lens.height):
        return lens
    if abs(size[0] / size[1] / (lens.width / lens.height) - 1) > 0.01:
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
