"""Behind nginx with TLS and a sub-path, set up as docs/server.md says."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest

import wingtrace
from harness.deployment import PASSWORD, Deployment
from harness.processes import Program, free_port
from tests.helpers import ROOT, lon_lat_grid, unavailable

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
HOST = "127.0.0.2"  # the client reads SSL_CERT_FILE for any name but the usual ones of this machine


def nginx(folder, port, upstream):
    site = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/server.md").read_text(encoding="utf-8"), re.S)[1]
    site = (
        site.replace("443", f"{HOST}:{port}")
        .replace("/etc/ssl/lab", str(folder))
        .replace("http://127.0.0.1:8000", upstream)
    )
    temporary = " ".join(f"{use}_temp_path {folder};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    top = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    (folder / "nginx.conf").write_text(f"{top} http {{ access_log off; {temporary}\n{site} }}")
    key = ["-newkey", "rsa:2048", "-nodes", "-keyout", "privkey.pem", "-out", "fullchain.pem", "-subj", "/CN=lab"]
    subprocess.run(
        ["openssl", "req", "-x509", *key, "-addext", f"subjectAltName=IP:{HOST}"],
        cwd=folder,
        check=True,
        capture_output=True,
    )

    def listening():
        with suppress(OSError), socket.create_connection((HOST, port)):
            return True

    return Program([NGINX, "-e", "stderr", "-c", folder / "nginx.conf"], folder / "nginx.log", listening)


@pytest.mark.parametrize("strips", [False, True])
def test_under_a_sub_path(tmp_path, monkeypatch, strips):
    if not NGINX:
        unavailable("nginx is not installed")
    origin = f"https://{HOST}:{(port := free_port())}"
    url = f"{origin}/wingtrace"
    with Deployment(tmp_path, {"WINGTRACE_PUBLIC_URL": f"{url}/", "WINGTRACE_TOKEN": ""}) as lab:
        lab.serve()
        lab.enter_context(nginx(tmp_path, port, lab.url + "/" * strips))
        lab.command("admin", "boss", input=PASSWORD, check=True)
        trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
        browser = lab.enter_context(
            httpx.Client(base_url=url, verify=trust, headers={"Origin": origin}, trust_env=False)
        )

        page = browser.get("/studies/1/data").text
        assert 'name="root" content="/wingtrace"' in page
        assert "Wingtrace" in browser.get(origin + re.search(r'src="([^"]+\.js)"', page)[1]).text
        assert browser.get("/api/nothing").json() == {"detail": "Not Found"}
        cookie = browser.post("/api/sign-in", json={"login": "boss", "password": PASSWORD}).headers["set-cookie"]
        assert "Path=/wingtrace;" in cookie and "Secure" in cookie
        assert browser.post("/api/admin/invitations", json={"name": "a"}).json()["link"].startswith(f"{url}/join#")

        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "fullchain.pem"))
        monkeypatch.setenv("no_proxy", HOST)
        study = wingtrace.connect(url, browser.post("/api/me/tokens", json={"name": "a"}).json()["token"]).create_study(
            "A"
        )
        grid = study.upload_grid(lon_lat_grid(tmp_path / "a.nc", range(360), range(-90, 90), {"a": 1}, hours=range(9)))
        browser.cookies.clear()
        assert grid.tile_url().startswith(f"{url}/api/studies/")
        assert browser.get(grid.tile_url().format(z=0, x=0, y=0)).headers["content-type"] == "image/png"
