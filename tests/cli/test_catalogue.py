"""Every analysis of tracks or paths, through `wingtrace run`, on ordinary and on awkward ones."""

import json
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.spatial.transform import Rotation

from tests.helpers import lon_lat_grid, write
from wingtrace.analysis.catalogue import catalogue
from wingtrace.cli.main import main
from wingtrace.demo.followers import Followers
from wingtrace.demo.simulate import simulate_birds

BIRDS = (
    simulate_birds().filter(pl.col("individual").str.contains("10[1-6]"), pl.col("time").dt.day() < 4).gather_every(3)
)
STEP, START = pl.int_range(pl.len()).over("individual"), pl.col("time").min()


def near_the_pole(fixes):
    """The same tracks, with the Earth turned until the colony is 1.5° from the pole."""
    lon, lat = np.radians(fixes["lon"].to_numpy() - 139), np.radians(fixes["lat"].to_numpy())
    x, y, z = (
        Rotation.from_euler("y", -50, degrees=True)
        .apply(np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)]))
        .T
    )
    return fixes.with_columns(lon=np.degrees(np.arctan2(y, x)), lat=np.degrees(np.arcsin(z)))


TRACKS = {
    "ordinary": BIRDS,
    "across the date line": BIRDS.with_columns(lon=(pl.col("lon") + 222) % 360 - 180),
    "near a pole": near_the_pole(BIRDS),
    "in Japanese": BIRDS.with_columns(
        individual="オオミズナギドリ" + pl.col("individual"), sex=pl.col("sex").replace({"female": "雌", "male": "雄"})
    ),
    "one fix a second": BIRDS.with_columns(pl.col("lon", "lat") / 900, time=START + pl.duration(seconds=STEP)),
    "one fix a day": BIRDS.with_columns(time=START + pl.duration(days=STEP)),
    "one animal has one fix": pl.concat([BIRDS, BIRDS.head(1).with_columns(individual=pl.lit("鳥"))]),
    "one animal": BIRDS.filter(individual="F-101"),
    "one fix": BIRDS.head(1),
    "nothing but gaps": BIRDS,
    "never moves": BIRDS.with_columns(lon=1.0, lat=2.0),
}
REFUSALS = {
    "one animal": "two animals|makes 1|are 1 and|single class|only one path",
    "one fix": "without a gap|two animals|single class|two positions",
    "nothing but gaps": "without a gap",
    "never moves": "never move|all alike|fewer than two key points",
    "one fix a day": "Widen the window",
}
"""What the message may say. Any other tracks must give a result."""
ALIKE = {"across the date line": 0.015, "near a pole": 0.04, "in Japanese": 0}
"""How far the headline's numbers may be from those of the ordinary tracks."""
DEPEND_ON_PLACE = {
    "across the date line": {"daylight", "inside", "simulate"},
    "near a pole": {
        "daylight",
        "inside",
        "simulate",
        "annotate",
        "segment",
        "key-points",
        "topics",
        "embed",
        "train-movement",
        "forecast",
        "leadership",
    },
}
"""Through the sun, a shape or a grid, the bearings, or the scatter at the colony."""
BATS = Followers(pairs=4).paths(0).with_columns((pl.col("time_s") * 60).round() / 60)
PATHS = {
    "in Japanese": BATS.with_columns(path="コウモリ" + pl.col("path").cast(pl.String)),
    "one path, in 2D": BATS.filter(pl.col("path") == pl.first("path")).drop("z"),
    "one point": BATS.head(1),
    "never moves": BATS.with_columns(x=1.0, y=2.0, z=3.0),
}
MORE = {
    "annotate": ["grids=wind.nc"],
    "inside": ["shapes=area.geojson"],
    "topics": ["method=nmf"],
    "embed": ["dimensions=4", "window=2"],
    "classify": ["folds=2", "repeats=1"],
    "train-movement": ["steps=2", "width=4", "history=8"],
    "simulate": ["count=3", "hours=2"],
    "forecast": ["samples=30"],
    "leadership": ["alone=false", "within_m=1e6"],
    "behaviour": [
        "label=behaviour",
    ],
}
AREA = {"type": "Polygon", "coordinates": [[[130, 39], [140, 39], [140, 45], [130, 39]]]}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lon_lat_grid(tmp_path / "wind.nc", [0, 120, 240], [-80, 80], {"u10": 3, "v10": 4})
    write(tmp_path / "area.geojson", json.dumps(AREA))


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    """An analysis's exit status, its one line of text and its folder."""

    @cache
    def outcome(name, tracks):
        folder, more = tmp_path_factory.mktemp("case"), MORE.get(name, [])
        TRACKS[tracks].write_csv(folder / "birds.csv")
        if name in ("forecast", "simulate"):
            if (trained := outcome("train-movement", tracks))[0]:
                return trained
            more = [*more, f"model={trained[2]}/model"]
        if tracks == "nothing but gaps" and "max_gap_minutes" in catalogue()[name].parameters.model_fields:
            more = [*more, "max_gap_minutes=1"]
        with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as error:
            status = main(["run", name, f"tracks={folder}/birds.csv", *more, "--out", str(folder / "out")])
        (line,) = (error if status else out).getvalue().splitlines()
        return status, line, folder / "out"

    return outcome


