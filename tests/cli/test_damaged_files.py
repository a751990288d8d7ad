"""Seeded damage to a sound file of each format that Wingtrace parses itself. FUZZ_ROUNDS sets how much."""

import os
import random
import re

import pytest

from tests.helpers import fixes_of, shared
from wingtrace.analysis.inputs import import_dataset
from wingtrace.errors import InputError
from wingtrace.tables.sources import local_sources
from wingtrace.trajectory.export import export_table

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 15))
ODD = [b"", b"nan", b"-1", b"0", b"1e999", b"9" * 25, b"null", b"[]", b"{}", b'"', b"\n", b",", b"\0", "鳥".encode()]
FIXES = fixes_of([0, 60, 120], [1, 1.1, 1.2], [2, 2.1, 2.2])
POINT = '<trkpt lat="2.{0}" lon="1.5"><ele>3</ele><time>2021-06-01T00:0{0}:00Z</time></trkpt>'
TEXTS = {
    "a.gpx": ("tracks", f"<gpx><trk><name>A</name><trkseg>{POINT.format(1)}{POINT.format(2)}</trkseg></trk></gpx>"),
    "a.txt": ("tracks", "".join(f"31-07-2017,01:2{n}:03\t62.9{n}\t-82.01\t34\t0\t4\t3.1\t119\n" for n in range(3))),
    "animals.csv": (
        "animals",
        "bird,tag,deployed,retrieved,sex\nA,T7,2021-06-13 09:00,2021-06-16,f\nB,T7,2021-06-18,,m\n",
    ),
    "depth.csv": ("sensors", "id,time,depth\nA,2021-06-01 10:00:00,1.5\nA,2021-06-01 10:00:01,2.5\n"),
    "sst.csv": (
        "grid",
        "time,lon,lat,sst\n" + "".join(f"2021-06-0{d},{x},{y},2{x}.5\n" for d in "12" for x in "123" for y in "45"),
    ),
    "paths.csv": ("paths", "path,time_s,x,y,z\n" + "".join(f"{p},0.{n},{n}.5,2,3\n" for p in "ab" for n in range(3))),
    "points.csv": ("points", "frame,camera,u,v\n" + "".join(f"{n},{c},1{n}.5,20\n" for c in "ab" for n in range(3))),
    "distances.csv": ("distances", "camera_a,camera_b,distance_m\ncam1,cam2,4.5\ncam2,cam3,3.25\n"),
}
EXPORTS = {"a.kml": "kml", "a.geojson": "geojson", "movebank.csv": "movebank"}
REAL = {
    "stereo/stereo.yml": "rig",
    "cave/lenses.json": "lenses",
    "ushichka/2018-07-28/dltCoefs.csv": "rig",
    "ushichka/2018-07-28/gravity_xypts.csv": "points",
    "easywand-sample/RGBsetup_profile.txt": "lenses",
}


def damaged(sound, chance):
    tokens = re.findall(rb"[\w.+-]+|\s+|.", sound, re.S)
    for _ in range(chance.randint(1, 3)):
        at, size = chance.randrange(len(tokens)), chance.choice([1, 1, 1, 5, 40])
        tokens[at : at + size] = chance.choice(
            [[chance.choice(ODD)], [chance.choice(tokens)], tokens[at : at + size] * 2]
        )
    return b"".join(tokens)


@pytest.mark.parametrize("name", [*TEXTS, *EXPORTS, *REAL])
def test_a_damaged_file_is_read_or_refused_with_a_message(tmp_path, name):
    path = tmp_path / name.rpartition("/")[2]
    if name in EXPORTS:
        export_table(FIXES, path, EXPORTS[name])
    else:
        path.write_bytes(shared(f"data/video/{name}").read_bytes() if name in REAL else TEXTS[name][1].encode())
    kind, sound, faults = REAL.get(name) or TEXTS.get(name, ["tracks"])[0], path.read_bytes(), {}
    options = {"origin": "bottom", "width": 640, "height": 512} if "ushichka" in name else {}
    import_dataset(kind, local_sources([path]), options, tmp_path / "sound", lambda done: None)
    for seed in range(ROUNDS):
        path.write_bytes(damaged(sound, random.Random(seed)))
        try:
            import_dataset(kind, local_sources([path]), options, tmp_path / str(seed), lambda done: None)
        except InputError:
            continue
        except Exception as error:
            faults.setdefault(repr(error)[:150], seed)
    assert faults == {}
