import io
import json
import re
import zipfile

import numpy as np
import pytest

from tests.stored.sample import answers, without_ids
from wingtrace.store.archive import INDEX


@pytest.fixture(scope="module")
def archive(sample, tmp_path_factory):
    return sample.study.export(tmp_path_factory.mktemp("archive") / "study.zip")


def test_a_study_comes_back_the_same_and_can_be_worked_on(sample, archive):
    importer = sample.server.invite("importer")
    study = importer.lab().import_study(archive)
    assert (study.name, study.members()) == (sample.study.name, {"importer": "owner"})
    there = without_ids(answers(importer.http(), [study.id]))
    assert there == without_ids(answers(sample.owner.http(), [sample.study.id]))
    trips = next(one for one in study.datasets() if one.name.startswith("in trips"))
    assert study.run("fixes", tracks=trips).wait().summary["individuals"] == 3  # so its trips have not expired
    assert len(list((sample.server.data / "studies" / study.id).glob("files/*"))) == 11


def test_it_opens_without_wingtrace(sample, archive):
    with zipfile.ZipFile(archive) as contents:
        assert contents.testzip() is None
        names = contents.namelist()
        assert {name.rpartition(".")[2] for name in names if "originals/" not in name} <= {
            *("json", "geojson", "txt", "csv", "parquet", "npy", "npz", "tif")
        }
        assert contents.read("originals/4/depth.csv").startswith(b"time,depth\n")
        assert b"ada,2021-06-01T02:00:00Z,2021-06-01T09:00:00Z,rest,Field team" in contents.read("edits/labels.csv")
        assert sample.owner.id.encode() not in contents.read(INDEX)


def altered(change):
    def write_it(archive, path):
        with zipfile.ZipFile(archive) as old, zipfile.ZipFile(path, "w") as new:
            members = {name: old.read(name) for name in old.namelist()}
            index = json.loads(members[INDEX])
            change(index, members)
            for name, content in (members | {INDEX: json.dumps(index)}).items():
                new.writestr(name, content)

    return write_it


def small_chunk(_, members):
    np.save(out := io.BytesIO(), np.zeros((1, 1, 1), "f4"))
    members[next(name for name in members if "values-" in name)] = out.getvalue()


def flipped(archive, path):
    content = bytearray(archive.read_bytes())
    content[content.index(b"time,depth")] ^= 1
    path.write_bytes(content)


BAD = {
    "cut short": (lambda archive, path: path.write_bytes(archive.read_bytes()[:-2000]), "not a whole archive"),
    "a flipped bit": (flipped, "Bad CRC"),
    "another zip": (lambda _, path: zipfile.ZipFile(path, "w").close(), "not the archive of a study"),
    "from the future": (altered(lambda index, _: index.update(format=99)), "Upgrade this one"),
    "another original": (altered(lambda _, members: members.update({"originals/4/depth.csv": "x"})), "not the file"),
    "a path for a name": (altered(lambda index, _: index["members"][-3].update(name="../../x")), "not a whole"),
    "a path for a file": (
        altered(lambda index, _: index["results"][0]["output"].update(files=["/etc/hosts"])),
        "not a whole",
    ),
    "a job to run": (altered(lambda index, _: index["results"][0].update(state="queued")), "not a whole"),
    "a small array": (altered(small_chunk), "wrong shape"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_archive_is_refused_and_leaves_nothing(sample, archive, tmp_path, fault):
    lab, (make, message) = sample.owner.lab(), BAD[fault]
    before = len(lab.studies()), len(lab.bin()), set((sample.server.data / "studies").iterdir())
    make(archive, tmp_path / "bad.zip")
    with pytest.raises(ValueError, match=f"bad.zip: .*{re.escape(message)}"):
        lab.import_study(tmp_path / "bad.zip")
    assert (len(lab.studies()), len(lab.bin()), set((sample.server.data / "studies").iterdir())) == before


def test_an_archive_dropped_as_data_says_what_it_is(study, archive):
    with pytest.raises(ValueError, match="archive of a whole study"):
        study.upload_tracks(archive)
