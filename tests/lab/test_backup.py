import shutil
from dataclasses import replace

import pytest
from sqlalchemy import select

from harness.deployment import PASSWORD, Deployment
from tests.stored import unpack
from tests.stored.sample import answers, known_part
from wingtrace.errors import InputError
from wingtrace.store import backup, bin
from wingtrace.store.models import Dataset, File, Study
from wingtrace.store.opening import open_store, prepare_store
from wingtrace.store.settings import Settings


def store_at(folder):
    return prepare_store(Settings.from_environment(folder))


@pytest.fixture
def laptop(tmp_path):
    """A laptop's store with the sample study in it, and what its server answered."""
    recorded = unpack("0003", tmp_path / "laptop")
    store = store_at(tmp_path / "laptop/data")
    yield store, recorded
    store.engine.dispose()


def test_a_running_server_comes_back_whole(sample, copy, deployment, tmp_path):
    """With its accounts, roles and bin; and a job that was under way gets done."""
    copy.datasets()[1].delete()
    job = copy.run("fixes", tracks=copy.datasets()[0])
    made = sample.server.command("backup", tmp_path / "backups")
    assert made.returncode == 0, made.stderr
    assert deployment.command("restore", tmp_path / "backups").returncode == 0
    assert "already has studies" in deployment.command("restore", tmp_path / "backups").stderr
    deployment.serve()
    there = replace(sample.owner, url=deployment.url)
    assert answers(there.http(), [sample.study.id]) == answers(sample.owner.http(), [sample.study.id])
    assert there.lab().study(copy.id).job(job.id).wait(60).summary == job.wait().summary
    there.lab().bin()[0].restore()
    assert there.lab().study(copy.id).datasets()[1].tile_url()
    assert len(there.lab().find()) == len(sample.owner.lab().find()) + 1
    with deployment.http(signed_in=False) as browser:
        assert browser.post("/api/sign-in", json={"login": there.login, "password": PASSWORD}).status_code == 204


def test_a_laptop_moves_to_a_lab_and_back(services, tmp_path):
    recorded = unpack("0002", tmp_path / "laptop")["answers"]
    with (
        Deployment(tmp_path / "laptop") as laptop,
        Deployment(tmp_path / "lab", services.fresh()) as lab,
        Deployment(tmp_path / "again") as again,
    ):
        laptop.serve("--no-worker")
        lab.serve("--no-worker")
        lab.command("admin", "boss", input=PASSWORD, check=True)
        for source, target in ((laptop, lab), (lab, again)):
            source.command("backup", source.folder / "backups", check=True)
            target.command("restore", source.folder / "backups", check=True)
        again.serve("--no-worker")
        for place in (lab, again):
            with place.http(signed_in=False) as browser:
                browser.post("/api/sign-in", json={"login": "boss", "password": PASSWORD})
                assert known_part(answers(browser), recorded) == recorded


def test_a_second_backup_links_what_the_first_has_and_outlives_it(laptop, tmp_path):
    (first, _), (second, manifest) = (backup.back_up(laptop[0], tmp_path / "backups") for _ in range(2))
    assert [name for name in manifest.files if not (first / name).samefile(second / name)] == ["wingtrace.db"]
    shutil.rmtree(first)
    assert backup.restore(store_at(tmp_path / "new"), tmp_path / "backups") == (second, manifest)


def test_the_bin_may_be_emptied_during_a_backup(laptop, tmp_path):
    store = laptop[0]
    with store.read() as session:
        grid = session.scalars(select(Dataset.id).filter_by(kind="grid")).one()

    def meddling(names):
        yield from names[:1]
        bin.throw_away(store, Dataset, grid)
        bin.purge(store, Dataset, grid)
        yield from names[1:]

    _, manifest = backup.back_up(store, tmp_path / "backups", meddling)
    backup.restore(restored := store_at(tmp_path / "new"), tmp_path / "backups")
    with restored.read(binned=True) as session:
        assert (manifest.faults, session.get(Dataset, grid)) == ([], None)
        assert all(restored.file_path(file.study_id, file.id).exists() for file in session.scalars(select(File)))


def test_damage_on_the_server_is_named(laptop, tmp_path):
    store = laptop[0]
    lost, rotten, *_ = sorted(store.study_path("").glob("*/files/*"))
    table = next(store.study_path("").glob("*/datasets/*/tracks.json")).parent
    lost.unlink()
    rotten.write_bytes(b"?" + rotten.read_bytes()[1:])
    shutil.rmtree(table)
    faults = [fault.rpartition("/")[2] for fault in backup.back_up(store, tmp_path / "backups")[1].faults]
    assert faults == [f"{table.name} is missing", f"{lost.name} is missing", f"{rotten.name} has changed"]


def test_a_backup_keeps_the_good_copy_of_a_damaged_file_and_heals_its_own(laptop, tmp_path, monkeypatch):
    store = laptop[0]
    first, _ = backup.back_up(store, tmp_path / "backups")
    table, upload = next(store.study_path("").rglob("fixes.parquet")), next(first.glob("studies/*/files/*"))
    good = table.read_bytes()
    table.write_bytes(b"")
    upload.write_bytes(b"?" + upload.read_bytes()[1:])
    monkeypatch.setattr(backup, "RECHECK_DAYS", 1)
    assert (
        f"{table.relative_to(store.settings.data_dir)} has changed"
        in backup.back_up(store, tmp_path / "backups")[1].faults
    )
    backup.restore(store_at(tmp_path / "new"), tmp_path / "backups")
    assert (tmp_path / "new" / table.relative_to(store.settings.data_dir)).read_bytes() == good


def test_another_deployment_cannot_add_to_a_folder_of_backups(laptop, tmp_path):
    """As when cron runs it without the server's variables."""
    backup.back_up(laptop[0], tmp_path / "backups")
    with pytest.raises(InputError, match="backups of another deployment"):
        backup.back_up(store_at(tmp_path / "empty"), tmp_path / "backups")


def test_studies_are_private_in_a_folder_that_is_not(tmp_path):
    (tmp_path / "open").mkdir(mode=0o755)
    store_at(tmp_path / "open")
    assert [(tmp_path / "open" / name).stat().st_mode & 0o077 for name in ("studies", "scratch", "wingtrace.db")] == [
        0,
        0,
        0,
    ]


def test_a_damaged_backup_restores_nothing(laptop, tmp_path):
    folder, _ = backup.back_up(laptop[0], tmp_path / "backups")
    next(folder.rglob("fixes.parquet")).write_bytes(b"rot")
    with pytest.raises(InputError, match=r"fixes\.parquet is missing or damaged"):
        backup.restore(new := store_at(tmp_path / "new"), folder)
    with new.read() as session:
        assert session.scalars(select(Study)).all() == []
    assert not list((tmp_path / "new").rglob("*.parquet"))
    assert "fixes.parquet was left out" in backup.restore(new, folder, anyway=True)[1].faults[0]


def test_a_folder_and_a_database_must_belong_together(laptop, tmp_path):
    settings, other = laptop[0].settings, store_at(tmp_path / "other").settings
    unmounted = Settings(tmp_path / "empty", settings.database_url, "")
    for opening, mixed in (
        (prepare_store, unmounted),
        (prepare_store, Settings(settings.data_dir, other.database_url, "")),
        (open_store, Settings(other.data_dir, settings.database_url, "")),
    ):
        with pytest.raises(InputError, match="do not belong together"):
            opening(mixed)
    with pytest.raises(InputError, match="mount that folder"):
        open_store(unmounted)
