"""The Compose file, without a container: its commands and health checks run as plain processes on loopback."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

import httpx
import pytest
import yaml

import wingtrace
from harness.deployment import COMMAND, PASSWORD
from harness.processes import Program, free_port
from harness.services import Postgres, postgres_folder
from tests.helpers import ROOT, unavailable, write

SECRETS = {"POSTGRES_PASSWORD": "p@ss/word", "REDIS_PASSWORD": "0123abcd"}


def configured(**variables):
    if not shutil.which("docker-compose"):
        unavailable("docker-compose is not installed")
    with NamedTemporaryFile() as empty:  # in place of any .env
        command = ["docker-compose", "--env-file", empty.name, "--file", ROOT / "docker-compose.yml", "config"]
        return subprocess.run(command, env={"PATH": os.environ["PATH"]} | variables, capture_output=True, text=True)


@pytest.mark.parametrize("unset", ["WINGTRACE_PUBLIC_URL", *SECRETS])
def test_nothing_secret_has_a_default(unset):
    done = configured(**(SECRETS | {"WINGTRACE_PUBLIC_URL": "https://lab.example.org", unset: ""}))
    assert done.returncode and "set it in .env" in done.stderr


def test_only_the_app_is_published_and_only_on_loopback():
    services = yaml.safe_load(configured(**SECRETS, WINGTRACE_PUBLIC_URL="https://lab.example.org").stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["app"]
    assert "127.0.0.1" in str(services["app"]["ports"])
    assert all("healthcheck" in service and "container_name" not in service for service in services.values())
    assert re.findall(r"(?m)^USER (\w+)", (ROOT / "Dockerfile").read_text()) == ["wingtrace"]


def test_its_commands_make_a_working_lab(services, tmp_path):
    ports = {"8000": free_port(), "6379": free_port()}
    url = f"http://127.0.0.1:{ports['8000']}"
    described = yaml.safe_load(configured(**SECRETS, WINGTRACE_PUBLIC_URL="http://127.0.0.1:8000").stdout)["services"]
    path = os.pathsep.join(map(str, (COMMAND.parent, postgres_folder(), os.environ["PATH"])))

    def here(text):
        """What Docker's network would do."""
        text = re.sub(r"(?<=@)(postgis|redis)(?=:)|^0\.0\.0\.0$", "127.0.0.1", str(text))
        return re.sub(r"\b(8000|5432|6379)\b", lambda port: str(ports[port[0]]), text)

    def environment(name):
        own = {key: here(value) for key, value in described[name]["environment"].items()}
        return {"PATH": path, "WINGTRACE_DATA_DIR": str(tmp_path / "data")} | own

    def healthy(name):
        form, *words = map(here, described[name]["healthcheck"]["test"])
        return not subprocess.run(
            words, shell=form == "CMD-SHELL", env=environment(name), capture_output=True
        ).returncode

    def program(name, *more):
        command = [*map(here, described[name]["command"]), *more]
        return Program(command, tmp_path / f"{name}.log", lambda: healthy(name), env=environment(name), cwd=tmp_path)

    with ExitStack() as stack:
        database = Postgres(
            Path(stack.enter_context(TemporaryDirectory())), described["postgis"]["environment"]["POSTGRES_PASSWORD"]
        )
        database.command += described["postgis"]["command"][1:]
        ports["5432"] = database.port
        assert not any(map(healthy, described))
        stack.enter_context(database).create(described["postgis"]["environment"]["POSTGRES_DB"])
        stack.enter_context(program("redis", "--bind", "127.0.0.1"))
        stack.enter_context(program("app"))
        assert not healthy("worker")
        stack.enter_context(program("worker"))
        assert healthy("postgis")

        for words, typed in ((["admin", "boss"], PASSWORD), (["backup", tmp_path / "backups"], "")):
            subprocess.run(["wingtrace", *words], input=typed, text=True, env=environment("app"), check=True)
        http = stack.enter_context(httpx.Client(base_url=url, headers={"Origin": url}, trust_env=False))
        http.post("/api/sign-in", json={"login": "boss", "password": PASSWORD})
        study = wingtrace.connect(url, http.post("/api/me/tokens", json={"name": "a"}).json()["token"]).create_study(
            "A"
        )
        assert study.upload_tracks(write(tmp_path / "a.csv", "time,lon,lat\n2021-06-01 10:00,1,2\n")).info["fixes"] == 1
        status = http.get("/api/admin/status").json()
        assert (status["database"], status["queue"], status["queue_answers"]) == ("PostgreSQL", "Redis", True)
        assert status["last_backup"]
    assert not [secret for secret in SECRETS.values() for log in tmp_path.glob("*.log") if secret in log.read_text()]
