"""Every analysis of tracks, through `wingtrace run`, on ordinary and on awkward tracks."""

import json

import polars as pl
import pytest

from tests.helpers import lon_lat_grid, write
from wingtrace.analysis.catalogue import catalogue
from wingtrace.cli.main import main
from wingtrace.demo.simulate import simulate_birds

BIRDS = simulate_birds().filter(pl.col("individual").str.contains("10[1-6]")).gather_every(3)
TRACKS = {
    "ordinary": BIRDS,
    "across the date line": BIRDS.with_columns(lon=(pl.col("lon") + 222) % 360 - 180),
    "one animal": BIRDS.filter(individual="F-101"),
    "one fix": BIRDS.head(1),
    "one animal has one fix": pl.concat([BIRDS, BIRDS.head(1).with_columns(individual=pl.lit("鳥"))]),
    "never moves": BIRDS.with_columns(lon=1.0, lat=2.0),
}
MORE = {
    "annotate": ["grids=wind.nc"],
    "inside": ["shapes=area.geojson"],
    "topics": ["topics=2", "method=nmf"],
    "embed": ["dimensions=4", "window=2"],
    "classify": ["folds=2", "repeats=1"],
    "train-movement": ["steps=2", "width=4", "history=8"],
    "simulate": ["count=3", "hours=2"],
    "forecast": ["samples=30"],
    "behaviour": ["label=behaviour", "where=time<2024-09-02"],
}
AREA = {"type": "Polygon", "coordinates": [[[130, 39], [140, 39], [140, 45], [130, 39]]]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lon_lat_grid(tmp_path / "wind.nc", [0, 120, 240], [-80, 80], {"u10": 3, "v10": 4})
    write(tmp_path / "area.geojson", json.dumps(AREA))


@pytest.mark.parametrize("tracks", TRACKS)
@pytest.mark.parametrize(
    "name", [name for name, one in catalogue().items() if "tracks" in one.parameters.input_kinds()]
)
def test_a_result_or_a_message(tmp_path, capsys, name, tracks):
    TRACKS[tracks].write_csv("birds.csv")
    groups = ["alone=false", "within_m=1e6"]
    more = (MORE | {"leadership": groups}).get(name, [])
    status = 0
    if name in ("forecast", "simulate"):
        status = main(["run", "train-movement", "tracks=birds.csv", *MORE["train-movement"], "--out", "trained"])
        more = [*more, "model=trained/model"]
    status = status or main(["run", name, "tracks=birds.csv", *more, "--out", "out"])
    if status:
        assert tracks in ("one animal", "one fix", "never moves"), capsys.readouterr().err
        assert (status, len(capsys.readouterr().err.splitlines())) == (2, 1)
        return
    summary = json.loads((tmp_path / "out/summary.json").read_text(), parse_constant=pytest.fail)
    optional = {"samples", "modalities", "comparisons", "maps", "sweep", "predictions", "trials", "agreement"}
    assert {path.stem for path in tmp_path.glob("out/*.csv")} - optional == set(catalogue()[name].tables) - optional
    if tracks == "one animal has one fix" and name in ("trips", "stays", "ranges", "compare"):
        assert summary["skipped"] == ["鳥"]


@pytest.mark.parametrize("name", catalogue())
def test_help_names_every_parameter(capsys, name):
    assert main(["run", name, "--help"]) == 0
    text = capsys.readouterr().out
    assert [key for key in catalogue()[name].parameters.model_fields if f"\n  {key} " not in text] == []


def test_a_results_edits_can_be_given_again(tmp_path):
    BIRDS.drop("sex").write_csv("birds.csv")
    write(tmp_path / "animals.csv", "bird,sex,start\nF-101,f,2024-09-02 09:00\nM-102,m,\n")
    write(tmp_path / "labels.csv", "individual,start,end,label\nF-101,2024-09-03T00:00Z,2024-09-04T00:00Z,=dive\n")
    write(tmp_path / "overrules.csv", "time,lon,lat,use\n2024-09-01T00:00Z,139.24,38.47,true\n")
    edits = [f"tracks.{name}={{}}{name}.csv" for name in ("animals", "labels", "overrules")]
    assert (
        main(
            [
                "run",
                "fixes",
                "tracks=birds.csv",
                *(e.format("") for e in edits),
                "tracks.animals.timezone=UTC+9",
                "where=sex=f",
                "--out",
                "a",
            ]
        )
        == 0
    )
    assert (
        main(["run", "fixes", "tracks=birds.csv", *(e.format("a/edits_") for e in edits), "where=sex=f", "--out", "b"])
        == 0
    )
    fixes = pl.read_csv("a/fixes.csv")
    assert (set(fixes["individual"]), fixes["flag"].count(), fixes["label"].count()) == ({"F-101"}, 95, 97)
    assert fixes.equals(pl.read_csv("b/fixes.csv"))
