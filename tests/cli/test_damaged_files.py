"""Seeded damage to a sound file of each format that Wingtrace parses itself. FUZZ_ROUNDS sets how much."""

import os
import random
import re
import struct

import pytest

from tests.helpers import fixes_of, shared, write
from wingtrace.analysis.inputs import import_dataset
from wingtrace.errors import InputError
from wingtrace.tables.sources import local_sources
from wingtrace.trajectory.export import export_table
from wingtrace.vision import gopro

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
    "tracks/nina_loggers/pathtrack_41422_all_data.pos": "tracks",
    "video/stereo/stereo.yml": "rig",
    "video/cave/lenses.json": "lenses",
    "video/ushichka/2018-07-28/dltCoefs.csv": "rig",
    "video/ushichka/2018-07-28/gravity_xypts.csv": "points",
    "video/easywand-sample/RGBsetup_profile.txt": "lenses",
}
SELFCAL = {
    "points.dat": "10.5 20 NaN\n30 40 NaN\n1 1 NaN\n11 21 31\n32 42 52\n1 1 1\n",
    "IdMat.dat": "1 1 0\n1 1 1\n",
    "Res.dat": "640 480\n640 480\n",
} | {
    f"basename{n}.rad": "K11 = 500\nK12 = 0\nK13 = 320\nK21 = 0\nK22 = 500\nK23 = 240\nK31 = 0\nK32 = 0\nK33 = 1\n\n"
    "kc1 = -0.2\nkc2 = 0.05\nkc3 = 0\nkc4 = 0\n"
    for n in (1, 2)
}


def damaged(sound, chance):
    tokens = re.findall(rb"[\w.+-]+|\s+|.", sound, re.S)
    for _ in range(chance.randint(1, 3)):
        at, size = chance.randrange(len(tokens)), chance.choice([1, 1, 1, 5, 40])
        tokens[at : at + size] = chance.choice(
            [[chance.choice(ODD)], [chance.choice(tokens)], tokens[at : at + size] * 2]
        )
    return b"".join(tokens)


def faults_of(kind, path, given, options, out):
    """The errors other than refusals, with `path` damaged among the files `given`."""
    sound, faults = path.read_bytes(), {}
    import_dataset(kind, local_sources(given), options, out / "sound", lambda done: None)
    for seed in range(ROUNDS):
        path.write_bytes(damaged(sound, random.Random(seed)))
        try:
            import_dataset(kind, local_sources(given), options, out / str(seed), lambda done: None)
        except InputError:
            continue
        except Exception as error:
            faults.setdefault(repr(error)[:150], seed)
    return faults


@pytest.mark.parametrize("name", [*TEXTS, *EXPORTS, *REAL])
def test_a_damaged_file_is_read_or_refused_with_a_message(tmp_path, name):
    path = tmp_path / name.rpartition("/")[2]
    if name in EXPORTS:
        export_table(FIXES, path, EXPORTS[name])
    else:
        path.write_bytes(shared(f"data/{name}").read_bytes() if name in REAL else TEXTS[name][1].encode())
    options = {"origin": "bottom", "width": 640, "height": 512} if "ushichka" in name else {}
    assert faults_of(REAL.get(name) or TEXTS.get(name, ["tracks"])[0], path, [path], options, tmp_path) == {}


@pytest.mark.parametrize("name", list(SELFCAL)[:-1])
def test_a_damaged_multicamselfcal_folder(tmp_path, name):
    files = [write(tmp_path / one, text) for one, text in SELFCAL.items()]
    assert faults_of("points", tmp_path / name, files, {}, tmp_path) == {}


def test_damaged_gopro_metadata_is_read_as_far_as_it_goes(tmp_path):
    def box(name, content):
        return struct.pack(">I4s", len(content) + 8, name) + content

    gpmf = (
        gopro.header(shared("data/video/gopro-files/max-heromode.mp4"))[:600] + b"SROTf\4\0\1" + struct.pack(">f", 12)
    )
    sound, path = box(b"ftyp", bytes(8)) + box(b"moov", box(b"udta", box(b"GPMF", gpmf))), tmp_path / "GX010001.MP4"
    path.write_bytes(sound)
    assert gopro.header(path) == gpmf
    for seed in range(20 * ROUNDS):
        path.write_bytes(damaged(sound, random.Random(seed)))
        found = gopro.header(path)
        assert found in path.read_bytes() and gopro.is_stabilised(found) in (True, False)
        assert 0 <= (gopro.readout_s(found) or 0) < 0.1