def numbers_in(text):
    return sorted(float(one.replace(",", "")) for one in re.findall(r"\d[\d,]*\.?\d*", text))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("tracks", TRACKS)
@pytest.mark.parametrize(
    "name", [name for name, one in catalogue().items() if "tracks" in one.parameters.input_kinds()]
)
def test_a_right_result_or_a_message_with_the_cause(outcome, name, tracks):
    status, line, out = outcome(name, tracks)
    if status:
        assert status == 2
        assert re.search(REFUSALS.get(tracks, "(?!)"), line), line
        return
    assert "nan" not in re.findall(r"\w+", line)
    summary = json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail)
    optional = {"samples", "modalities", "comparisons", "maps", "sweep", "predictions", "trials", "agreement"}
    assert {path.stem for path in out.glob("*.csv")} - optional == set(catalogue()[name].tables) - optional
    if tracks in ALIKE and name not in DEPEND_ON_PLACE.get(tracks, ()):
        assert numbers_in(line) == pytest.approx(numbers_in(outcome(name, "ordinary")[1]), rel=ALIKE[tracks])
    if tracks == "one animal has one fix" and name in ("trips", "stays", "ranges", "compare"):
        assert summary["skipped"] == ["鳥"]
    if (name, tracks) == ("daylight", "one fix a day"):  # from September to June
        assert summary["hours"]["day"] / sum(summary["hours"].values()) == pytest.approx(0.485, abs=0.015)


@pytest.mark.parametrize("name", [name for name, one in catalogue().items() if "paths" in one.parameters.input_kinds()])
@pytest.mark.parametrize("paths", PATHS)
def test_awkward_paths_give_a_result_or_a_message(capsys, name, paths):
    PATHS[paths].write_csv("paths.csv")
    more = {"passes": ["x_m=3", "forward_x=1"], "leadership": []}.get(name, MORE.get(name, []))
    status = 0
    if name in ("forecast", "simulate"):
        status = main(["run", "train-movement", "paths=paths.csv", *MORE["train-movement"], "--out", "trained"])
        more = ["model=trained/model"]
    if status := status or main(["run", name, "paths=paths.csv", *more, "--out", "out"]):
        assert (status, len(capsys.readouterr().err.splitlines()), paths == "in Japanese") == (2, 1, False)
    else:
        json.loads(Path("out/summary.json").read_text(), parse_constant=pytest.fail)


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
    assert (set(fixes["individual"]), fixes["flag"].count(), fixes["label"].count()) == ({"F-101"}, 95, 96)
    assert fixes.equals(pl.read_csv("b/fixes.csv"))
