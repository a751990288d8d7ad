import csv
import os
import textwrap
from datetime import datetime
from pathlib import Path

import netCDF4
import numpy as np
import polars as pl
import pytest

from wingtrace.arrays import to_micros
from wingtrace.environment.sampling import Sampler
from wingtrace.trajectory.kinematics import with_kinematics
from wingtrace.trajectory.paths import times

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(path):
    if not (SHARED / path).exists():
        unavailable(f"../shared/{path} is not here")
    return SHARED / path


def expected_rows(path):
    """The rows of an expected.csv, or one that makes its test skip."""
    if not (SHARED / path).exists():
        return [{"file": "expected.csv", "variable": ""}]
    with (SHARED / path).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(textwrap.dedent(text).lstrip("\n").encode(encoding))
    return path


def micros(time):
    return to_micros(datetime.fromisoformat(time))


def times_of(tracks):
    return [time.replace(tzinfo=None).isoformat() for time in tracks.fixes["time"]]


def write_netcdf(path, variables, format="NETCDF4", **attributes):
    """`variables` maps each name to its dimensions, its stored values and its attributes."""
    with netCDF4.Dataset(path, "w", format=format) as file:
        file.setncatts(attributes)
        for name, (dimensions, values, about) in variables.items():
            values, about = np.asarray(values), dict(about)
            for dimension, size in zip(dimensions, values.shape, strict=True):
                if dimension not in file.dimensions:
                    file.createDimension(dimension, size)
            text = values.dtype.kind == "U"
            fill = about.pop("_FillValue", None)
            variable = file.createVariable(name, str if text else values.dtype, dimensions, fill_value=fill)
            variable.set_auto_maskandscale(False)
            variable.setncatts(about)
            variable[...] = values.astype(object) if text else values
    return path


def lon_lat_grid(path, lon, lat, fields, hours=None, about=None, extra=None, **attributes):
    """A plain grid whose steps are `hours` after 2021-06-01. Each field is broadcast to its shape."""
    axes = {"lat": (("lat",), np.array(lat, float), {"units": "degrees_north"})}
    axes["lon"] = (("lon",), np.array(lon, float), {"units": "degrees_east"})
    if hours is not None:
        axes = {"time": (("time",), np.array(hours, float), {"units": "hours since 2021-06-01"}), **axes}
    shape = [len(values) for _, values, _ in axes.values()]
    data = {name: (tuple(axes), np.broadcast_to(values, shape) + 0.0, about or {}) for name, values in fields.items()}
    return write_netcdf(path, axes | data | (extra or {}), **attributes)


def fixes_of(seconds, lon, lat, name="A"):
    """One animal's fixes at these seconds after 2021-06-01."""
    time = times(micros("2021-06-01") + np.asarray(seconds, np.int64) * 10**6)
    lon, lat = (np.broadcast_to(np.asarray(part, float), len(time)).copy() for part in (lon, lat))
    return with_kinematics(pl.DataFrame({"individual": name, "time": time, "lon": lon, "lat": lat, "flag": ""}))


def by_step(*values):
    return np.array(values, float).reshape(-1, 1, 1)


def sample(grid, lon, lat, time="2021-06-01", name=None, method="linear"):
    """One value, or None."""
    field = next(field for field in grid.fields if name in (None, field.variable.name))
    value = Sampler(np.array([lon]), np.array([lat]), method).sample(field, micros(time)).values[0]
    return None if np.isnan(value) else value
