"""Calls every route of the schema as each kind of person. A new route is held to the strictest rule that fits it."""

import re

import pytest

from tests.lab.conftest import Sample
from tests.stored.sample import answers
from wingtrace.api.app import create_app

STUDY = "/api/studies/{study_id}"
OPEN = {"get /api/health", "get /api/sign-in", "post /api/sign-in", "get /api/sign-in/ways"}
OPEN |= {"post /api/sign-in/link", "post /api/sign-in/join"}
# Each of these answers about the caller alone, or narrows its query to the caller's studies.
PERSONAL = {"/api/studies", "/api/search", "/api/bin", "/api/people", "/api/analyses", "/api/colormaps"}
OWNERS = {"patch ", "delete ", "get /archive.zip", "post /archive", "get /files/{file_id}"}
OWNERS |= {"put /members/{user_id}", "delete /members/{user_id}"}
OWNERS |= {"post /bin/study/restore", "delete /bin/study", "delete /bin/{kind}/{item_id}"}
READS_BY_POST = {"post /datasets/{dataset_id}/lasso"}

ROUTES = [(method, path) for path, methods in create_app().openapi()["paths"].items() for method in methods]
QUERIES = {
    "series.arrow": "animal=0&column=speed_ms",
    "column": "name=speed_ms",
    "fix": "animal=0&time=0",
    "sensor.arrow": "animal=Bo&column=depth",
    "strip.png": "tiles=0.0",
    "strip.f32": "tiles=0.0",
    "value": "lon=10&lat=-40",
    "frame.jpg": "camera=cam1",
    "frame-times": "camera=cam1",
    "epipolar": "camera=cam1&u=200&v=100",
    "stages": "left={recording}&calibration={rig}",
}


def least_role(method, path):
    route = f"{method} {path.removeprefix(STUDY)}"
    return "owner" if route in OWNERS else "viewer" if method == "get" or route in READS_BY_POST else "editor"


def call(http, method, path, ids):
    kinds = {"/layers/": "grid", "/sensor.": "sensors", "/shapes.": "shapes", "/review": "paths"}
    kinds |= dict.fromkeys(["/frame", "/follow", "/corrections"], "recording") | {"": "tracks"}
    ids = ids | {"dataset_id": ids[next(kind for part, kind in kinds.items() if part in path)]}
    ids |= {"table": "ranges"} if "/jobs/" in path else {}
    ids |= {"job_id": ids["flights"]} if "/review" in path else {}
    address = f"{path.format(**ids)}?{QUERIES.get(path.rpartition('/')[2], '').format(**ids)}"
    body = {} if method in ("post", "put", "patch") else None
    return http.request(method, address, json=body, headers={"Tus-Resumable": "1.0.0"})


@pytest.fixture(scope="module")
def people(sample):
    return {name: sample.server.invite(f"a-{name}") for name in ("outsider", "viewer", "editor")}


def test_no_route_is_outside_the_rules():
    for method, path in ROUTES:
        known = f"{method} {path}" in OPEN or path in PERSONAL or path.startswith((STUDY, "/api/me", "/api/admin/"))
        assert known, f"{method} {path} must reach its study through api.access, or be listed here"
    unlisted = [route.path for route in create_app().routes if getattr(route, "include_in_schema", True) is False]
    assert sorted(unlisted) == ["/assets/{path:path}", "/openapi.json"]


@pytest.mark.parametrize("token", [None, "wrong", ""])
def test_a_stranger_gets_nothing(sample, token):
    ids = sample.ids()
    with sample.server.http(signed_in=False) as http:
        http.headers.update({} if token is None else {"Authorization": f"Bearer {token}".strip()})
        let_in = {f"{method} {path}" for method, path in ROUTES if call(http, method, path, ids).status_code != 401}
    assert let_in == OPEN


def test_someone_who_is_no_member_gets_nothing_even_as_an_admin(sample, people):
    ids = sample.ids()
    for http in (people["outsider"].http(), sample.server.http()):
        with http:
            replies = {route: call(http, *route, ids) for route in ROUTES if route[1].startswith(STUDY)}
            assert {route: reply.status_code for route, reply in replies.items()} == dict.fromkeys(replies, 404)
            assert all("no such study" in reply.text for (method, _), reply in replies.items() if method != "head")
            for path in (*PERSONAL, "/api/admin/status", "/api/admin/users"):
                assert not re.search(f"{sample.study.id}|{sample.study.name}", http.get(path).text)


def test_only_admins_administer(sample, people):
    ids = sample.ids()
    with people["editor"].http() as http:
        assert {call(http, *route, ids).status_code for route in ROUTES if "/admin/" in route[1]} == {403}


