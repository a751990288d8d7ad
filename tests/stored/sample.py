"""A small simulated study with one of everything, and everything that a server says about its studies."""

import io
import json
import re
from fractions import Fraction

import numpy as np
import polars as pl

from tests.helpers import fixes_of, lon_lat_grid, write
from wingtrace.demo.cave_video import write_video

_DAY = np.concatenate([np.zeros(12), np.sin(np.linspace(0, np.pi, 24))])
_AREA = {"type": "Polygon", "coordinates": [[[10.2, -41], [11, -41], [11, -39], [10.2, -39], [10.2, -41]]]}
# Collations and databases disagree on the order of these names, and on where a missing start goes.
_ANIMALS = """
    animal,tag,start,end,species,sex
    ada,ada,2021-06-01 00:00,2021-06-05 00:00,Thalassarche chlororhynchos,F
    Bo,Bo,,,Thalassarche chlororhynchos,M
    鳥,鳥,2021-06-01 00:00,,Ardenna gravis,F
"""


def fill(lab, folder, name="Simulated sample"):
    study = lab.create_study(name)
    birds = [
        fixes_of(np.arange(84) * 2400, 10 + np.resize(_DAY, 84) * (0.5 + n / 10), -40 + n / 1e4, bird)
        for n, bird in enumerate(["ada", "Bo", "鳥"])
    ]
    tracks = study.upload_tracks(pl.concat(birds).select("individual", "time", "lon", "lat"))
    grid = study.upload_grid(lon_lat_grid(folder / "sst.nc", [9, 12], [-41, -39], {"sst": [14, 17]}, hours=[0, 72]))
    study.upload_table(write(folder / "animals.csv", _ANIMALS))
    study.upload_sensors(
        write(folder / "depth.csv", "time,depth\n2021-06-01 10:00,1\n2021-06-01 10:01,4\n"), animal="Bo"
    )
    area = {"type": "Feature", "properties": {"name": "Reserve"}, "geometry": _AREA}
    study.upload_shapes(write(folder / "area.geojson", json.dumps({"type": "FeatureCollection", "features": [area]})))
    study.edits.overrule(tracks.tables["fixes"].iloc[[20, 130]], use=False)
    study.edits.label("ada", "2021-06-01 02:00", "2021-06-01 09:00", "rest", author="Field team")
    study.edits.undo(study.edits.label("Bo", "2021-06-01 02:00", "2021-06-01 09:00", "slip"))
    correct(study, folder)
    trips = study.run("trips", tracks=tracks).wait().datasets["in trips"]
    study.run("annotate", tracks=trips, grids=[grid]).wait()
    return study


def correct(study, folder):
    """Two cameras' worth of a few frames, with a correction and an undone one."""
    for n in (1, 2):
        pictures = (np.full((32, 48), 40 * n + frame, np.uint8) for frame in range(4))
        write_video(folder / f"videos/cam{n}.mp4", pictures, None, (48, 32), Fraction(30))
    videos = study.upload_videos(folder / "videos")
    join = {"action": "join", "camera": "cam1", "time_s": 0, "u": 3, "v": 4}
    join |= {"to_camera": "cam2", "to_time_s": 0.1, "to_u": 5.5, "to_v": 6}
    study.edits.correct(videos, [join, {"action": "mask", "camera": "cam2", "outline": "0 0 9 0 9 9"}])
    study.edits.undo(study.edits.correct(videos, [join | {"action": "add"}]))


def answers(http, studies=None):
    """The lists, tables, originals and grid values of each study, by route."""
    found = {}

    def get(path):
        reply = http.get(path)
        assert reply.status_code == 200, f"{path}: {reply.text}"
        return reply

    def keep(path):
        found[path] = get(path).json()
        return found[path]

    def keep_table(path):
        table = pl.read_parquet(io.BytesIO(get(f"{path}.parquet").content))
        found[path] = table.with_columns(pl.selectors.float().round(6), pl.selectors.binary().bin.encode("hex"))
        found[path] = json.loads(found[path].write_json())

    for study in studies or [one["id"] for one in keep("/api/studies")]:
        root = f"/api/studies/{study}"
        for name in ("animals", "overrules", "labels"):
            keep(f"{root}/{name}")
        for dataset in keep(f"{root}/datasets"):
            path = f"{root}/datasets/{dataset['id']}"
            tables = {"tracks": ["fixes", "rejected"], "sensors": ["samples"], "shapes": ["shapes"]}
            for table in tables.get(dataset["kind"], []):
                keep_table(f"{path}/tables/{table}")
            if dataset["kind"] == "recording":
                keep(f"{path}/frame-times?camera=cam2")
                for correction in keep(f"{path}/corrections"):
                    del correction["mine"]
            for layer in dataset["layers"]:
                keep(f"{path}/layers/{layer['id']}/value?lon=10&lat=-40&time=2021-06-02T00:00")
            for file in dataset["files"]:
                found[f"{root}/files/{file['id']}"] = get(f"{root}/files/{file['id']}").content.hex()
        for job in keep(f"{root}/jobs"):
            for table in keep(f"{root}/jobs/{job['id']}")["output"]["tables"]:
                keep_table(f"{root}/jobs/{job['id']}/tables/{table}")
    return found


def known_part(now, then):
    """`now` without the fields that were added after `then` was recorded."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then, strict=True)]
    return now


def without_ids(found):
    """With each id replaced by the order in which it first appears."""
    numbers = {}
    return json.loads(
        re.sub(r"\b[0-9a-f]{32}\b", lambda id: f"id{numbers.setdefault(id[0], len(numbers))}", json.dumps(found))
    )
