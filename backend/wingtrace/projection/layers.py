"""The map layers that a grid offers: one for each vector, and one for each other variable."""

import math
import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import BaseModel

from wingtrace.arrays import Bounds, Floats
from wingtrace.environment.grid import Field, FieldInfo, Grid, GridInfo
from wingtrace.environment.means import Aggregate, mean_field
from wingtrace.environment.sampling import Sampler
from wingtrace.environment.variables import CELSIUS
from wingtrace.projection.colours import ColourMap


class Layer(BaseModel):
    id: str
    title: str
    kind: Literal["scalar", "wind", "current", "other"]
    """Anything but a scalar is a vector, coloured by its speed."""
    fields: list[int]
    units: str
    level: str
    low: float
    high: float
    colormap: ColourMap
    bounds: Bounds
    static: bool
    at_sea: bool
    """Whether the land should be drawn over it."""


def layers_of(info: GridInfo) -> list[Layer]:
    layers: list[Layer] = []

    def add(name: str, title: str, fields: list[int], low: float, high: float, **rest: object) -> None:
        first = info.fields[fields[0]]
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", name)
        taken = any(layer.id == name for layer in layers)
        low, high = _rounded(low, high)
        layer = {
            "id": f"{name}-{fields[0]}" if taken else name,
            "title": f"{title} ({first.variable.name})" if taken else title,
            "fields": fields,
            "units": first.variable.units,
            "level": first.variable.level,
            "low": low,
            "high": high,
            "bounds": first.bounds,
            "static": first.start is None,
        }
        layers.append(Layer.model_validate(layer | rest))

    for vector in info.vectors:
        u, v = info.fields[vector.u], info.fields[vector.v]
        name = u.variable.name if vector.kind == "other" else vector.kind
        fastest = math.hypot(*(max(-part.low, part.high) for part in (u, v)))
        add(
            name,
            name.capitalize(),
            [vector.u, vector.v],
            0,
            fastest,
            kind=vector.kind,
            colormap="viridis",
            at_sea=False,
        )
    components = {index for vector in info.vectors for index in (vector.u, vector.v)}
    for index, field in enumerate(info.fields):
        if index not in components:
            variable = field.variable
            title = variable.long_name or variable.name
            at_sea = bool(re.search("sea[ _](surface|water|ice)|sst|chlor", variable.wording))
            add(
                variable.name,
                title,
                [index],
                field.low,
                field.high,
                kind="scalar",
                colormap=_colours(field),
                at_sea=at_sea,
            )
    return layers


def _colours(field: FieldInfo) -> ColourMap:
    if "anom" in field.variable.wording:
        return "balance"
    return "thermal" if field.variable.units == CELSIUS else "algae" if "chl" in field.variable.wording else "viridis"


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Widen a range to numbers that read well on a legend."""
    if high <= low:
        return low - 1, high + 1
    digits = 1 - math.floor(math.log10((high - low) * 2))
    return math.floor(low * 10**digits) / 10**digits, math.ceil(high * 10**digits) / 10**digits


@dataclass(frozen=True)
class Frame:
    """A layer at one time, or its mean over the period around that time. It has no fields where nothing applies."""

    fields: list[Field]
    time: int

    @classmethod
    def of(cls, grid: Grid, layer: Layer, time: int | None, aggregate: Aggregate | None) -> Frame:
        fields = [grid.fields[index] for index in layer.fields]
        time = int(fields[0].timeline.times[0]) if time is None else time
        if aggregate:
            means = [mean_field(field, aggregate, time, grid.folder / "means") for field in fields]
            fields = [mean for mean in means if mean] if all(means) else []
        return cls(fields, time)

    def vectors(self, sampler: Sampler) -> tuple[Floats, Floats]:
        if not self.fields:
            return self.values(sampler), self.values(sampler)
        return sampler.vector(self.fields[0], self.fields[1], self.time)

    def values(self, sampler: Sampler) -> Floats:
        """A scalar's values, or a vector's speed."""
        parts = [sampler.sample(field, self.time).values for field in self.fields]
        if not parts:
            return np.full(len(sampler.lon), np.nan)
        return parts[0] if len(parts) == 1 else np.sqrt(parts[0] ** 2 + parts[1] ** 2)
