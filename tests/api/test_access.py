import re

import pytest

from tests.helpers import lon_lat_grid


def test_every_route_but_two_needs_the_token(server):
    with server.http(signed_in=False) as stranger:
        paths = stranger.get("/openapi.json").json()["paths"]
        answers = {
            (method, path): stranger.request(
                method, re.sub(r"{\w+}", "1", path), headers={"Authorization": "Bearer wrong"}
            ).status_code
            for path, methods in paths.items()
            for method in methods
        }
    assert {path for (_, path), status in answers.items() if status != 401} == {"/api/health", "/api/sign-in"}
    assert answers["get", "/api/health"] == 200


def test_the_printed_address_signs_the_browser_in(server):
    with server.http(signed_in=False) as browser:
        assert "set-cookie" not in browser.get("/api/sign-in?token=é").headers
        cookie = browser.get("/api/sign-in", params={"token": server.token}).headers["set-cookie"]
        assert "HttpOnly" in cookie and server.token not in cookie
        assert browser.get("/api/studies").status_code == 200
        origins = {server.url: 201, "http://127.0.0.1:1": 403, "null": 403}
        assert {
            o: browser.post("/api/studies", json={"name": "a"}, headers={"Origin": o}).status_code for o in origins
        } == origins


@pytest.mark.parametrize(("host", "status"), [("localhost:1", 200), ("rebound.example", 400)])
def test_the_host_is_checked(http, host, status):
    assert http.get("/api/health", headers={"Host": host}).status_code == status


def test_pages_fall_back_to_the_app(http):
    assert '<div id="root">' in http.get("/studies/1/data", headers={"Accept": "text/html"}).text


def test_a_tile_key_opens_one_grids_tiles_and_no_more(server, study, tmp_path):
    one, other = (study.upload_grid(lon_lat_grid(tmp_path / f"{n}.nc", [0, 9], [0, 9], {"a": n})) for n in (1, 2))
    url = one.tile_url(colormap="magma").format(z=0, x=0, y=0)
    with server.http(signed_in=False) as qgis:
        assert qgis.get(url).headers["content-type"] == "image/png"
        assert qgis.get(url.replace(one.id, other.id)).status_code == 401
        assert qgis.get(re.sub("/layers/.*[?]", "?", url)).status_code == 401
    assert server.token not in url


def test_a_study_cannot_reach_into_another(http, study, tmp_path):
    grid = study.upload_grid(lon_lat_grid(tmp_path / "a.nc", [0, 9], [0, 9], {"a": 1}))
    file = http.get(f"/api/studies/{study.id}/datasets/{grid.id}").json()["files"][0]["id"]
    other = "/api/studies/" + http.post("/api/studies", json={"name": "Other"}).json()["id"]
    assert http.get(f"{other}/datasets/{grid.id}").status_code == http.get(f"{other}/files/{file}").status_code == 404
    assert http.post(f"{other}/imports", json={"files": [file]}).status_code == 422
    assert http.post(f"{other}/analyses/fixes", json={"tracks": str(tmp_path)}).status_code == 422
