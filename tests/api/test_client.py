"""The notebook client against a real server."""

import gzip
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
import xarray
from pytest import approx

import wingtrace
from harness.processes import eventually
from tests.helpers import ROOT, by_step, lon_lat_grid, shared, write
from tests.servers import serving
from wingtrace.analysis import catalogue
from wingtrace.client import uploads
from wingtrace.client.connection import ServerError
from wingtrace.trajectory import readers

NAMES = ["'=2", "-5", "007", "182891173641581479", "<b>", "=1+1", "@a", "{=1}", "鳥"]
TRACK = "time,lon,lat\n2021-06-01T02:00Z,0.5,0.5\n2021-06-01T06:00Z,0.5,0.5\n2021-09-01T00:00Z,0.5,0.5\n"


def stored_files(server, study):
    return [path for path in (server.data / "studies" / study.id).rglob("*") if path.is_file()]


def test_from_files_to_a_result(server, study, tmp_path):
    tracks = study.upload_tracks(write(tmp_path / "birds.csv", TRACK))
    grid = study.upload_grid(lon_lat_grid(tmp_path / "a.nc", [0, 1], [0, 1], {"a": by_step(4, 10)}, [0, 6]))
    job = study.run("annotate", tracks=tracks, grids=[grid])
    result = wingtrace.connect(server.url, server.token).study(study.name).job(job.id).wait()
    assert result.tables["fixes"]["a"].tolist() == approx([6, 10, float("nan")], nan_ok=True)
    assert result.headline == "2 of 3 fixes got a value for every variable; 1 outside a grid's time."
    assert (result.summary["covered"], result.summary["variables"]["a"]["outside_time"]) == (2, 1)
    assert result.provenance["version"] == wingtrace.__version__
    again = study.run("fixes", tracks=result.datasets["annotated"]).wait()
    assert "a" in again.tables["fixes"]
    assert str(again.tables["fixes"]["time"].dt.tz) == "UTC"
    study.delete()
    server.lab().bin()[0].remove_for_good()
    assert not (server.data / "studies" / study.id).exists()


def test_frames_and_xarray_datasets_upload_as_they_are(study):
    times = pd.to_datetime(["2021-06-01 11:00"]).tz_localize("Asia/Tokyo")
    tracks = study.upload_tracks(pd.DataFrame({"lon": [0.5], "lat": [0.5]}, index=times.rename("time")))
    grid = study.upload_grid(
        xarray.Dataset({"a": (("lat", "lon"), [[1.0, 2], [3, 4]])}, {"lat": [0, 1], "lon": [0, 1]})
    )
    fix = study.run("annotate", tracks=tracks, grids=grid).wait().tables["fixes"].iloc[0]
    assert (fix["a"], fix["time"].hour) == (2.5, 2)


def test_a_question_names_its_option_and_leaves_nothing(server, study, tmp_path):
    path = write(tmp_path / "a.csv", "time,lon,lat\n03/06/2021 23:00,1,2\n")
    with pytest.raises(wingtrace.Question, match=r"a\.csv.*date_order='dmy' or date_order='mdy'"):
        study.upload_tracks(path)
    eventually(lambda: stored_files(server, study) == [], 20)
    assert study.upload_tracks(path, date_order="dmy").info["start"].startswith("2021-06-03")


def bomb():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.csv", "w") as member:
        for _ in range(30):
            member.write(bytes(10**7))
    return out.getvalue()


BAD = {
    "is empty": lambda: b"",
    "not a table of text": lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
    "cut short or damaged": lambda: gzip.compress(TRACK.encode())[:-12],
    "expands to more than 200 times": bomb,
    "expands to more": lambda: gzip.compress(bytes(10**7)) * 30,
    "nested more than 3 deep": lambda: gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a")))),
    "more than 1,000 columns": lambda: b"time,lon,lat" + b",a" * 1000 + b"\n1,2,3\n",
    "NetCDF grid, not a track": lambda: b"CDF\x01" + bytes(28),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_names_the_cause_and_leaves_nothing(server, study, tmp_path, cause):
    (tmp_path / "bad.csv").write_bytes(BAD[cause]())
    with pytest.raises(wingtrace.InputError, match=f"^bad.csv: .*{cause}"):
        study.upload_tracks(tmp_path / "bad.csv")
    assert study.datasets() == []
    eventually(lambda: stored_files(server, study) == [], 20)  # the bytes go once the job's end is committed


def test_mistakes_in_a_call(server, study, tmp_path):
    with pytest.raises(wingtrace.InputError, match=r"'timezon' is not known .*timezone"):
        study.upload_tracks(write(tmp_path / "a.csv", TRACK), timezon="UTC")
    with pytest.raises(wingtrace.InputError, match=r"Choose from: fixes.*annotate"):
        study.run("fix")
    with pytest.raises(wingtrace.InputError, match="'grids' is required"):
        study.run("annotate", tracks="a")
    with pytest.raises(ServerError, match="token"):
        wingtrace.connect(server.url, "wrong")
    assert stored_files(server, study) == []


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_names_stay_text_in_a_spreadsheet_and_come_back_unchanged(http, study, tmp_path, format):
    escaped = [f"'{name}" if re.match("'*[-=@]", name) else name for name in NAMES]
    rows = "".join(f"{name},2021-06-01T10:00:01.250Z,-1.5,2,-3,+a\n" for name in escaped)
    tracks = study.upload_tracks(write(tmp_path / "a.csv", "id,time,lon,lat,depth,=note\n" + rows))
    assert tracks.tables["fixes"]["individual"].tolist() == NAMES
    path = tmp_path / f"download.{format}"
    path.write_bytes(http.get(f"/api/studies/{study.id}/datasets/{tracks.id}/tables/fixes.{format}").content)
    if format == "xlsx":
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}
    text = {"individual": str}
    table = pd.read_csv(path, dtype=text) if format == "csv" else pd.read_excel(path, dtype=text, engine="openpyxl")
    assert table["individual"].tolist() == escaped
    assert (table["lon"][0], table["depth"][0], table["'=note"][0]) == (-1.5, -3, "'+a")
    pd.testing.assert_frame_equal(study.upload_tracks(path).tables["fixes"], tracks.tables["fixes"])


