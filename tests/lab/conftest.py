from dataclasses import dataclass

import pytest

from harness.deployment import Deployment, Person
from tests.filmed import film
from tests.stored.sample import fill


@dataclass
class Sample:
    """A server with one full study, which `owner` owns and the admin is no member of."""

    server: Deployment
    owner: Person
    study: object

    def ids(self):
        """A real value for each parameter of a route's path."""
        with self.owner.http() as http:
            root = f"/api/studies/{self.study.id}"
            datasets = {one["kind"]: one for one in reversed(http.get(f"{root}/datasets").json())}
            jobs = {job["name"]: job["id"] for job in http.get(f"{root}/jobs").json()}
            return {kind: dataset["id"] for kind, dataset in datasets.items()} | {
                "study_id": self.study.id,
                "file_id": datasets["tracks"]["files"][0]["id"],
                "job_id": jobs["ranges"],
                "flights": jobs["flights"],
                "row_id": http.get(f"{root}/animals").json()[0]["id"],
                "stroke": http.get(f"{root}/labels").json()[0]["stroke"],
                "item_id": datasets["grid"]["id"],
                "user_id": self.owner.id,
                "token_id": http.get("/api/me/tokens").json()[0]["id"],
                "invitation_id": "0" * 32,
                "kind": "dataset",
                "name": "utilisation.tif",
                "table": "fixes",
                "format": "csv",
                "layer_id": "sst",
                "projection": "WebMercatorQuad",
                **dict.fromkeys("zxy", "0"),
            }


@pytest.fixture(scope="session")
def sample(server, tmp_path_factory):
    """Tests leave it as they found it."""
    owner = server.invite("sample-owner")
    study = fill(owner.lab(), tmp_path_factory.mktemp("sample"))
    study.run("ranges", tracks=study.datasets()[0]).wait()
    videos, rig = film(tmp_path_factory.mktemp("filmed") / "cave")
    study.run("flights", videos=study.upload_videos(videos), rig=study.upload_rig(rig), sync="none").wait()
    return Sample(server, owner, study)


@pytest.fixture
def copy(sample, tmp_path):
    """A copy of the sample study that a test may change."""
    return sample.owner.lab().import_study(sample.study.export(tmp_path / "sample.zip"), name="Copy")
