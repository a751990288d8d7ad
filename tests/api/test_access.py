import re

import pytest

from tests.helpers import lon_lat_grid


def test_the_printed_address_signs_the_browser_in(server):
    with server.http(signed_in=False) as browser:
        assert "set-cookie" not in browser.get("/api/sign-in?token=é").headers
        cookie = browser.get("/api/sign-in", params={"token": server.token}).headers["set-cookie"]
        assert "HttpOnly" in cookie and server.token not in cookie
        assert browser.get("/api/studies").status_code == 200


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
