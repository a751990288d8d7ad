import pytest

from tests.helpers import write
from wingtrace.errors import InputError
from wingtrace.formats import SUFFIXES

TRACK = "id,time,lon,lat\n007,2021-06-01T02:00:00.25Z,179.5,-50.1\n007,2021-06-01T06:00:00Z,-179.5,-50.2\n"


def test_files_and_geodataframes(study, http, tmp_path):
    job = study.run("fixes", tracks=study.upload_tracks(write(tmp_path / "birds.csv", TRACK)))
    tables = job.wait().tables
    fixes = tables.geo("fixes")
    assert (fixes.crs.to_epsg(), list(fixes.geometry.x), list(fixes["individual"])) == (
        4326,
        [179.5, -179.5],
        ["007"] * 2,
    )
    again = study.upload_tracks(tables.save("fixes", tmp_path / "out.gpkg"))
    assert study.run("fixes", tracks=again).wait().tables["fixes"].equals(tables["fixes"])
    assert tables.save("fixes", tmp_path / "r.csv", "movebank").read_text().startswith("individual-local-identifier,")
    for format, suffix in SUFFIXES.items():
        reply = http.get(f"/api/studies/{study.id}/jobs/{job.id}/tables/fixes.{format}")
        assert reply.headers["content-disposition"].endswith(f"fixes{suffix}")
    with pytest.raises(InputError, match="no positions"):
        tables.geo("individuals")


def test_weather_covers_all_of_a_studys_tracks(study, tmp_path):
    with pytest.raises(InputError, match="no tracks"):
        study.weather()
    study.upload_tracks(write(tmp_path / "a.csv", TRACK))
    study.upload_tracks(write(tmp_path / "b.csv", TRACK.replace("2021", "2022").replace("-50.2", "-55")))
    weather = study.weather()
    assert weather["box"] == [178, -56, 182, -49]
    assert [season["start"] for season in weather["seasons"]] == ["2021-05-31", "2022-05-31"]
    study.upload_table(write(tmp_path / "animals.csv", "individual,deployed\n007,2022-01-01\n"))
    assert [season["start"] for season in study.weather()["seasons"]] == ["2022-05-31"]
