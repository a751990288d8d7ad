"""An analysis is a model of its parameters and one function. Every interface is derived from that."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from wingtrace.errors import InputError
from wingtrace.fields import EXPERT

if TYPE_CHECKING:
    import polars as pl

    from wingtrace.analysis.context import Context

Kind = Literal[
    "tracks",
    "grid",
    "sensors",
    "shapes",
    "animals",
    "recording",
    "photos",
    "lenses",
    "distances",
    "points",
    "rig",
    "paths",
    "model",
]
Figure = dict[str, Any]
"""A Vega-Lite specification that carries its own data."""

# An input is named by a dataset's id, for which `wingtrace run` takes paths.
TracksInput = Annotated[str, Field(json_schema_extra={"input": "tracks"})]
GridInputs = Annotated[list[str], Field(min_length=1, json_schema_extra={"input": "grid"})]
ShapesInput = Annotated[str, Field(json_schema_extra={"input": "shapes"})]


def input_of(kind: Kind, expert: bool = False) -> dict[str, Any]:
    """The json_schema_extra of a field that names one dataset, and may be optional."""
    return {"input": kind} | (EXPERT if expert else {})


def model_of(analysis: str, expert: bool = False) -> dict[str, Any]:
    """The same for a model, which that analysis must have made."""
    return input_of("model", expert) | {"made_by": analysis}


class Parameters(BaseModel):
    """Give each field a description and, where it has them, limits and a unit in its name."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def input_kinds(cls) -> dict[str, Kind]:
        extras: dict[str, Any] = {name: field.json_schema_extra or {} for name, field in cls.model_fields.items()}
        return {name: extra["input"] for name, extra in extras.items() if "input" in extra}

    @classmethod
    def takes_list(cls, name: str) -> bool:
        return name in cls.model_fields and get_origin(cls.model_fields[name].annotation) is list

    def input_ids(self) -> list[tuple[str, Kind]]:
        given = ((name, getattr(self, name), kind) for name, kind in self.input_kinds().items())
        return [(id, kind) for name, ids, kind in given if ids for id in (ids if self.takes_list(name) else [ids])]


class TrackParameters(Parameters):
    """What every analysis of tracks takes. `context.selected(parameters)` applies it."""

    tracks: TracksInput = Field(description="The tracks to use.")
    where: list[str] = Field(
        [],
        title="Only where",
        description="Conditions on any column: sex=female, colony=A|B, sst>18.",
        json_schema_extra=EXPERT,
    )
    unit: Literal["animal", "trip"] = Field(
        "animal",
        description="With 'trip', each trip counts as an individual. Run `trips` first.",
        json_schema_extra=EXPERT,
    )


MaxGapMinutes = Annotated[
    float | None,
    Field(
        gt=0,
        le=1e7,
        title="Longest step (minutes)",
        description="A longer silence is a gap. Default: four times each animal's usual interval.",
        json_schema_extra=EXPERT,
    ),
]


class Product(Protocol):
    """A new dataset."""

    @property
    def kind(self) -> Kind: ...
    def save(self, folder: Path) -> BaseModel: ...


@dataclass(frozen=True)
class Result:
    headline: str
    """One sentence that says what was found."""
    summary: dict[str, Any]
    tables: dict[str, pl.DataFrame]
    figures: list[Figure] = field(default_factory=list)
    datasets: Mapping[str, Product] = field(default_factory=dict)
    """New datasets, which the map shows and other analyses accept."""
    files: dict[str, bytes] = field(default_factory=dict)
    plots: list[str] = field(default_factory=list)
    """New columns for the dashboard to show. The map colours by the first."""
    notes: list[str] = field(default_factory=list)
    why_skipped: str = "It found nothing for these"
    """Starts the note that names the individuals in the summary's `skipped`."""


SECTIONS = {
    1: "Get the tracks ready",
    2: "Places and behaviour",
    3: "Sexes, groups and routes",
    4: "Forecasts",
    5: "From video to 3D flights",
    6: "Flights and leaders",
}


@dataclass(frozen=True)
class Analysis[P: Parameters]:
    name: str
    question: str
    """What it answers, in a biologist's words."""
    description: str
    parameters: type[P]
    tables: dict[str, str]
    """What each table holds."""
    run: Callable[[P, Context], Result]
    order: int
    """Its place in the catalogue, which follows the order of a usual piece of work. Each hundred is a section."""
    after_edits: Literal["holds", "renews", "expires"] = "expires"
    """Whether the tracks that it makes hold after a change of deployments or overruled fixes, are renewed by running
    it on them again, or must be made anew."""

    @property
    def section(self) -> str:
        return SECTIONS.get(self.order // 100, "More")


def validated[M: BaseModel](model: type[M], values: Mapping[str, Any], prefix: str = "") -> M:
    """Validate what a user typed, with errors in their words."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(explain_invalid(error.errors(), prefix, model.model_fields)) from error


def explain_invalid(problems: Iterable[Mapping[str, Any]], prefix: str = "", known: Iterable[str] = ()) -> str:
    def explain(problem: Mapping[str, Any]) -> str:
        key = prefix + str(problem["loc"][0] if problem["loc"] else "")
        if problem["type"] == "extra_forbidden":
            choices = ", ".join(prefix + name for name in known)
            return f"'{key}' is not known" + (f" (choose from {choices})" if choices else "")
        if problem["type"] == "missing":
            return f"'{key}' is required"
        return f"'{key}' cannot be {problem['input']!r:.80}: {problem['msg'][0].lower()}{problem['msg'][1:]}"

    return "; ".join(map(explain, problems)) + "."
