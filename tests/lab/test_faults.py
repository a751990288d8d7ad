"""Kills each part of a lab server in turn while people work. `make faults` sets FAULT_KILLS; FAULT_SEED varies it."""

import hashlib
import itertools
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import polars as pl
import pytest
from sqlalchemy import select, text

from harness.deployment import Deployment
from harness.processes import eventually
from harness.services import running_services
from wingtrace.client import connection, uploads
from wingtrace.client.job import JobFailed
from wingtrace.store.jobs import ACTIVE
from wingtrace.store.models import Dataset, Job

KILLS, SEED = int(os.environ.get("FAULT_KILLS", 4)), int(os.environ.get("FAULT_SEED", 1))
# The database itself notes every time that a job ends, or changes its state after that.
AUDIT = """
    CREATE TABLE endings (id text);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
    CREATE TRIGGER ending AFTER UPDATE ON jobs FOR EACH ROW WHEN (
        (OLD.state, OLD.finished) IS DISTINCT FROM (NEW.state, NEW.finished) AND NEW.finished IS NOT NULL
    ) EXECUTE FUNCTION note()
"""


class Work:
    """What people do, and what the server has acknowledged of it."""

    def __init__(self, person, folder):
        self.study, self.folder, self.stopping = person.lab().create_study("Faults"), folder, threading.Event()
        self.root, self.connection = f"/studies/{self.study.id}", self.study._connection
        self.hashes, self.labels, self.fixes, self.jobs = {}, [], {}, []

    def upload_and_analyse(self, seed):
        chance = np.random.default_rng([SEED, seed])
        while not self.stopping.is_set():
            count, path = int(chance.integers(20_000, 200_000)), self.folder / f"{seed}.csv"
            lon, lat = chance.normal(0, 1e-4, (2, count)).cumsum(axis=1)
            times = (1.6e12 + np.arange(count) * 6e4).astype("datetime64[ms]")
            pl.DataFrame({"time": times, "lon": 10 + lon, "lat": 50 + lat}).write_csv(path)
            with self.connection.bar("", 0) as bar:
                id = uploads.upload(self.connection, self.root, path, path.name, bar)
            self.hashes[id], self.fixes[id] = hashlib.sha256(path.read_bytes()).hexdigest(), (count, 10 + lon.mean())
            with suppress(connection.Unavailable, JobFailed):
                (outcome,) = self.start("imports", {"files": [id], "kind": "tracks"}).output()["outcomes"]
                self.start("analyses/clean", {"tracks": outcome["dataset"]}).output()

    def start(self, route, body):
        self.jobs.append((job := self.study._start(route, body)).id)
        return job

    def label(self):
        for number in itertools.count():
            if self.stopping.wait(0.05):
                return
            with suppress(connection.Unavailable):
                self.study.edits.label("A", "2021-06-01", "2021-06-02", f"label {number}")
                self.labels.append(f"label {number}")


def test_nothing_acknowledged_is_lost_and_every_job_ends_once(services, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "_PATCH_BYTES", 1 << 16)  # so that kills fall inside uploads
    monkeypatch.setattr(connection, "PATIENCE_S", 90)
    chance = random.Random(SEED)
    with running_services() as own, Deployment(tmp_path, own.fresh() | {"WINGTRACE_SILENCE_S": "3"}) as lab:
        lab.serve("--no-worker")
        workers, store = [lab.add_worker(1), lab.add_worker(1)], lab.store()
        with store.engine.begin() as database:
            database.execute(text(AUDIT))
        person = lab.invite("worker-bee")
        work = Work(person, tmp_path)

        def jobs(*conditions):
            with store.read() as session:
                return session.scalars(select(Job).where(*conditions)).all()

        def busy_worker():
            with lab.http() as http:
                names = [job["worker"] or "" for job in http.get("/api/admin/status").json().get("jobs", [])]
            return next((one for one in workers if any(n.endswith(f":{one.process.pid}") for n in names)), None)

        victims = [lambda: lab.server, lambda: eventually(busy_worker), lambda: own.redis, lambda: own.postgres]
        with ThreadPoolExecutor() as pool:
            people = [pool.submit(work.label), *(pool.submit(work.upload_and_analyse, seed) for seed in range(3))]
            try:
                for choose in itertools.islice(itertools.cycle(victims), KILLS):
                    time.sleep(chance.uniform(0.3, 3))
                    (victim := choose()).kill()
                    time.sleep(chance.choice([0, 0.5, 4]))  # the longest is more than a job's silence
                    victim.start()
            finally:
                work.stopping.set()
        for one in people:
            one.result()
        eventually(lambda: not jobs(Job.state.in_(ACTIVE)), 120)

        with person.http() as http:
            originals = {id: http.get(f"/api{work.root}/files/{id}").content for id in work.hashes}
        assert {id: hashlib.sha256(content).hexdigest() for id, content in originals.items()} == work.hashes
        labels = work.study.edits.labels()["label"]
        assert set(work.labels) <= set(labels) and labels.is_unique

        ended = jobs()
        with store.read() as session:
            assert sorted(session.scalars(text("SELECT id FROM endings"))) == sorted(job.id for job in ended)
            datasets = {one.id: one.reading.get("files") for one in session.scalars(select(Dataset))}
        assert set(work.jobs) <= {job.id for job in ended}
        assert all("cut short 3 times" in job.message for job in ended if job.state != "done")
        done = [job for job in ended if job.state == "done"]
        assert len(datasets) == len(done) > 0
        for job in done:
            output = work.study.job(job.id).output()
            (made,) = output["datasets"].values() or [output["outcomes"][0]["dataset"]]
            (upload,) = job.parameters.get("files") or datasets[job.parameters["tracks"]]
            fixes, (count, lon) = work.study.dataset(made).tables["fixes"], work.fixes[upload]
            assert (len(fixes), fixes["lon"].mean()) == (count, pytest.approx(lon, abs=1e-9))
        assert (
            '"status": 500' not in lab.server.log.read_text() and "A request failed" not in lab.server.log.read_text()
        )
        print(
            f"\n{KILLS} kills: {len(work.hashes)} uploads and {len(work.labels)} labels intact; {len(done)} jobs done, "
            f"{sum(job.losses > 0 for job in done)} of them after a loss; {len(ended) - len(done)} failed with a "
            f"reason."
        )
