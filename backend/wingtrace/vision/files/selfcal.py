"""A MultiCamSelfCal folder: points.dat, with IdMat.dat, Res.dat and .rad lenses where it has them."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import polars as pl

from wingtrace import limits
from wingtrace.arrays import Floats
from wingtrace.errors import InputError, reading
from wingtrace.tables.sources import Source
from wingtrace.vision.files.documents import read_rad
from wingtrace.vision.files.lenses import well_formed
from wingtrace.vision.files.options import PointOptions
from wingtrace.vision.files.text import numbers_in, text_of
from wingtrace.vision.lens import Lens
from wingtrace.vision.names import natural_order

POINTS = "points.dat"


def file_name(source: Source) -> str:
    return PurePosixPath(source.name).name.lower()


def read_selfcal(
    sources: Sequence[Source], options: PointOptions
) -> tuple[pl.DataFrame, dict[str, tuple[int, int]], dict[str, Lens]]:
    """The sightings, and each camera's size and lens."""
    files = {file_name(source): source for source in sources}
    if sum(file_name(source) == POINTS for source in sources) > 1:
        raise InputError("There are several files called points.dat. Give one calibration's folder.")
    values = _matrix(files[POINTS])
    if len(values) % 3:
        raise InputError(f"points.dat has {len(values)} rows, and needs three for each camera. Copy it again.")
    pixels = values.reshape(-1, 3, values.shape[1])
    cameras = [str(number + 1) for number in range(len(pixels))]
    seen = np.isfinite(pixels[:, :2]).all(axis=1)
    if "idmat.dat" in files:
        seen &= _matrix(files["idmat.dat"], seen.shape) == 1
    sizes = {}
    if "res.dat" in files:
        stated = _matrix(files["res.dat"], (len(cameras), 2))
        with reading("Res.dat"), well_formed("a list of sizes"):
            sizes = {camera: (int(w), int(h)) for camera, (w, h) in zip(cameras, stated, strict=True)}
    rads, lenses = natural_order(name for name in files if name.endswith(".rad")), {}
    if rads and len(rads) != len(cameras):
        raise InputError(f"There are {len(rads)} .rad files for {len(cameras)} cameras. Give one for each, or none.")
    for camera, name in zip(cameras, rads, strict=False):
        with reading(files[name].name), well_formed("a whole lens"):
            lenses[camera] = read_rad(text_of(files[name]), options, sizes.get(camera, (None, None)))
    index, frame = np.nonzero(seen)
    table = pl.DataFrame(
        {"frame": frame, "camera": np.array(cameras)[index], "point": "pt1"}
        | {"u": pixels[index, 0, frame], "v": pixels[index, 1, frame]}
    )
    return table, sizes, lenses


def _matrix(source: Source, shape: tuple[int, ...] | None = None) -> Floats:
    with reading(source.name):
        values = numbers_in([line.split() for line in text_of(source, limits.WIDE_FILE_BYTES).split("\n")]).values
        if shape and values.shape != shape:
            raise InputError(
                f"it has {values.shape[0]} by {values.shape[1]} numbers, where points.dat calls for {shape[0]} by "
                f"{shape[1]}. Give the files of one calibration."
            )
    return values
