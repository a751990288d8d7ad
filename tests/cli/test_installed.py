import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import wingtrace
from harness.deployment import COMMAND
from tests.helpers import ROOT
from tests.servers import serving
from wingtrace.demo.simulate import simulate_birds


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        done = subprocess.run(
            [COMMAND, "serve", "--port", port, "--data-dir", tmp_path], capture_output=True, text=True
        )
    assert (done.returncode, "--port" in done.stderr) == (2, True)


def test_a_wheel_serves_the_whole_app_outside_the_checkout(tmp_path):
    """The wheel is built from the tracked files and run without Node on the PATH. Its dependencies are borrowed."""
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in filter(lambda name: (ROOT / name).is_file(), listing.split("\0")):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "source" / name)
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, tmp_path / "source"],
        check=True,
    )
    shutil.rmtree(tmp_path / "source")
    venv.create(tmp_path / "env")
    place = {"base": tmp_path / "env", "platbase": tmp_path / "env"}
    scripts, packages = (Path(sysconfig.get_path(name, "venv", place)) for name in ("scripts", "purelib"))
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", tmp_path / "env", "install", "--no-deps", *tmp_path.glob("*.whl")],
        check=True,
    )
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    environment = os.environ | {"PATH": str(scripts), "WINGTRACE_TOKEN": "a token+/"}
    with (
        serving(tmp_path / "data", command=scripts / "wingtrace", cwd=tmp_path, env=environment) as server,
        server.http() as http,
    ):
        script = re.search(r'src="(/assets/[^"]+)"', http.get("/").text)[1]
        assert "Wingtrace" in http.get(script).text
        study = wingtrace.connect(server.url, "a token+/").create_study("Installed")
        (birds := simulate_birds()).write_csv(tmp_path / "birds.csv")
        cleaned = study.run("clean", tracks=study.upload_tracks(tmp_path / "birds.csv")).wait()
        assert cleaned.summary["fixes"] == len(birds)
    assert list(packages.rglob("*.nbi")), "the installed code did not run"
