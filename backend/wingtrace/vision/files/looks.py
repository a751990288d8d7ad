"""Tells a reconstruction's files from each other, and from other data, by their look."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from wingtrace.errors import InputError
from wingtrace.tables.names import axis_rank, names_a_position
from wingtrace.tables.sources import Source
from wingtrace.vision.files import argus, dltdv, documents, rigs, selfcal
from wingtrace.vision.files.distances import names_distances
from wingtrace.vision.files.paths import PATH, names_paths
from wingtrace.vision.files.photos import PICTURES
from wingtrace.vision.files.point_tables import CAMERA, names_points, pixel_columns
from wingtrace.vision.files.stereo_parts import rig_groups
from wingtrace.vision.files.text import FRAME, column_like, head_rows, head_text, is_numeric
from wingtrace.vision.gopro import SIDE_FILES
from wingtrace.vision.read_recording import is_video

_DATED = re.compile(r"(\d+[-/.]\d+[-/.]\d+|\d+:\d\d)([ T:.][\w:.+ -]*)?")
Group = tuple[Literal["recording", "photos", "lenses", "distances", "points", "rig", "paths"], tuple[str, ...]]
"""A kind, and what the files of one dataset share."""


def groups_of(sources: Sequence[Source]) -> dict[Source, Group]:
    """It leaves out the files that are of none of these kinds."""
    folders = {PurePosixPath(one.name).parent for one in sources if selfcal.file_name(one) == selfcal.POINTS}
    groups: dict[Source, Group] = {}
    stereo = rig_groups(sources)
    for source in sources:
        path = PurePosixPath(source.name.lower())
        folder = PurePosixPath(source.name).parent
        if is_video(source) or path.suffix in SIDE_FILES:
            groups[source] = "recording", ()
        elif path.suffix in PICTURES and not path.suffix.startswith(".tif"):  # that may be a map
            groups[source] = "photos", ()
        elif folder in folders and (path.suffix in (".dat", ".rad", ".cfg") or path.name == "camera_order.txt"):
            groups[source] = "points", (str(folder), selfcal.POINTS)
        elif source in stereo:
            groups[source] = "rig", (stereo[source],)
        elif group := _by_content(source):
            groups[source] = group
    return groups


def _by_content(source: Source) -> Group | None:
    trial, part = dltdv.part_of(source)
    try:
        text = "" if source.is_workbook() else head_text(source)
        if rigs.LOOK.match(text):
            return "rig", (source.name,)
        if documents.LOOK.search(text) and not re.search('"(features|coordinates)"', text):
            return "lenses", ()
        rows = head_rows(source)[:30]
        is_bare = dltdv.is_bare(rows)
        if part and (is_bare or any(map(dltdv.names_companion, rows))):
            return "paths" if part.startswith("xyz") else "points", (trial,)
        if is_bare and argus.is_profile(rows):
            return "lenses", (source.name,)
        if is_bare and rigs.is_coefficients(rows):
            return "rig", (source.name,)
    except InputError:
        return None
    if is_bare and source.stem.lower().endswith("pts"):
        return "points", (trial,)
    for index, row in enumerate(rows):
        if is_numeric(row):
            continue
        if any(axis_rank(name, "lat") in (0, 1) for name in row):
            return None
        if group := _by_headings(row, trial, part):
            # Tracks in x and y have dates or times of day.
            is_dated = any(_DATED.fullmatch(cell) for below in rows[index + 1 :] for cell in below)
            return None if is_dated and names_a_position(row) and not column_like(row, "times|u") else group
    is_short = all(sum(map(bool, row)) <= 3 for row in rows)
    return ("distances", (source.name,)) if is_short and re.match("(?i)(distance|tape)", source.stem) else None


def _by_headings(names: Sequence[str], trial: str, part: str) -> Group | None:
    if dltdv.names_xypts(names):
        return "points", (trial,)
    if dltdv.names_xyzpts(names) and (part or re.match(r"(?i)(pt|track)[ _]?\d", names[0])):
        return "paths", (trial,)
    if argus.names_modes(names):
        return "lenses", (trial,)
    if names_distances(names) and not column_like(names, "time.*|date.*|start|end"):
        return "distances", (trial,)
    camera, frame = column_like(names, CAMERA), column_like(names, FRAME)
    if (
        column_like(names, PATH)
        and names_paths(names)
        and (frame or column_like(names, "times|seconds"))
        and not camera
    ):
        return "paths", (trial,)
    if not names_points(names) or any(re.search("(?i)date|stamp", name) for name in names):
        return None
    if camera or "" not in pixel_columns(names):
        return "points", (trial,)
    return ("points", tuple(names)) if frame else None
