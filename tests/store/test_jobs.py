from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from tests.helpers import write
from tests.store import steps
from wingtrace.analysis.catalogue import catalogue
from wingtrace.analysis.contract import Result
from wingtrace.store import jobs
from wingtrace.store.execute import execute
from wingtrace.store.housekeeping import ABANDONED, sweep
from wingtrace.store.models import OWNER, Base, Dataset, File, User, now


@pytest.fixture
def runs(monkeypatch):
    """Puts a function in the place of the analysis `fixes`."""
    return lambda run: monkeypatch.setitem(catalogue(), "fixes", replace(catalogue()["fixes"], run=run))


def test_the_migrations_make_the_tables_of_the_models(lab):
    with lab.store.engine.connect() as connection:
        elsewhere = {"spatial_ref_sys" if connection.dialect.name == "postgresql" else "ix_extents_shape"}
        options = {"include_object": lambda _, name, *rest: name not in elsewhere}
        assert compare_metadata(MigrationContext.configure(connection, opts=options), Base.metadata) == []


def test_a_job_is_claimed_once(lab):
    ids = [lab.add() for _ in range(10)]
    with ThreadPoolExecutor(8) as pool:
        claims = [claim for claim in pool.map(lambda _: jobs.claim_next(lab.store, "long"), range(30)) if claim]
    assert sorted(claim.job_id for claim in claims) == sorted(ids)


def test_a_silent_job_is_tried_again_and_then_fails(lab):
    id, watch = lab.add(), jobs.Watch(lab.store)
    for state in ("queued", "queued", "failed"):
        claim = jobs.claim_next(lab.store, "long")
        for _ in range(3):  # however long it runs, and whatever its machine's clock says
            lab.change(id, heartbeat=now() - timedelta(hours=5))
            for _ in range(jobs.ROUNDS_OF_SILENCE):
                watch.round()
        assert lab.job(id).state == "running"
        watch.round()
        assert lab.job(id).state == state
        with pytest.raises(jobs.Superseded), jobs.claimed(lab.store, claim):
            pass
    assert "3 times, last because its worker was lost" in lab.job(id).message


def test_map_fans_out_resumes_and_keeps(lab, runs):
    def run(parameters, context):
        context.emit("early", {"mark": "bar"})
        (context.checkpoint() / "seen").open("a").write("x")
        total = pl.concat(context.map(steps.square, [1, 2, 3]))["square"].sum()
        return Result("Done.", {"total": total, "runs": len((context.checkpoint() / "seen").read_text())}, {})

    runs(run)
    first = lab.add()
    execute(lab.store, jobs.claim_next(lab.store, "long"))
    assert (lab.job(first).state, lab.job(first).output) == ("waiting", {"figures": [{"mark": "bar"}]})
    assert lab.drain() == 4
    assert lab.job(first).output["summary"] == {"total": 14, "runs": 2, "notes": []}
    assert lab.job(first).output["provenance"]["inputs"] == {"d": {"name": "T", "sha256": "f"}}
    lab.add()
    assert lab.drain() == 1


def test_a_failed_step_fails_its_job_and_stops_the_others(lab, runs):
    runs(lambda parameters, context: context.map(steps.refuse, [1, 2, 3]))
    id = lab.add()
    assert lab.drain() == 2
    assert (lab.job(id).state, "out of memory" in lab.job(id).message) == ("failed", True)


def test_a_job_cancelled_at_the_last_moment_leaves_nothing(lab, runs):
    id = lab.add()
    runs(lambda parameters, context: lab.cancel(id) or Result("Done.", {}, {"a": pl.DataFrame({"a": [1]})}))
    lab.drain()
    assert lab.job(id).state == "cancelled"
    assert not list(lab.store.settings.data_dir.rglob("*.parquet"))


def test_people_take_turns(lab):
    with lab.store.write() as session:
        session.add_all(User(id=name, name=name) for name in ("few", "some"))
    for user, count in ((OWNER, 50), ("some", 3), ("few", 1)):
        for _ in range(count):
            lab.add(user_id=user)

    def served():
        claim = jobs.claim_next(lab.store, "long")
        lab.cancel(claim.job_id)
        return lab.job(claim.job_id).user_id

    assert [served() for _ in range(6)] == [OWNER, "some", "few", OWNER, "some", OWNER]
    assert lab.job(jobs.claim_next(lab.store, "long").job_id).user_id == "some"
    lab.add(user_id="some")
    assert [served(), served()] == [OWNER, OWNER]  # while the other has one running


def test_an_attempt_that_died_while_publishing_leaves_nothing_behind(lab, runs):
    runs(lambda parameters, context: Result("Done.", {}, {"a": pl.DataFrame({"a": [1]})}))
    folder = lab.store.result_path(lab.study, id := lab.add())
    write(folder / "stale.parquet", "")
    lab.drain()
    assert (lab.job(id).state, [path.name for path in folder.iterdir()]) == ("done", ["a.parquet"])


def test_both_databases_keep_awkward_values_alike(lab, runs):
    runs(lambda parameters, context: Result("a\0鳥", {"z": float("nan"), "a": "\0"}, {}))
    id = lab.add()
    lab.drain()
    job = lab.job(id)
    assert (job.message, list(job.output["summary"].items())[:2]) == ("a\ufffd鳥", [("z", None), ("a", "\0")])
    assert job.created.utcoffset().total_seconds() == 0


def test_only_old_unused_uploads_are_swept(lab):
    old = now() - 2 * ABANDONED
    with lab.store.write() as session:
        files = [
            File(id=id, study_id=lab.study, name=id, size=0, created=when)
            for id, when in {"old": old, "used": old, "new": now()}.items()
        ]
        session.add_all(files)
        session.get(Dataset, "d").files = files[1:2]
    sweep(lab.store)
    with lab.store.read() as session:
        assert sorted(session.scalars(select(File.id))) == ["new", "used"]