@pytest.mark.parametrize(("role", "has"), [("viewer", {"viewer"}), ("editor", {"viewer", "editor"})])
def test_a_member_gets_what_their_role_allows(sample, people, copy, role, has):
    ids = Sample(sample.server, sample.owner, copy).ids()
    copy.share(people[role].login, role)
    routes = sorted(
        (route for route in ROUTES if route[1].startswith(STUDY)),
        key=lambda route: (route[0] == "delete", -len(route[1])),
    )
    with people[role].http() as http:
        before = answers(sample.owner.http(), [copy.id])
        for method, path in routes:
            status = call(http, method, path, ids).status_code
            if least_role(method, path) not in has:
                assert status == 403, (method, path)
            elif method == "get":
                # The grid holds no vector, and the recording is no stereo pair.
                assert status == (422 if path.endswith((".f32", "/stages")) else 200), path
            elif "{stroke}" not in path:  # those are the owner's strokes
                assert status not in (401, 403, 404) and status < 500, (method, path)
        assert role != "viewer" or answers(sample.owner.http(), [copy.id]) == before
        copy.unshare(people[role].login)
        assert http.get(f"/api/studies/{copy.id}/datasets").status_code == 404


def test_ones_own_study_is_no_way_into_another(sample, people):
    own = people["outsider"].lab().create_study("Own")
    ids = sample.ids() | {"study_id": own.id}
    before = answers(sample.owner.http(), [sample.study.id])
    with people["outsider"].http() as http:
        for method, path in ROUTES:
            if path.startswith(STUDY) and re.search("{(dataset|file|job|row|item)_id}|{stroke}", path):
                status = call(http, method, path, ids).status_code
                assert status in (404, 422) or "{stroke}" in path, (method, path)
        root = f"/api/studies/{own.id}"
        assert http.post(f"{root}/imports", json={"files": [ids["file_id"]]}).status_code == 422
        assert http.post(f"{root}/archive", json={"file": ids["file_id"]}).status_code == 422
        assert call(http, "get", f"{STUDY}/stages", ids).status_code == 404
        http.post(f"{root}/uploads/discard", json=[ids["file_id"]])
        corrections = f"/api/studies/{sample.study.id}/datasets/{ids['recording']}/corrections"
        http.delete(f"{root}/corrections/{before[corrections][0]['stroke']}")
        http.delete(f"/api/me/tokens/{ids['token_id']}")
        folder = sample.server.data / "studies" / sample.study.id / "datasets" / ids["tracks"]
        for tracks in (ids["tracks"], str(folder), f"../../{sample.study.id}/datasets/{ids['tracks']}"):
            for analysis in http.get("/api/analyses").json():
                assert http.post(f"{root}/analyses/{analysis['name']}", json={"tracks": tracks}).status_code == 422
    assert answers(sample.owner.http(), [sample.study.id]) == before


def test_a_tile_key_ends_with_its_users_access(sample, people, copy):
    viewer = sample.server.invite("a-mapper")
    copy.share(viewer.login)
    grid = next(one for one in viewer.lab().study(copy.id).datasets() if one.kind == "grid")
    url = grid.tile_url().format(z=0, x=0, y=0)
    with sample.server.http(signed_in=False) as qgis, sample.server.http() as admin:
        assert qgis.get(url).status_code == 200
        assert qgis.get(url.replace(viewer.id, sample.owner.id)).status_code == 401
        copy.unshare(viewer.login)
        assert qgis.get(url).status_code == 404
        copy.share(viewer.login)
        admin.patch(f"/api/admin/users/{viewer.id}", json={"active": False})
        assert qgis.get(url).status_code == 401


def test_an_editor_undoes_only_their_own_labels_and_cannot_pass_as_another(sample, people, copy):
    copy.share(people["editor"].login, "editor")
    theirs = people["editor"].lab().study(copy.id)
    with pytest.raises(RuntimeError, match="Someone else made that stroke"):
        theirs.edits.undo(copy.edits.labels()["stroke"][0])
    stroke = theirs.edits.label("ada", "2021-06-02", "2021-06-03", "dive", author="sample-owner")
    assert copy.edits.labels()["author"].iloc[-1] == "sample-owner (entered by a-editor)"
    copy.edits.undo(stroke)
    assert len(copy.edits.labels()) == 1


def test_a_study_keeps_an_owner(sample, people, copy):
    for step in (lambda: copy.unshare(sample.owner.login), lambda: copy.share(sample.owner.login, "editor")):
        with pytest.raises(ValueError, match="needs an owner"):
            step()
    copy.share("A-Editor", "owner")
    copy.unshare(sample.owner.login)
    assert people["editor"].lab().study(copy.id).members() == {"a-editor": "owner"}
