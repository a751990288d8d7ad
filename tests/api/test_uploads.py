import base64
import time

import psutil

import wingtrace
from harness.processes import eventually
from tests.helpers import write
from tests.servers import serving
from wingtrace import limits
from wingtrace.client import connection, uploads

TUS = {"Tus-Resumable": "1.0.0"}
BYTES = TUS | {"Content-Type": "application/offset+octet-stream"}


def create(http, study, length):
    about = {
        "Upload-Length": str(length),
        "Upload-Metadata": "filename " + base64.b64encode("鳥.csv".encode()).decode(),
    }
    return http.post(f"/api/studies/{study}/uploads", headers=TUS | about)


def send(http, url, offset, content):
    return http.patch(url, headers=BYTES | {"Upload-Offset": str(offset)}, content=content)


def test_the_protocol(http, study):
    url = create(http, study.id, 6).headers["Location"]
    assert http.head(url).status_code == 412
    assert http.patch(url, headers=TUS | {"Upload-Offset": "0"}, content=b"a").status_code == 415
    assert send(http, url, 0, b"abc").headers["Upload-Offset"] == "3"
    assert send(http, url, 0, b"xyz").status_code == 409
    assert send(http, url, 3, b"too long").status_code == 413
    assert http.post(f"/api/studies/{study.id}/imports", json={"files": [url[-32:]]}).status_code == 422
    assert send(http, url, 3, b"def").status_code == 204
    assert http.get(url.replace("uploads", "files")).content == b"abcdef"
    assert http.delete(url).status_code == 204
    assert http.head(url, headers=TUS).status_code == 404


def test_a_file_past_the_limit_is_refused_before_it_is_sent(http, study):
    reply = create(http, study.id, limits.UPLOAD_BYTES + 1)
    assert (reply.status_code, "200 GB" in reply.json()["detail"]) == (413, True)


def test_an_upload_resumes_after_the_server_is_killed(tmp_path):
    with serving(tmp_path) as first, first.http() as http:
        study = http.post("/api/studies", json={"name": "S"}).json()["id"]
        url = create(http, study, 6).headers["Location"]
        send(http, url, 0, b"abc")
        spares = psutil.Process(first.process.pid).children()
        first.process.kill()
    eventually(lambda: not any(spare.is_running() and spare.status() != psutil.STATUS_ZOMBIE for spare in spares))
    with next(tmp_path.glob("studies/*/files/*")).open("ab") as stream:
        stream.write(b"never acknowledged")
    with serving(tmp_path) as second, second.http() as http:
        assert second.token == first.token
        assert http.head(url, headers=TUS).headers["Upload-Offset"] == "3"
        send(http, url, 3, b"def")
        assert http.get(url.replace("uploads", "files")).content == b"abcdef"


def test_the_client_resumes_when_the_connection_breaks(server, tmp_path, monkeypatch):
    blocks, offsets = uploads._blocks, []

    def breaking(path, offset, length, bar):
        offsets.append(offset)
        if len(offsets) == 1:
            yield path.read_bytes()[:10]
            time.sleep(0.5)  # so that they arrive
            raise connection.httpx.WriteError("the line went dead")
        yield from blocks(path, offset, length, bar)

    monkeypatch.setattr(uploads, "_blocks", breaking)
    study = wingtrace.connect(server.url, server.token).create_study("Resumed")
    assert study.upload_tracks(write(tmp_path / "a.csv", "time,lon,lat\n2021-06-01 10:00,1,2\n")).info["fixes"] == 1
    assert offsets == [0, 10]
