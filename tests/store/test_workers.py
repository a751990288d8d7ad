"""Real workers, with a server that keeps house."""

import sys
import time

import psutil
import pytest
from sqlalchemy import text

from harness.processes import Program, eventually, is_alive


@pytest.fixture
def lab(lab):
    lab.deployment.environment["WINGTRACE_SILENCE_S"] = "2"
    return lab


def processes(mark, count=1):
    pids = eventually(lambda: mark.exists() and len(found := mark.read_text().split()) >= count and found)
    return [psutil.Process(int(pid)) if psutil.pid_exists(int(pid)) else None for pid in pids]


def test_a_worker_cancels_contains_failures_and_keeps_a_lane_for_short_jobs(lab, tmp_path):
    hanging = [lab.add_step("hang", str(tmp_path / name)) for name in ("one", "two")]
    worker = lab.deployment.add_worker(WINGTRACE_JOB_MEMORY_GB="0.7")
    one, two = processes(tmp_path / "one", 2), processes(tmp_path / "two", 2)
    crashing, swelling = lab.add_step("crash", lane="short"), lab.add_step("swell", lane="short")
    eventually(lambda: lab.job(crashing).state == lab.job(swelling).state == "failed")
    assert "3 times, last because its process was ended (status 9)" in lab.job(crashing).message
    assert ("may use 0.7 GB" in lab.job(swelling).message, lab.job(swelling).attempt) == (True, 1)
    lab.cancel(hanging[0])
    eventually(lambda: not any(map(is_alive, one)))
    assert all(map(is_alive, two))
    worker.stop()
    assert (lab.job(hanging[1]).state, lab.job(hanging[1]).losses, any(map(is_alive, two))) == ("queued", 0, False)


def test_a_process_is_used_again_after_a_failure_but_not_after_a_cancel(lab, tmp_path):
    worker = lab.deployment.add_worker(1)
    (spare,) = psutil.Process(worker.process.pid).children()
    refused, told = lab.add_step("refuse"), lab.add_step("until_told", str(tmp_path / "marks"))
    assert (processes(tmp_path / "marks"), lab.job(refused).state) == ([spare], "failed")
    lab.cancel(told)
    eventually(lambda: not is_alive(spare))


def test_a_long_job_runs_once_until_its_worker_dies(lab, tmp_path):
    lab.deployment.serve("--no-worker")
    first = lab.deployment.add_worker()
    id = lab.add_step("until_told", str(tmp_path / "marks"))
    (process,) = processes(tmp_path / "marks")
    lab.deployment.add_worker()
    time.sleep(4)  # twice the silence
    assert (lab.job(id).attempt, is_alive(process)) == (1, True)
    first.process.kill()  # and not its children
    eventually(lambda: not is_alive(process))
    processes(tmp_path / "marks", 2)
    (tmp_path / "marks.go").touch()
    eventually(lambda: lab.job(id).state == "done")
    assert (lab.job(id).attempt, lab.job(id).losses) == (2, 1)


def test_a_worker_stops_when_the_database_has_moved_on(lab):
    worker = lab.deployment.add_worker()
    with lab.store.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert worker.process.wait(30) == 2
    assert "install the server's version" in worker.log.read_text()


def test_a_message_wakes_a_worker(lab, tmp_path):
    """With its own looking at the table turned off."""
    script = "import wingtrace_worker.worker as w, wingtrace.cli.main as m; w._LOOK_EVERY_S = 600; m.main(['worker'])"
    lab.deployment.serve("--no-worker")
    log = tmp_path / "log"
    with Program([sys.executable, "-c", script], log, log.read_text, env=lab.deployment.environment):
        study = lab.deployment.lab().study(lab.study)
        job = study.run("fixes", tracks="d")
        assert eventually(lambda: lab.job(job.id).worker)
