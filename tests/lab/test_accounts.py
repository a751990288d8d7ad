import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, text, update

import wingtrace
from harness.deployment import PASSWORD
from tests.helpers import write
from wingtrace.api import throttle
from wingtrace.store.models import Credential, User, now

_addresses = itertools.count(1)


@pytest.fixture
def browser(server):
    """Makes browsers, each at an address of its own as a proxy on this machine reports it."""

    def make():
        http = server.http(signed_in=False)
        http.headers.update({"Origin": server.url, "X-Forwarded-For": f"192.0.2.{next(_addresses)}"})
        return http

    return make


def sign_in(http, login, password=PASSWORD):
    return http.post("/api/sign-in", json={"login": login, "password": password})


def secret_of(reply):
    return reply.raise_for_status().json()["link"].partition("#")[2]


def test_the_first_admin_comes_from_the_command_line_and_the_log_keeps_no_secret(deployment):
    deployment.environment |= {"WINGTRACE_PUBLIC_URL": deployment.url, "WINGTRACE_TOKEN": ""}
    assert "Start `wingtrace serve` first" in deployment.command("admin", "boss", input=PASSWORD).stderr
    deployment.serve("--no-worker")
    with deployment.http(signed_in=False) as http:
        assert http.get("/api/sign-in/ways").json() == {"token": False, "password": False}
        assert "set-cookie" not in http.get("/api/sign-in?token=").headers
        assert "at least 10" in deployment.command("admin", "boss", input="short\n").stderr
        assert deployment.command("admin", "Boss", input=f"{PASSWORD}\n").returncode == 0
        cookie = sign_in(http, " BOSS ").headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=lax" in cookie
        assert (http.get("/api/me").json()["id"], http.get("/api/me").json()["admin"]) == ("owner", True)
        http.headers["Origin"] = deployment.url
        token = http.post("/api/me/tokens", json={"name": "notebook"}).json()["token"]
        link = secret_of(http.post("/api/admin/invitations", json={"name": "New"}))
        http.get("/api/sign-in", params={"token": token})
        http.get("/api/studies", headers={"Authorization": f"Bearer {token}"}, params={"key": "tile-key"})
        http.post("/api/sign-in/link", json={"secret": link})
    assert not (deployment.data / "token").exists()
    deployment.server.stop()
    log = deployment.server.log.read_text()
    requests = [line for line in map(json.loads, log.splitlines()) if line["message"] == "Request"]
    assert {"path": "/api/me/tokens", "status": 201, "user": "owner"}.items() <= requests[-5].items()
    secrets = [token, link, PASSWORD, "tile-key", *http.cookies.values()]
    with deployment.store().engine.connect() as connection:
        stored = str([connection.execute(text(f"SELECT * FROM {table}")).all() for table in ("users", "credentials")])
    assert "$argon2id$" in stored
    assert [secret for secret in secrets if secret in log + stored] == []


def test_an_invitation_works_once(server, http, browser):
    secret = secret_of(http.post("/api/admin/invitations", json={"name": "Once"}))

    def join(login, password=PASSWORD):
        return browser().post("/api/sign-in/join", json={"secret": secret, "login": login, "password": password})

    server.invite("taken")
    assert "is taken" in join("Taken").text and "no spaces" in join("a b").text and "at least" in join("a", "b").text
    with ThreadPoolExecutor(4) as pool:
        assert sorted(reply.status_code for reply in pool.map(join, ["one", "two", "three"])) == [204, 422, 422]


def test_links_run_out_and_can_be_withdrawn(server, http, browser):
    old, withdrawn = (http.post("/api/admin/invitations", json={"name": "Late"}) for _ in range(2))
    with server.store().write() as session:
        session.execute(update(Credential).filter_by(id=old.json()["id"]).values(expires=now() - timedelta(seconds=1)))
    http.delete(f"/api/admin/invitations/{withdrawn.json()['id']}")
    for link in (old, withdrawn):
        assert "Ask an admin" in browser().post("/api/sign-in/link", json={"secret": secret_of(link)}).text


