import pytest
from sqlalchemy.orm import undefer

from wingtrace.store import jobs
from wingtrace.store.execute import execute
from wingtrace.store.models import OWNER, Dataset, Job
from wingtrace.store.opening import prepare_store
from wingtrace.store.studies import create_study


class Lab:
    """A store with one study and one dataset's row."""

    def __init__(self, deployment):
        self.deployment, self.store = deployment, prepare_store(deployment.store().settings)
        deployment.callback(self.store.engine.dispose)
        with self.store.write() as session:
            self.study = create_study(session, "Study", OWNER).id
            session.add(
                Dataset(
                    id="d",
                    study_id=self.study,
                    kind="tracks",
                    name="T",
                    draft=False,
                    fingerprint="f",
                    reading={},
                    info={},
                )
            )

    def add(self, **columns):
        columns = {
            "kind": "analysis",
            "name": "fixes",
            "lane": "long",
            "parameters": {"tracks": "d"},
            "user_id": OWNER,
        } | columns
        with self.store.write() as session:
            session.add(job := Job(study_id=self.study, **columns))
        return job.id

    def add_step(self, name, item=None, **columns):
        parent = self.add(state="waiting")
        return self.add(
            kind="step", name=f"tests.store.steps:{name}", parent_id=parent, parameters={"item": item}, **columns
        )

    def job(self, id):
        with self.store.read() as session:
            return session.get(Job, id, options=[undefer("*")])

    def change(self, id, **columns):
        with self.store.write() as session:
            for name, value in columns.items():
                setattr(session.get(Job, id), name, value)

    def cancel(self, id):
        with self.store.write() as session:
            jobs.end(session, session.get(Job, id), "cancelled")

    def drain(self):
        claims = 0
        while claim := jobs.claim_next(self.store, "long"):
            execute(self.store, claim)
            claims += 1
        return claims


@pytest.fixture
def lab(deployment):
    return Lab(deployment)
