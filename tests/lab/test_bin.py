import pytest

from tests.helpers import write
from tests.stored.sample import answers


def in_bin(sample, study):
    return [item for item in sample.owner.lab().bin() if study.id in item._path]


def test_whatever_is_deleted_comes_back_whole(sample, copy):
    with sample.owner.http() as http:
        before, tracks = answers(http, [copy.id]), copy.datasets()[0]
        http.delete(f"/api/studies/{copy.id}/animals/{http.get(f'/api/studies/{copy.id}/animals').json()[0]['id']}")
        for item in (*copy.datasets(), *copy.jobs()):
            item.delete()
        assert (copy.datasets(), copy.jobs(), len(copy.edits.animals())) == ([], [], 2)
        with pytest.raises(ValueError, match="no tracks dataset"):
            copy.run("fixes", tracks=tracks)
        assert http.get(f"/api/studies/{copy.id}/datasets/{tracks.id}/fixes.arrow").status_code == 404
        copy.delete()
        assert http.get(f"/api/studies/{copy.id}/labels").status_code == 404
        (study,) = in_bin(sample, copy)
        study.restore()
        assert {item.kind for item in in_bin(sample, copy)} == {"dataset", "result", "animal"}
        for item in in_bin(sample, copy):
            item.restore()
        assert answers(http, [copy.id]) == before


def test_only_what_is_in_the_bin_can_go_for_good(sample, copy):
    folder, (tracks, grid, *_) = sample.server.data / "studies" / copy.id, copy.datasets()
    with sample.owner.http() as http:
        for path in ("study", f"dataset/{tracks.id}"):
            assert "not in the bin" in http.delete(f"/api/studies/{copy.id}/bin/{path}").text
    uploads = len(list(folder.glob("files/*")))
    grid.delete()
    in_bin(sample, copy)[0].remove_for_good()
    assert not (folder / "datasets" / grid.id).exists() and len(list(folder.glob("files/*"))) == uploads - 1
    assert len(tracks.tables["fixes"]) == 252
    copy.delete()
    in_bin(sample, copy)[0].remove_for_good()
    assert not folder.exists() and in_bin(sample, copy) == []


def test_rows_that_a_table_replaces_go_to_the_bin_and_cannot_come_back_into_a_conflict(sample, copy, tmp_path):
    copy.upload_table(
        write(tmp_path / "a.csv", "animal,tag,start\nada,other,2021-06-01 00:00\nNew,ada,2021-06-01 00:00\n")
    )
    (row,) = in_bin(sample, copy)
    with pytest.raises(ValueError, match="at once"):
        row.restore()
    assert (row.kind, row.name, len(in_bin(sample, copy))) == ("animal", "ada, tag ada", 1)