def test_a_mixed_drop_is_sorted_into_datasets(http, study, tmp_path):
    files = {
        "u.nc": shared("data/grids/mpi_wind_two_files/uas_rectilinear_grid_2D.nc"),
        "v.nc": shared("data/grids/mpi_wind_two_files/vas_rectilinear_grid_2D.nc"),
        "sst.csv": shared("data/grids/sst_long_csv/sst.csv"),
        "lotek.csv": shared("data/tracks/collars/lotek.CSV"),
        "catlog.csv": shared("data/tracks/nina_loggers/catlog_20150715-6126271-OSS.csv"),
        "tag.pos": shared("data/tracks/nina_loggers/pathtrack_41422_all_data.pos"),
        "notes.txt": write(tmp_path / "notes.txt", "Nice weather."),
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, path in files.items():
            archive.writestr(name, path.read_bytes())
    base = f"/api/studies/{study.id}"
    with study._connection.bar("", 1) as bar:
        upload = uploads.upload(study._connection, f"/studies/{study.id}", tmp_path / "all.zip", "all.zip", bar)

    def outcomes(request):
        return study.job(http.post(f"{base}/imports", json=request).json()["id"]).output()["outcomes"]

    found = {
        tuple(name[8:] for name in one["reading"]["members"]): one
        for one in outcomes({"files": [upload], "draft": True})
    }
    assert {names: (one["reading"]["kind"], bool(one["dataset"])) for names, one in found.items()} == {
        ("catlog.csv", "lotek.csv", "tag.pos"): ("tracks", False),
        ("notes.txt",): ("tracks", False),
        ("sst.csv",): ("grid", True),
        ("u.nc", "v.nc"): ("grid", True),
    }
    (answered,) = outcomes(found["catlog.csv", "lotek.csv", "tag.pos"]["reading"] | {"options": {"date_order": "mdy"}})
    assert study.datasets() == []
    http.patch(f"{base}/datasets/{answered['dataset']}", json={"draft": False})
    assert [dataset.info["individuals"] for dataset in study.datasets()] == [6]


def test_the_notebook_page_runs(server, monkeypatch, tmp_path):
    folder = shared("data/tracks/yellow_nosed_albatross_wind")
    for name, source in {
        "birds.csv": "albatross_track.csv",
        "wind.nc": "era5_wind_merged.nc",
        "sst.nc": "cobe2_sst_2014-11.nc",
    }.items():
        (tmp_path / name).write_bytes((folder / source).read_bytes())
    monkeypatch.chdir(tmp_path)
    assert run_page("notebook", server)["result"].summary["covered"] == 48


def test_the_tutorials_run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with serving(tmp_path / "data", "--demo") as server:
        names, sexes, bats = (run_page(name, server) for name in ("tutorial", "tutorial-sexes", "tutorial-bats"))
    assert (sexes["told"].summary["beats_majority"], len(sexes["places"]) > 0) == (True, True)
    assert (bats["paths"]["path"].nunique(), bats["who"].summary["p_value"] < 0.05) == (3, True)
    assert names["trips"].headline.startswith(f"{names['trips'].summary['trips']} trips by 24 animals, ")
    assert names["sexes"].summary["significant"] >= 1
    areas = names["outlines"].set_index(["group", "percent"])["area_km2"]
    assert areas["female", 95] > areas["male", 95] > areas["male", 50]
    assert (tmp_path / "first_passage.tif").read_bytes().startswith(b"II*")


def test_the_examples_of_a_reader_and_an_analysis_work(monkeypatch, tmp_path, run):
    code = re.findall("```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(encoding="utf-8"), re.DOTALL)
    for package, text in zip((readers, catalogue), code, strict=True):
        monkeypatch.setattr(
            package, "__path__", [*package.__path__, str(write(tmp_path / package.__name__ / "acme.py", text).parent)]
        )
    monkeypatch.setattr(catalogue, "catalogue", catalogue.catalogue.__wrapped__)
    log = write(tmp_path / "a.log", "ACME LOG\n2021-06-01 10:00:00;50;5\n2021-06-01 10:01:00;50.01;5\n")
    assert run("fast", tracks=log)["fast"]["speed_ms"].to_list() == [pytest.approx(18.54, abs=0.01)]


def run_page(name, server):
    code = re.findall("```python\n(.*?)```", (ROOT / f"docs/{name}.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {"token": server.token}
    exec("\n".join(code).replace("http://127.0.0.1:8000", server.url), names)
    return names
