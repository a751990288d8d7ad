"""Opening NetCDF files and unpacking their values. The library is not thread-safe: call this from one thread."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import netCDF4
import numpy as np

from wingtrace.arrays import Floats
from wingtrace.errors import InputError
from wingtrace.tables.sources import Source

type NcVariable = netCDF4.Variable[Any]


@contextmanager
def open_netcdf(source: Source) -> Iterator[netCDF4.Dataset]:
    try:
        with netCDF4.Dataset(source.path) as dataset:
            dataset.set_auto_maskandscale(False)
            yield dataset
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"the NetCDF file is cut short or damaged ({cause}). Download it again.") from error


def check_whole(dataset: netCDF4.Dataset, source: Source) -> None:
    """The library reads the missing end of a classic file as zeros, so its size is checked against its header."""
    if not dataset.data_model.startswith("NETCDF3"):
        return

    def text(name: str) -> int:
        return 4 + math.ceil(len(name.encode()) / 4) * 4

    def attributes(holder: netCDF4.Dataset | NcVariable) -> int:
        values = {name: holder.getncattr(name, encoding="latin-1") for name in holder.ncattrs()}
        sizes = {name: len(v) if isinstance(v, str | bytes) else np.asarray(v).nbytes for name, v in values.items()}
        return 8 + sum(text(name) + 8 + math.ceil(size / 4) * 4 for name, size in sizes.items())

    offset = 4 if dataset.data_model == "NETCDF3_CLASSIC" else 8
    needed = 24 + attributes(dataset) + sum(text(name) + 4 for name in dataset.dimensions)
    for name, variable in dataset.variables.items():
        data = math.prod(variable.shape) * variable.dtype.itemsize
        needed += text(name) + 12 + offset + 4 * variable.ndim + attributes(variable) + data
    if (size := source.path.stat().st_size) < needed:
        raise InputError(f"the NetCDF file is cut short: it has {size:,} of {needed:,} bytes. Download it again.")


def attribute(holder: netCDF4.Dataset | NcVariable, name: str) -> str:
    found = next((key for key in holder.ncattrs() if key.lower() == name.lower()), None)
    return "" if found is None else str(holder.getncattr(found)).strip()


def is_numeric(variable: NcVariable) -> bool:
    return isinstance(variable.datatype, np.dtype) and variable.dtype.kind in "iuf"


def coordinate_values(variable: NcVariable) -> Floats:
    """A coordinate's values. Its valid range is not applied: subsetting tools leave stale ones behind."""
    return unpack_values(variable, np.asarray(variable[...]), use_range=False).astype(np.float64)


def unpack_values(variable: NcVariable, stored: np.ndarray[Any, Any], use_range: bool = True) -> Floats:
    """Apply scale and offset, with NaN for fill values and values outside the valid range."""

    def numbers(name: str) -> np.ndarray[Any, Any]:
        value = np.atleast_1d(variable.getncattr(name)) if name in variable.ncattrs() else np.zeros(0)
        try:
            return value.astype(float) if value.dtype.kind in "US" else value
        except ValueError:
            return np.zeros(0)

    fills = [*numbers("_FillValue"), *numbers("missing_value")]
    if not len(numbers("_FillValue")) and stored.dtype.itemsize > 1:
        fills.append(netCDF4.default_fillvals[stored.dtype.str[1:]])
    missing = np.zeros(stored.shape, bool)
    with np.errstate(over="ignore"):
        for fill in fills:
            missing |= stored == (stored.dtype.type(fill) if stored.dtype.kind == "f" else fill)
    unsigned = attribute(variable, "_Unsigned").lower() == "true" and stored.dtype.kind == "i"
    if unsigned:
        stored = stored.view(stored.dtype.str.replace("i", "u"))
    scale, offset = ([*numbers(name), default][0] for name, default in (("scale_factor", 1), ("add_offset", 0)))
    if (scale, offset) == (1, 0):
        values = stored.astype(np.promote_types(stored.dtype, np.float32))
    else:  # by way of text, so that a single-precision 0.01 is 0.01
        values = stored * np.float64(str(scale)) + np.float64(str(offset))
    if use_range:
        span = numbers("valid_range")
        for limit, outside in (
            ([*span[:1], *numbers("valid_min")], np.less),
            ([*span[1:], *numbers("valid_max")], np.greater),
        ):
            if limit:
                bound = limit[0].view(stored.dtype) if unsigned and limit[0].itemsize == stored.itemsize else limit[0]
                # A limit applies to the packed values only if it is written in their kind of number.
                missing |= outside(values if bound.dtype.kind == "f" and stored.dtype.kind != "f" else stored, bound)
    return np.where(missing, np.nan, values)