def test_one_kind_of_secret_does_not_pass_for_another(server, http, browser):
    person, page = server.invite("kinds"), browser()
    sign_in(page, person.login)
    ((name, session),) = page.cookies.items()
    invitation = secret_of(http.post("/api/admin/invitations", json={"name": "Kinds"}))
    for secret in (session, invitation):
        assert browser().get("/api/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    for secret in (person.token, invitation):
        assert browser().get("/api/me", headers={"Cookie": f"{name}={secret}"}).status_code == 401
    assert browser().post("/api/sign-in/link", json={"secret": person.token}).status_code == 422


def test_guessing_is_throttled_without_locking_the_owner_out(server, browser):
    person, guesser = server.invite("guessed"), browser()
    with ThreadPoolExecutor(8) as pool:
        statuses = [reply.status_code for reply in pool.map(lambda n: sign_in(guesser, "Guessed", f"no {n}"), range(8))]
    assert sorted(statuses) == [401] * 5 + [429] * 3
    assert int(sign_in(guesser, person.login).headers["Retry-After"]) > 800
    assert sign_in(browser(), person.login).status_code == 204
    assert sign_in(browser(), "nobody").text == sign_in(browser(), person.login, "wrong").text


@pytest.mark.parametrize(("varied", "most"), [("name", throttle.PER_ADDRESS), ("address", throttle.PER_NAME)])
def test_the_throttle_has_wider_limits_and_forgets(varied, most, monkeypatch):
    guard, refusals = throttle.Throttle(), []

    def guess(number):
        with pytest.raises(Exception) as error, guard.attempt(**{"name": "a", "address": "b", varied: str(number)}):
            raise LookupError
        refusals.append(error.type is not LookupError)

    for number in range(most + 1):
        guess(number)
    monkeypatch.setattr(throttle, "WINDOW_S", 0)
    guess(0)
    assert refusals == [False] * most + [True, False]


def test_a_cookie_changes_nothing_from_another_page(server, browser):
    person, page = server.invite("forged"), browser()
    assert (
        page.post("/api/sign-in", json={"login": "a", "password": "b"}, headers={"Origin": "null"}).status_code == 403
    )
    sign_in(page, person.login)
    del page.headers["Origin"]
    origins = [{"Origin": server.url}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {}]
    assert [page.post("/api/studies", json={"name": "a"}, headers=o).status_code for o in origins] == [
        201,
        403,
        403,
        403,
    ]


def test_sessions_and_tokens_end(server, http, browser):
    person, here, there = server.invite("ending"), browser(), browser()

    def working():
        return [client.get("/api/me").is_success for client in (here, there, person.http())]

    for page in (here, there):
        sign_in(page, person.login)
    assert here.put("/api/me/password", json={"current": "wrong", "new": "other words here"}).status_code == 403
    here.put("/api/me/password", json={"current": PASSWORD, "new": "other words here"})
    assert working() == [True, False, True]
    here.delete(f"/api/me/tokens/{here.get('/api/me/tokens').json()[0]['id']}")
    assert working() == [True, False, False]
    there.cookies.update(here.cookies)
    here.delete("/api/me/session")
    assert working() == [False, False, False]

    sign_in(there, person.login, "other words here")
    person.token = there.post("/api/me/tokens", json={"name": "again"}).json()["token"]
    reset = secret_of(http.post(f"/api/admin/users/{person.id}/reset"))
    here.post("/api/sign-in/join", json={"secret": reset, "password": PASSWORD})
    assert working() == [True, False, False]


def test_someone_leaves_and_their_studies_stay(server, http, browser):
    leaver, heir, partner = (server.invite(name) for name in ("leaver", "heir", "partner"))
    leaver.lab().create_study("Alone")
    leaver.lab().create_study("Together").share(partner.login, "owner")
    assert http.post(f"/api/admin/users/{leaver.id}/hand-over", json={"to": heir.id}).status_code == 422
    http.patch(f"/api/admin/users/{leaver.id}", json={"active": False})
    assert (leaver.http().get("/api/me").status_code, sign_in(browser(), leaver.login).status_code) == (401, 403)
    http.post(f"/api/admin/users/{leaver.id}/hand-over", json={"to": heir.id})
    assert [(study.name, study.role) for study in heir.lab().studies()] == [("Alone", "owner")]
    assert http.patch("/api/admin/users/owner", json={"admin": False}).status_code == 422


def test_a_quota_counts_the_bin_and_only_its_own_person(server, http, tmp_path):
    person = server.invite("thrifty")
    study = person.lab().create_study("Thrifty")
    file = write(tmp_path / "a.csv", "time,lon,lat\n2021-06-01 10:00,1,2\n")
    tracks = study.upload_tracks(file)
    on_disk = sum(path.stat().st_size for path in (server.data / "studies" / study.id).rglob("*") if path.is_file())
    assert person.http().get("/api/me").json()["used_bytes"] == on_disk
    http.patch(f"/api/admin/users/{person.id}", json={"quota_gb": (on_disk - 1) / 1e9})
    with pytest.raises(wingtrace.client.connection.ServerError, match="your quota"):
        study.run("fixes", tracks=tracks)
    tracks.delete()
    with pytest.raises(wingtrace.client.connection.ServerError, match=r"a\.csv: You use .* empty the bin"):
        study.upload_tracks(file)
    person.lab().bin()[0].remove_for_good()
    assert study.upload_tracks(file).info["fixes"] == 1
    with server.store().read() as session:
        assert session.scalars(select(User.login).where(User.quota_gb.is_not(None))).all() == ["thrifty"]


def test_the_admin_sees_workers_and_disk(http):
    status = http.get("/api/admin/status").json()
    assert [worker["slots"] for worker in status["workers"]] == [2]
    assert status["queue_answers"] and 0 < status["free_bytes"] < status["disk_bytes"]


def test_a_huge_body_is_refused_before_it_is_read(server):
    with server.http(signed_in=False) as http:
        assert http.post("/api/sign-in", content=rb'{"login": "\ud800", "password": ""}').status_code == 422
        assert http.post("/api/sign-in", content=b" " * (50 * 10**6 + 1)).status_code == 413
