"""Generated requests find no server error. FUZZ_EXAMPLES asks for more than the few of an ordinary run."""

import os
import random

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.lab.conftest import Sample

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))


@pytest.mark.filterwarnings("ignore")
def test_no_request_is_answered_with_500(sample, deployment, tmp_path, request):
    """On a server of its own, with no worker once the study is in, as an admin who owns that study."""
    deployment.serve("--no-worker")
    worker = deployment.add_worker()
    lab = deployment.lab()
    study = lab.import_study(sample.study.export(tmp_path / "sample.zip"))
    worker.stop()
    colleague = deployment.invite("colleague")
    study.share(colleague.login, "editor")
    ids = Sample(deployment, colleague, study).ids()
    schema = schemathesis.openapi.from_url(f"{deployment.url}/openapi.json")
    chance, faults = random.Random(1), {}

    def send(case):
        path = case.operation.path
        real = ids | {"dataset_id": ids["grid" if "/layers/" in path else chance.choice(["tracks"] * 4 + ["sensors"])]}
        if "review" in case.operation.tags:
            real |= {"dataset_id": ids["paths" if "/review" in path else "recording"], "job_id": ids["flights"]}
            for part in (case.query, case.body):
                if isinstance(part, dict) and "camera" in part:
                    part["camera"] = "cam1"
        for name in case.path_parameters:  # mostly real, or every request would end at the first check
            if chance.random() < (0.97 if name.endswith("_id") else 0.7):
                case.path_parameters[name] = real[name]
        if isinstance(case.body, dict):
            case.body |= {key: ids[key] for key in ("tracks", "shapes", "sensors") if key in case.body}
        headers = {"Authorization": f"Bearer {deployment.token}", "Tus-Resumable": "1.0.0"}
        if "wait_s" in case.query:
            case.query["wait_s"] = 0
        reply = case.call(headers=headers, allow_redirects=False)
        if reply.status_code >= 500:
            faults.setdefault(case.operation.label, case.as_curl_command())
        if case.method == "DELETE":
            for item in lab.bin():
                item.restore()

    operations = [result.ok() for result in schema.get_all_operations()]
    half = request.node.callspec.params["backend"] == "postgis"
    analyses = [one for one in operations if "/analyses/" in one.path]  # one function serves them all
    for operation in (one for one in operations if one not in analyses[half::2]):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
        quiet = {"deadline": None, "suppress_health_check": list(HealthCheck), "phases": [Phase.generate]}
        settings(max_examples=EXAMPLES, derandomize=True, database=None, **quiet)(given(cases)(send))()
    assert len(operations) > 80
    errors = [line for line in deployment.server.log.read_text().splitlines() if '"ERROR"' in line]
    assert not faults, "\n".join([*faults.values(), *(error[-700:] for error in errors)])
