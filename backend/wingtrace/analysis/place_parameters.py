"""What the analyses of key points share."""

from typing import Annotated

from pydantic import Field
lazy import polars as pl

from wingtrace.analysis.contract import MaxGapMinutes, TrackParameters, model_of
from wingtrace.fields import EXPERT, GROUP_COLUMN
from wingtrace.mining.options import UNLABELLED, PlaceOptions
lazy from wingtrace.analysis.context import Context
lazy from wingtrace.mining.labels import without
lazy from wingtrace.mining.places import Places, find_places
lazy from wingtrace.trajectory.paths import is_sex
lazy from wingtrace.trajectory.units import Units

Unlabelled = Annotated[
    list[str], Field(description="Values that mean that there is no label.", json_schema_extra=EXPERT)
]


class UnitParameters(TrackParameters):
    animal: str | None = Field(
        None,
        title="Animal's column",
        description="If each individual is one trip or deployment, the column that says whose it is. Default: one "
        "headed like bird or ring.",
        json_schema_extra=GROUP_COLUMN | EXPERT,
    )
    max_gap_minutes: MaxGapMinutes = None

    def units(self, context: Context, fixes: pl.DataFrame | None = None) -> Units:
        units = Units(context.selected(self).fixes if fixes is None else fixes, self.max_gap_minutes, self.animal)
        if not self.animal and units.animal_column and (self.unit, units.animal_column) != ("trip", "animal"):
            context.notes.append(
                f"'{units.animal_column}' was taken to say whose each track is, which makes {units.owner.max() + 1:,} "
                "animals. If it does not, set animal=individual."
            )
        return units


class PlaceParameters(PlaceOptions, UnitParameters):
    vocabulary: str | None = Field(
        None,
        description="Key points found before, to map these tracks onto. The settings of places then do nothing.",
        json_schema_extra=model_of("key-points"),
    )
    by: str | None = Field(
        None,
        title="Group by",
        description="An attribute to compare. Default: sex, if the tracks have it.",
        json_schema_extra=GROUP_COLUMN,
    )

    def places(self, units: Units, context: Context) -> Places:
        context.progress(0.05, "Finding key points")
        if self.vocabulary:
            return Places.restore(context.model(self.vocabulary, "key-points").arrays)
        return find_places(units, self)

    def groups(self, units: Units) -> pl.Series:
        by = self.by or next((name for name in units.table.columns if is_sex(name)), None)
        values = without(units.attribute(by), UNLABELLED, by) if by else pl.Series([None] * len(units), dtype=pl.String)
        return values.alias("group")
