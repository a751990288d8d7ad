import base64
import hashlib
import time

import psutil
import pytest

import wingtrace
from harness.processes import eventually
from tests.helpers import write
from tests.servers import serving
from wingtrace import limits
from wingtrace.client import connection, uploads

TUS = {"Tus-Resumable": "1.0.0"}
BYTES = TUS | {"Content-Type": "application/offset+octet-stream"}


def create(http, study, length, content=None):
    """With `content`, it declares that one's hash."""
    pairs = {"filename": "鳥.csv"} | ({} if content is None else {"sha256": hashlib.sha256(content).hexdigest()})
    metadata = ",".join(f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in pairs.items())
    about = {"Upload-Length": str(length), "Upload-Metadata": metadata}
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
        url, rotting = (create(http, study, 6, b"abcdef").headers["Location"] for _ in range(2))
        for address in (url, rotting):
            send(http, address, 0, b"abc")
        spares = psutil.Process(first.process.pid).children()
        first.process.kill()
    eventually(lambda: not any(spare.is_running() and spare.status() != psutil.STATUS_ZOMBIE for spare in spares))
    with next(tmp_path.glob(f"studies/*/files/{url[-32:]}")).open("ab") as stream:
        stream.write(b"never acknowledged")
    next(tmp_path.glob(f"studies/*/files/{rotting[-32:]}")).write_bytes(b"abX")
    with serving(tmp_path) as second, second.http() as http:
        assert second.token == first.token
        assert http.head(url, headers=TUS).headers["Upload-Offset"] == "3"
        send(http, url, 3, b"def")
        assert http.get(url.replace("uploads", "files")).content == b"abcdef"
        assert send(http, rotting, 3, b"def").status_code == 460


def test_a_file_that_does_not_match_its_hash_is_discarded(http, study):
    url = create(http, study.id, 6, b"abcdef").headers["Location"]
    send(http, url, 0, b"abc")
    reply = send(http, url, 3, b"deX")
    assert (reply.status_code, "Upload it again" in reply.text, http.head(url, headers=TUS).status_code) == (
        460,
        True,
        404,
    )
    assert [create(http, study.id, 0, content).status_code for content in (b"", b"a")] == [201, 460]


def test_a_new_program_goes_on_with_a_large_upload(server, study, tmp_path, monkeypatch):
    path = write(tmp_path / "a.csv", "time,lon,lat,note\n" + f"2021-06-01 10:00,1,2,{'x' * 1000}\n" * 17_000)
    blocks, offsets = uploads._blocks, []

    def dying(path, offset, length, bar):
        offsets.append(offset)
        if len(offsets) == 2:
            raise KeyboardInterrupt
        return blocks(path, offset, length, bar)

    monkeypatch.setattr(uploads, "_blocks", dying)
    monkeypatch.setattr(uploads, "_PATCH_BYTES", 10**7)
    with pytest.raises(KeyboardInterrupt):
        study.upload_tracks(path)
    assert server.lab().study(study.id).upload_tracks(path).info["rows"] == 17_000
    assert offsets == [0, 10**7, 10**7]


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
