import json
import subprocess
import sys

import polars as pl
import pytest

from harness.deployment import COMMAND
from tests.helpers import ROOT, by_step, lon_lat_grid, write
from wingtrace.analysis.reference import reference_page
from wingtrace.cli.main import main

TRACK = "id,time,lon,lat\n</script>,03/06/2021 09:00:01.250,0.5,0.5\n</script>,never,1,1\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a [1].csv", TRACK)


def test_fixes_writes_its_tables_summary_and_report(tmp_path):
    assert (
        main(
            [
                "run",
                "fixes",
                "tracks=a [1].csv",
                "tracks.date_order=dmy",
                "tracks.timezone=Asia/Tokyo",
                "--out",
                "out [2]/new",
            ]
        )
        == 0
    )
    out = tmp_path / "out [2]/new"
    assert (out / "fixes.csv").read_text().splitlines() == [
        "individual,time,lon,lat,step_m,speed_ms,heading_deg,flag",
        "</script>,2021-06-03T00:00:01.250Z,0.5,0.5,,,,",
    ]
    assert (out / "rejected.csv").read_text().splitlines()[1].startswith("3,unreadable time,never")
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["rows"], summary["fixes"], summary["individuals"]) == (2, 1, 1)
    assert (out / "report.html").read_text(encoding="utf-8").count("</script>") == 2
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a [1].csv", "out [2]"]


@pytest.mark.parametrize("grids", [["grids=h0.nc", "grids=h1.nc"], ["grids=h*.nc"], ["grids=h0.nc", "h1.nc"]])
def test_several_files_make_one_series(tmp_path, grids):
    for n in range(2):
        lon_lat_grid(tmp_path / f"h{n}.nc", [0, 1], [0, 1], {"a": by_step(n)}, [57 + n])
    assert main(["run", "annotate", "tracks=a [1].csv", "tracks.date_order=dmy", *grids, "--out", "out"]) == 0
    assert pl.read_csv("out/fixes.csv")["a"][0] == pytest.approx(1.25 / 3600)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fixes", "tracks=a [1].csv"], "a [1].csv: the order of day and month"),
        (["fixes", "tracks=a [1].csv"], "Set tracks.date_order=dmy or tracks.date_order=mdy."),
        (["fixes", "tracks=b.csv"], "b.csv: there is no such file"),
        (["fixes"], "'tracks' is required"),
        (["fixes", "tracks"], "not of the form key=value"),
        (["fixes", "tracks=a [1].csv", "tracks.zone=UTC"], "'tracks.zone' is not known"),
        (["annotate", "tracks=a [1].csv", "grids=a [1].csv", "method=cubic"], "'method' cannot be 'cubic'"),
        (["fix"], "There is no analysis 'fix'"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(tmp_path, capsys, arguments, message):
    assert main(["run", *arguments, "--out", "out"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["a [1].csv"]


def test_a_result_never_replaces_its_input(tmp_path):
    write(tmp_path / "fixes.csv", TRACK)
    assert main(["run", "fixes", "tracks=fixes.csv", "tracks.date_order=dmy", "--out", "."]) == 2
    assert (tmp_path / "fixes.csv").read_text() == TRACK


def test_help_comes_from_the_catalogue():
    assert "annotate" in subprocess.check_output([COMMAND, "run"], encoding="utf-8")
    assert "grids.period" in subprocess.check_output([COMMAND, "run", "annotate", "--help"], encoding="utf-8")


def test_the_reference_page_is_current():
    assert (ROOT / "docs/analyses.md").read_text(encoding="utf-8") == reference_page(), "run `make docs`"


@pytest.mark.parametrize("code", ["import wingtrace.client.lab", "from wingtrace.cli.main import main; main(['run'])"])
def test_nothing_heavy_loads_before_it_is_needed(code):
    heavy = "{'numba', 'numpy', 'pandas', 'polars', 'sqlalchemy', 'torch', 'cv2'}"
    script = f"{code}; import sys; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], encoding="utf-8").endswith("set()\n")
