from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from sqlalchemy import insert, text

from tests.helpers import fixes_of, lon_lat_grid, write
from wingtrace.store import search
from wingtrace.store.extents import _row
from wingtrace.store.models import Extent

SPECIES = {"pacific": "Phoebastria nigripes", "polar": "Sterna paradisaea", "local": "Sula sula"}


@pytest.fixture(scope="module")
def world(server):
    """Random walks across the date line, near a pole, and within a few hundred metres; and who can see them."""
    random, person = np.random.default_rng(4), server.invite("finder")
    study, tables = person.lab().create_study("World"), {}
    for name, (lon, lat, step) in {
        "pacific": (179, 30, 0.4),
        "polar": (0, 85, 0.1),
        "local": (-5.7, -16, 3e-4),
    }.items():
        walks = random.normal(0, step, (3, 2, 400)).cumsum(axis=2) * [[30 if name == "polar" else 1], [1]]
        animals = [
            fixes_of(np.arange(400) * 3600, (lon + x + 180) % 360 - 180, lat + y, f"{name}{n}")
            for n, (x, y) in enumerate(walks)
        ]
        tables[name] = pl.concat(animals).select("individual", "time", "lon", "lat", Species=pl.lit(SPECIES[name]))
        study.upload_tracks(tables[name], name=name)
    return person, study, tables


def test_it_finds_exactly_the_fixes_that_match(world):
    person, _, tables = world
    lab, random, matched = person.lab(), np.random.default_rng(5), 0
    for _ in range(120):
        near = tables[random.choice(list(tables))].row(int(random.integers(1200)), named=True)
        size = 10 ** random.uniform(-4, 1.5)
        west, south = near["lon"] + size * random.uniform(-1.5, 0.3), near["lat"] + size * random.uniform(-1.5, 0.3)
        south, north = np.clip([south, south + size], -90, 90)
        start = near["time"].date() + timedelta(int(random.integers(-4, 2)))
        end = start + timedelta(int(random.integers(6)))
        inside = ((pl.col("lon") - west) % 360 <= size) & pl.col("lat").is_between(south, north)
        rows = {k: t.filter(inside, pl.col("time").dt.date().is_between(start, end)) for k, t in tables.items()}
        wrapped = [(side + 180) % 360 - 180 if random.random() < 0.5 else side for side in (west, west + size)]
        if wrapped[1] - wrapped[0] > 360:
            continue
        found = lab.find((wrapped[0], south, wrapped[1], north), start, end)
        expected = {name: (len(part), sorted(set(part["individual"]))) for name, part in rows.items() if len(part)}
        assert {row.dataset: (row.fixes, row.animals) for row in found.itertuples()} == expected
        matched += bool(expected)
    assert 30 < matched < 100


def test_species_pages_and_privacy(server, world):
    person, study, _ = world
    assert person.lab().find(species="  STERNA ")[["dataset", "species"]].values.tolist() == [
        ["polar", [SPECIES["polar"]]]
    ]
    assert person.lab().find(species="%").empty
    with person.http() as http:
        first = http.get("/api/search?limit=2").json()
        second = http.get(f"/api/search?limit=2&after={first['next']}").json()
        assert "ends before" in http.get("/api/search?south=5&north=4").text
    assert ([hit["dataset"] for hit in first["hits"] + second["hits"]], second["next"]) == (
        ["local", "polar", "pacific"],
        None,
    )
    other = server.invite("other-finder")
    assert other.lab().find().empty
    study.share(other.login)
    assert len(other.lab().find()) == 3


def test_it_follows_edits_and_the_bin(server, tmp_path):
    lab = server.invite("editing-finder").lab()
    study = lab.create_study("Edited")
    rows = "tag,time,lon,lat\nT1,2021-06-01 10:00,1,2\nT1,2021-06-02 23:59,50,2\nT1,2021-06-03 10:00,1,2\n"
    tracks = study.upload_tracks(write(tmp_path / "a.csv", rows))
    grid = study.upload_grid(lon_lat_grid(tmp_path / "a.nc", [170, 180, 190], [0, 9], {"a": 1}, hours=[0, 24]))
    assert lab.find((40, 0, 60, 5), end="2021-06-02")["animals"].tolist() == [["T1"]]
    assert lab.find((20, 0, 30, 5)).empty  # it passed over, but has no fix there
    study.upload_table(write(tmp_path / "b.csv", "animal,tag,animal-taxon\nAda,T1,Sula sula\n"))
    assert lab.find(species="sula")["animals"].tolist() == [["Ada"]]
    study.edits.overrule(tracks.tables["fixes"].iloc[[1]], use=False)
    assert lab.find((40, 0, 60, 5)).empty
    assert lab.find((-175, 1, -174, 2), start=date(2021, 6, 2))["dataset_id"].tolist() == [grid.id]
    assert lab.find((-175, 1, -174, 2), start=date(2021, 6, 4)).empty
    grid.delete()
    assert lab.find()["kind"].tolist() == ["tracks"]
    study.delete()
    assert lab.find().empty


def test_postgis_uses_its_index(server, world):
    import shapely

    store = server.store()
    if store.engine.dialect.name != "postgresql":
        pytest.skip("SQLite has no spatial index")
    dataset, places = world[1].datasets()[0].id, np.random.default_rng(1).uniform(-80, 80, (5000, 2))
    rows = [_row(store, dataset, 100 + n, None, None, shapely.Point(place)) for n, place in enumerate(places)]
    query = search.candidates(store, search.Query(west=10, south=10, east=11, north=11))
    with store.engine.connect() as connection:  # and rolled back
        connection.execute(insert(Extent), rows)
        connection.execute(text("ANALYZE extents"))
        plan = connection.exec_driver_sql(
            f"EXPLAIN {query.compile(store.engine, compile_kwargs={'literal_binds': True})}"
        )
        assert "ix_extents_shape" in str(plan.all())
