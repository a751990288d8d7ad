"""What earlier releases stored opens whole."""

import pytest

from harness.deployment import PASSWORD, Deployment, client
from tests.stored import HERE, unpack
from tests.stored.sample import answers, known_part, without_ids
from wingtrace.store.opening import _head

FORMATS = sorted(path.stem for path in HERE.glob("*.zip"))


def test_the_present_format_has_its_sample():
    assert _head() in FORMATS, "record it with python -m tests.stored"


@pytest.mark.parametrize("name", FORMATS)
def test_a_data_folder_opens(name, tmp_path):
    recorded = unpack(name, tmp_path)
    with Deployment(tmp_path, {"WINGTRACE_TOKEN": "sample"}) as laptop:
        laptop.token = "sample"
        laptop.serve()
        assert known_part(answers(laptop.http()), recorded["answers"]) == recorded["answers"]
        assert laptop.http(signed_in=False).get(recorded["tile"]).headers["content-type"] == "image/png"
        (study,) = laptop.lab().studies()
        assert laptop.lab().find(species="Ardenna")["animals"].tolist() == [["鳥"]]
        trips = next(one for one in study.datasets() if one.name.startswith("in trips"))
        assert study.run("fixes", tracks=trips).wait().summary["fixes"] == 252
        if "colleague" in recorded:
            assert client(laptop.url, recorded["colleague"]).get("/api/studies").json()[0]["role"] == "editor"
            assert laptop.http(False).post("/api/sign-in", json={"login": "colleague", "password": PASSWORD}).is_success
            assert [item.name for item in laptop.lab().bin()] == ["In the bin"]


@pytest.mark.parametrize("name", FORMATS[1:])  # the first format had neither
def test_a_backup_and_an_archive_open(name, deployment, tmp_path):
    recorded = unpack(name, tmp_path)["answers"]
    deployment.command("restore", tmp_path / "kept/backups", check=True)
    deployment.serve()
    restored = answers(deployment.http())
    assert known_part(restored, recorded) == recorded
    del restored["/api/studies"]
    study = deployment.lab().import_study(tmp_path / "kept/archive.zip")
    assert without_ids(answers(deployment.http(), [study.id])) == without_ids(restored)
