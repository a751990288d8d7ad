"""Writes paths as DLTdv's files: a row for each frame from time 0, and columns for each path."""

import numpy as np
import polars as pl

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.vision.files.dlt import camera_profile, dlt_coefficients
from wingtrace.vision.files.options import Origin
from wingtrace.vision.files.point_tables import frame_rate
from wingtrace.vision.levelling import LEVELLED, level_frame, levelled
from wingtrace.vision.rig import Rig

_MOST_CELLS = 10_000_000
"""In a CSV, which has one for every path in every frame."""


class Export:
    def __init__(self, paths: pl.DataFrame, fps: float | None) -> None:
        if "z" not in paths.columns or paths.is_empty():
            raise InputError("DLTdv's files hold 3D paths, and there are none. Download the table as CSV instead.")
        times = paths["time_s"].to_numpy()
        self.fps = fps = fps or frame_rate(np.unique(times)) or 0
        steps = (times - times.min()) * fps
        if (
            not fps
            or np.abs(steps - steps.round()).max() > 0.3
            or len(np.unique(steps.round())) < len(np.unique(times))
        ):
            raise InputError("The paths' times do not fall on the frames of one rate. Give their rate as fps.")
        first = max(0, round(times.min() * fps))
        self._frames = steps.round().astype(np.int64) + first
        self.start_s = round(float(times.min() - first / fps), 4) + 0
        self.rows = int(self._frames.max()) + 1
        self._slots = paths["path"].rle_id().to_numpy().astype(np.int64)
        self._positions = paths.select("x", "y", "z").to_numpy()
        names = paths["path"].unique(maintain_order=True)
        self.points = pl.DataFrame({"point": [f"pt{n + 1}" for n in range(len(names))], "path": names})
        self.files: dict[str, bytes] = {}
        self.notes = [f"The first row is at {self.start_s:g} s."] if abs(self.start_s) * fps > 0.3 else []
        self._add("xyzpts", ["X", "Y", "Z"], self._positions)

    def add_cameras(self, rig: Rig, origin: Origin, undistorted: bool) -> None:
        """The pixels at which each camera would see the paths at each row's moment."""
        if not rig.sized:
            raise InputError("The rig gives no picture size. Give its reading options width and height.")
        if rig.up != "z":  # DLT coefficients cannot describe a camera at the origin
            axes, middle = level_frame(rig)
            rig, self._positions = levelled(rig), (self._positions - middle) @ axes.T
            self.notes.append(f"The paths are taken to be in the left camera's frame. {LEVELLED}")
            self._add("xyzpts", ["X", "Y", "Z"], self._positions)
        views = []
        for camera in rig.cameras:
            pixels = camera.project(self._positions)
            seen = camera.lens.shows(pixels)
            if undistorted:
                plain = camera.lens.model_copy(update={"model": "pinhole", "distortion": ()})
                pixels = camera.model_copy(update={"lens": plain}).project(self._positions)
            if origin == "bottom":
                pixels[:, 1] = camera.lens.height - pixels[:, 1]
            views.append(np.where(seen[:, None], pixels, np.nan))
        if np.isnan(views).all(axis=(0, 2)).mean() > 0.5:
            self.notes.append("No camera sees most of these points. Give the rig.json that came with the paths.")
        self._add("xypts", [f"cam{n + 1}_{axis}" for n in range(len(views)) for axis in "XY"], np.hstack(views))
        writers = {"dltCoefs.csv": dlt_coefficients} | ({} if undistorted else {"profile.txt": camera_profile})
        for name, write in writers.items():
            try:
                self.files[name] = write(rig, origin)
            except InputError as error:
                self.notes.append(f"There is no {name}. {error}")

    def _add(self, part: str, suffixes: list[str], values: Floats) -> None:
        names = [f"{point}_{suffix}" for point in self.points["point"] for suffix in suffixes]
        index, own = np.nonzero(~np.isnan(values))
        rows, columns, cells = self._frames[index], self._slots[index] * len(suffixes) + own, values[index, own]
        entries = pl.DataFrame({"row": rows + 1, "column": columns + 1, "value": cells}).sort("column", "row")
        body = entries.write_csv(include_header=False, separator="\t", float_precision=6)
        self.files[f"paths_{part}.tsv"] = (
            f"{part} sparse data\n{self.rows}\t{len(names)}\t{len(cells)}\n{body}".encode()
        )
        if self.rows * len(names) > _MOST_CELLS:
            self.notes.append(f"{part} is only in DLTdv's sparse format, as a CSV would be too large.")
            return
        grid = np.full((self.rows, len(names)), np.nan)
        grid[rows, columns] = cells
        self.files[f"paths_{part}.csv"] = pl.DataFrame(grid, names, orient="row").write_csv(float_precision=6).encode()
