"""A forecast as it is drawn: the futures, their regions, and what the animal did."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import shapely

from wingtrace.analysis.contract import Result
from wingtrace.analysis.explorer import explorer, route
from wingtrace.analysis.figures import figure, group_colour, number
from wingtrace.arrays import Floats
from wingtrace.process.kernels import EqualArea
from wingtrace.process.outlines import in_degrees
from wingtrace.process.shapes import Shapes
from wingtrace.sequence.courses import upright
from wingtrace.sequence.regions import Spread
from wingtrace.vision.paths import Up

_PERCENTS = (50, 90)
_FEWEST_SAMPLES = 30
_DRAWN_POINTS = 60_000
_DRAWN_FANS = 50
_FUTURES = "simulated futures"


@dataclass(frozen=True)
class Fan:
    name: str
    past: Floats
    futures: Floats
    real: Floats | None
    geographic: bool

    @property
    def has_regions(self) -> bool:
        return self.geographic and len(self.futures) >= _FEWEST_SAMPLES

    @cached_property
    def plane(self) -> EqualArea:
        return EqualArea(*self.past[-1:].T)

    @cached_property
    def spread(self) -> Spread:
        return Spread(np.column_stack(self.plane.project(*self.futures[:, -1].T)))

    def inside(self) -> int | None:
        """The narrowest of the regions that holds the real end, or 100."""
        if self.real is None or not self.has_regions:
            return None
        end = np.ravel(self.plane.project(*self.real[-1:].T))
        return next((percent for percent in _PERCENTS if self.spread.holds(end, percent / 100)), 100)

    def lines(self, futures: int) -> dict[str, list[Floats]]:
        onward = [np.vstack([self.past[-1], future]) for future in self.futures[:futures]]
        past = [self.past[-max(self.futures.shape[1], 2) - 1 :]] * (len(self.past) > 1)
        drawn = {_FUTURES: onward, "before": past, "what it did": [] if self.real is None else [self.real]}
        return {group: lines for group, lines in drawn.items() if lines}


def drawn(fans: list[Fan], up: Up) -> Result:
    """A result with only the regions, the figures and the map."""
    shown = fans[:_DRAWN_FANS]
    each = int(np.clip(_DRAWN_POINTS // (len(shown) * shown[0].futures.shape[1]), 1, 100))
    notes = [f"The map shows the first {_DRAWN_FANS}; the tables hold all."] * (len(fans) > len(shown))
    if not fans[0].geographic:
        return Result("", {}, {}, [_from_above(fan, up) for fan in fans[:4]])
    regions = [
        {
            "individual": fan.name,
            "percent": percent,
            "area_km2": shape.area / 1e6,
            "geometry": in_degrees(shape, fan.plane, fan.spread.knee).wkb,
        }
        for fan in fans
        for percent in _PERCENTS * fan.has_regions
        if not (shape := fan.spread.region(percent / 100)).is_empty
    ]
    routes, layer = [], []
    for fan in shown:
        for group, lines in fan.lines(each).items():
            routes.append(route(fan.name, group, lines) | {"set": fan.name, "faint": group == _FUTURES})
            if group == "what it did":
                layer.append({"name": group, "geometry": _unbroken(lines[0]).wkb})
        for region in (one for one in regions if one["individual"] == fan.name):
            rings = shapely.get_rings(shapely.get_parts(shapely.from_wkb(region["geometry"])))
            name = f"{region['percent']}% region"
            routes.append(
                route(fan.name, name, list(map(shapely.get_coordinates, rings))) | {"set": fan.name, "area": True}
            )
            layer.append({"name": f"simulated {name}", "geometry": region["geometry"]})
    marks = pl.DataFrame(
        [{"name": fan.name, "lon": fan.past[-1, 0], "lat": fan.past[-1, 1], "set": fan.name} for fan in shown]
    )
    return Result(
        "",
        {},
        {"regions": pl.DataFrame(regions)} if regions else {},
        datasets={"forecast": Shapes(pl.DataFrame(layer))} if layer else {},
        files=explorer("", marks, routes, "The dot is the start"),
        notes=notes,
    )


def _unbroken(line: Floats) -> shapely.MultiLineString:
    """Cut where it crosses the date line."""
    parts = np.split(line, np.flatnonzero(np.abs(np.diff(line[:, 0])) > 180) + 1)
    return shapely.MultiLineString([part for part in parts if len(part) > 1])


def _from_above(fan: Fan, up: Up) -> dict[str, object]:
    level = np.abs(back := upright(up, fan.past.shape[1]))[:, :2].argmax(axis=0)
    lines = [(group, (line @ back.T)[:, level]) for group, own in fan.lines(30).items() for line in own]
    rows = pl.concat(
        pl.DataFrame({"a": line[:, 0], "b": line[:, 1], "group": group, "line": n}).with_row_index()
        for n, (group, line) in enumerate(lines)
    )
    x, y = (number(field, f"{'xyz'[axis]} (m)", scale={"zero": False}) for field, axis in zip("ab", level, strict=True))
    faint = {"condition": {"test": f"datum.group == '{_FUTURES}'", "value": 0.3}, "value": 1}
    more = {"detail": {"field": "line"}, "order": {"field": "index"}, "opacity": faint, "color": group_colour()}
    return figure(f"{fan.name}, from above", rows, "line", 240, x=x, y=y, **more)
