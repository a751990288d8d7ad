"""Kernel utilisation distributions, their contours, overlaps and saturation."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

import contourpy
import numpy as np
import polars as pl

from wingtrace.arrays import Bools, Floats
from wingtrace.errors import InputError
from wingtrace.process.kernels import EqualArea, Lattice, Patch, narrowest_bandwidth
from wingtrace.process.outlines import in_degrees, polygons
from wingtrace.process.rasters import Surfaces
from wingtrace.trajectory.paths import Paths

_LEAST_FIXES = 5
_SHARE_OF_HREF = 0.7
"""href itself makes even a normal cloud's 95% range 3 to 10% too large."""
_SHUFFLES = 20
_MOST_GROUPS = 30


@dataclass(frozen=True)
class Use:
    """One animal's distribution within one group."""

    group: str
    individual: str
    patch: Patch


class SpaceUse:
    """Within an animal, fixes count by the time they stand for. Within a group, every animal counts the same."""

    def __init__(self, paths: Paths, groups: pl.Series, counted: Bools, bandwidth_m: float | None) -> None:
        paths.require_steps()
        rows = pl.DataFrame({"group": groups, "animal": paths.animal}).with_row_index("row")
        rows = rows.filter(pl.Series(counted & (paths.weights > 0))).drop_nulls("group")
        parts = {
            key: part["row"].to_numpy() for key, part in rows.partition_by("group", "animal", as_dict=True).items()
        }
        parts = {key: part for key, part in parts.items() if len(part) >= _LEAST_FIXES}
        if not parts:
            raise InputError(
                f"No animal has {_LEAST_FIXES} fixes to make a range from. Use longer tracks or, if they stay at "
                "home, set without_colony=false."
            )
        if len({group for group, _ in parts}) > _MOST_GROUPS:
            raise InputError(f"That makes more than {_MOST_GROUPS} groups. Each animal gets a range of its own anyway.")
        self.skipped = sorted(set(paths.names) - {paths.names[animal] for _, animal in parts})
        used = np.concatenate(list(parts.values()))
        self.plane = EqualArea(paths.lon[used], paths.lat[used])
        x, y = self.plane.project(paths.lon, paths.lat)
        narrowest = narrowest_bandwidth(x[used], y[used])
        if bandwidth_m is not None and bandwidth_m < narrowest:
            raise InputError(
                f"Over this extent the bandwidth must be at least {narrowest / 1000:.3g} km. Raise it, or select "
                f"fewer animals."
            )
        usual = np.median([_reference_bandwidth(x[part], y[part], paths.weights[part]) for part in parts.values()])
        self.lattice = Lattice(x[used], y[used], bandwidth_m or max(_SHARE_OF_HREF * float(usual), narrowest))
        self.uses: dict[str, list[Use]] = defaultdict(list)
        for (group, animal), part in sorted(parts.items()):
            patch = self.lattice.smooth(x[part], y[part], paths.weights[part] / paths.weights[part].sum())
            self.uses[group].append(Use(group, paths.names[animal], patch))
        self.pooled = {
            group: self.lattice.total([use.patch for use in uses]) / len(uses) for group, uses in self.uses.items()
        }

    def ranges(self, percents: list[float], pooled: bool) -> pl.DataFrame:
        """The contours of each group, or of each animal, with their areas and their outlines as WKB."""
        whole = slice(None)
        if pooled:
            items = [
                ({"group": g, "animals": len(self.uses[g])}, Patch(whole, whole, v)) for g, v in self.pooled.items()
            ]
        else:
            items = [
                ({"group": u.group, "individual": u.individual}, u.patch) for uses in self.uses.values() for u in uses
            ]
        rows = []
        for about, patch in items:
            tracer = contourpy.contour_generator(
                self.lattice.x[patch.columns], self.lattice.y[patch.rows], patch.values, fill_type="OuterOffset"
            )
            for percent, level in zip(percents, _levels(patch.values, percents), strict=True):
                shape = polygons(*tracer.filled(level, np.inf))
                rows.append(
                    about
                    | {
                        "percent": percent,
                        "area_km2": shape.area / 1e6,
                        "geometry": in_degrees(shape, self.plane, self.lattice.cell).wkb,
                    }
                )
        return pl.DataFrame(rows)

    def overlaps(self, percents: list[float]) -> pl.DataFrame:
        rows = []
        for (first, a), (second, b) in combinations(self.pooled.items(), 2):
            indices = {"bhattacharyya": np.sqrt(a * b).sum(), "volume_of_intersection": np.minimum(a, b).sum()}
            for percent, level_a, level_b in zip(percents, _levels(a, percents), _levels(b, percents), strict=True):
                inside_a, inside_b = a >= level_a, b >= level_b
                shared = (inside_a & inside_b).sum()
                areas = {
                    "shared_km2": shared * self.lattice.cell**2 / 1e6,
                    "share_of_a": shared / inside_a.sum(),
                    "share_of_b": shared / inside_b.sum(),
                }
                rows.append({"group_a": first, "group_b": second, "percent": percent} | areas | indices)
        return pl.DataFrame(rows, schema=None if rows else {"group_a": pl.String, "group_b": pl.String})

    def saturation(self, percent: float, seed: int) -> pl.DataFrame:
        """For random sets of more and more animals: their range's area, and how much of the others' time it holds."""
        rng, rows = np.random.default_rng(seed), []
        for group, uses in self.uses.items():
            sizes = set(np.geomspace(1, len(uses), 12).round().astype(int).tolist()) | {max(len(uses) - 1, 1)}
            cells = np.flatnonzero(self.pooled[group])
            cells = cells[:: (stride := len(cells) // 200_000 + 1)]
            everyone = self.pooled[group].ravel()[cells] * len(uses)
            for _ in range(_SHUFFLES):
                total = np.zeros(self.pooled[group].shape)
                for size, index in enumerate(rng.permutation(len(uses)), 1):
                    total[uses[index].patch.rows, uses[index].patch.columns] += uses[index].patch.values
                    if size in sizes:
                        values = total.ravel()[cells]
                        inside = values >= _levels(values, [percent])[0]
                        others = everyone - values
                        held = float(others[inside].sum() / others.sum()) if size < len(uses) else None
                        rows.append((group, size, inside.sum() * stride * self.lattice.cell**2 / 1e6, held))
        trials = pl.DataFrame(
            rows, {"group": pl.String, "animals": pl.Int64, "area": pl.Float64, "held": pl.Float64}, orient="row"
        )
        return trials.group_by("group", "animals", maintain_order=True).agg(
            area_km2=pl.mean("area"),
            area_low_km2=pl.quantile("area", 0.1),
            area_high_km2=pl.quantile("area", 0.9),
            others_inside=pl.mean("held"),
        )

    def surfaces(self, percent: float) -> Surfaces:
        """Each group's share of its time in each km², without what lies outside this contour."""
        area, layers = self.lattice.cell**2 / 1e6, {}
        for group, values in self.pooled.items():
            layers[f"Use of space: {group}"] = np.where(
                values >= (_levels(values, [percent])[0] if percent < 100 else 0), values / area, np.nan
            )
        return Surfaces(self.plane, self.lattice, layers, "1/km²")


def _reference_bandwidth(x: Floats, y: Floats, weights: Floats) -> float:
    """href: the best bandwidth for a normal cloud of this spread."""
    return float(np.sqrt(np.trace(np.cov(x, y, aweights=weights)) / 2) * len(x) ** (-1 / 6))


def _levels(values: Floats, percents: list[float]) -> Floats:
    """The densities above which these percentages of the whole lie."""
    ordered = np.sort(values[values > 0])[::-1]
    held = np.cumsum(ordered)
    return np.array(np.interp(np.array(percents) / 100 * held[-1], held - ordered / 2, ordered))
