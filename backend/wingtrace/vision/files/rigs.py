"""Reads a rig: Wingtrace's own, a stereo calibration, or DLT coefficients with or without a camera profile."""

import re
from collections.abc import Sequence

import numpy as np

from wingtrace import limits
from wingtrace.errors import InputError, listed, reading
from wingtrace.tables.sources import Source
from wingtrace.tables.table import NotATable
from wingtrace.vision.files.argus import Rows, is_profile, read_profile
from wingtrace.vision.files.dlt import rig_from_dlt
from wingtrace.vision.files.lenses import well_formed
from wingtrace.vision.files.options import RigOptions
from wingtrace.vision.files.stereo_parts import calibrations_in
from wingtrace.vision.files.stereo_rigs import read_pair
from wingtrace.vision.files.text import is_numeric, numbers_in, read_each, rows_of, text_of
from wingtrace.vision.rig import RIG_FILE, Rig

LOOK = re.compile(r'(?s)\s*\{.*"cameras"\s*:\s*\[.*"lens"')


def is_coefficients(rows: Rows) -> bool:
    """The last three rows are far smaller than the fourth and the eighth, which are the origin's pixel."""
    data = [row for row in rows if is_numeric(row)]
    if len(data) != 11 or is_profile(rows) or any(sum(map(bool, row)) > 1 for row in rows if not is_numeric(row)):
        return False
    sizes = np.abs(np.nan_to_num(numbers_in(data).values))
    return bool((sizes[8:].max(axis=0) * 10 < sizes[:8].max(axis=0)).all())


def read_rig(sources: Sequence[Source], options: RigOptions) -> Rig:
    own = [one for one in sources if one.name.endswith(RIG_FILE)]  # a result's folder also has it as coefficients
    if not own and (pairs := calibrations_in(sources)):
        return read_pair(pairs, options)
    if options.unit or options.baseline_m:
        raise InputError("`unit` and `baseline_m` are for OpenCV's stereo calibrations only. Leave them out.")
    found = read_each(own or sources, _read, "a rig.json, a stereo calibration or DLT coefficients")
    profiles = {source: one for source, one in found.items() if not isinstance(one, Rig) and is_profile(one)}
    rigs = {source: one for source, one in found.items() if source not in profiles}
    if len(rigs) != 1 or len(profiles) > 1:
        raise InputError(
            f"{listed([one.name for one in found])}: give one rig.json, or one file of DLT coefficients with at most "
            "one camera profile."
        )
    ((source, rig),) = rigs.items()
    if isinstance(rig, Rig):
        return rig
    values = numbers_in(rig).values
    values, lenses = values[~np.isnan(values).all(axis=1)], []
    for profile, rows in profiles.items():
        with reading(profile.name), well_formed("a whole camera profile"):
            lenses = list(read_profile(rows, options).values())
            if len(lenses) != values.shape[1]:
                raise InputError(f"it has {len(lenses)} cameras, and {source.name} has {values.shape[1]}.")
    with reading(source.name), well_formed("a rig"):
        if not 2 <= values.shape[1] <= limits.CAMERAS:
            raise InputError(f"it has {values.shape[1]} cameras, and a rig has 2 to {limits.CAMERAS}.")
        return rig_from_dlt(values, options, lenses)


def _read(source: Source) -> Rig | Rows:
    if not source.is_workbook() and LOOK.match(text := text_of(source)):
        with well_formed("a whole rig"):
            rig = Rig.model_validate_json(text)
        if any(abs(abs(np.linalg.det(camera.matrix)) - 1) > 0.01 for camera in rig.cameras):
            raise InputError("a camera's rotation is not one. Export the rig again.")
        return rig
    rows = rows_of(source)
    if is_profile(rows) or is_coefficients([row for row in rows if is_numeric(row)]):
        return rows
    raise NotATable(
        "it is neither a rig.json, a stereo calibration with M1, D1, M2, D2, R and T, nor DLT coefficients, which have "
        "11 rows and a column for each camera."
    )
