import re

import pytest
from fastapi.testclient import TestClient

from leeway.app import build_api
from leeway.auth.credentials import Credentials
from testkit.client import PASSWORD, TOKEN, DeskClient
from testkit.machine import on_both_databases

ROLES = ["viewer", "buyer", "manager", "admin"]
ANYONES_WRITES = ("/what-if", "/price", "/preview", "/me/password", "/tokens")
OPEN_TO_ALL = {"/auth/session", "/auth/link", "/auth/sign-in", "/auth/sign-out", "/auth/options"}
OPEN_TO_ALL |= {f"/auth/sso/{step}" for step in ("start", "callback", "unfinished", "link", "join")}
MANAGERS = ("/feeds/release", "/restored/acknowledge", "/decline-approval", "/accept-missing-data", "/{kept_id}")
ADMINS = ("/api/connections", "/api/users", "/api/import")


def least_role(method, path):
    if path.startswith(ADMINS) or (method == "PUT" and path in ("/api/autopilot", "/api/notices")):
        return "admin"
    if path.endswith(MANAGERS):
        return "manager"
    return "viewer" if method == "GET" or any(part in path for part in ANYONES_WRITES) else "buyer"


def test_every_route_refuses_strangers_and_those_below_its_role(desk):
    clients = {role: desk.add_user(f"a {role}", role) for role in ROLES}
    paths = desk.http.app.openapi()["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path] if path.startswith("/api/")]
    assert len(routes) > 40
    assert {path for path in paths if not path.startswith("/api/")} == OPEN_TO_ALL
    for method, path in routes:
        url = re.sub(r"\{\w+\}", "nothing", path)
        if path == "/api/health":
            assert desk.http.get(url).status_code == 200
            continue
        assert desk.http.request(method, url).status_code == 401, (method, path)
        assert DeskClient(desk.http, "wrong").send(method, url[4:]).status_code == 401, (method, path)
        if path.startswith("/api/webhooks/"):  # It takes a signature, and no sign-in will do.
            assert desk.send(method, url[4:], {}).status_code == 401
            continue
        if path == "/api/monitor/stream":  # It never ends.
            continue
        for role, client in clients.items():
            allowed = ROLES.index(role) >= ROLES.index(least_role(method, path))
            status = client.send(method, url[4:], {}).status_code
            assert (status != 403, status < 500) == (allowed, True), (role, method, path, status)


def test_the_demos_buttons_are_guarded_too(desk, folder):
    viewer, api = desk.add_user("vi", "viewer"), build_api(demo_folder=folder)
    api.state.context = desk.context
    routes = [(verb, path) for path, verbs in api.openapi()["paths"].items() for verb in verbs if "/demo/" in path]
    assert len(routes) >= 4
    for method, path in routes:
        assert TestClient(api).request(method, path).status_code == 401, path
        status = DeskClient(TestClient(api), viewer.token).send(method, path[4:]).status_code
        assert (status == 403) == (method != "get" or path.endswith("/page")), path  # That one makes a link.


def sign_in(desk, name, password, **headers):
    return desk.http.post("/auth/sign-in", json={"name": name, "password": password}, headers=headers)


def test_the_link_signs_in_and_signing_out_ends_the_session(desk):
    assert desk.http.get("/auth/link?token=wrong", follow_redirects=False).headers["location"] == "/?link=invalid"
    assert desk.http.get("/auth/session").json() == {"person": None}
    response = desk.http.get(f"/auth/link?token={TOKEN}", follow_redirects=False)
    cookie = response.headers["set-cookie"]
    assert ("HttpOnly" in cookie, "SameSite=strict" in cookie, TOKEN in cookie) == (True, True, False)
    assert desk.http.get("/api/me").json()["role"] == "admin"
    desk.http.post("/auth/sign-out")
    assert desk.http.get("/api/me", headers={"Cookie": cookie.split(";")[0]}).status_code == 401


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://testserver:9999"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}]
)
def test_a_cookie_is_no_good_from_another_sites_page(desk, headers):
    sign_in(desk, "admin", TOKEN)
    assert desk.http.post("/api/analyze", headers=headers).status_code == 403
    assert desk.http.post("/api/analyze", headers={"Origin": "http://testserver"}).status_code == 200


@on_both_databases
def test_sign_in_is_refused_after_five_wrong_passwords(desk):
    desk.add_user("bo", "buyer")
    assert [sign_in(desk, "bo", "wrong").status_code for _ in range(6)] == [401] * 5 + [429]
    assert sign_in(desk, "Bo", PASSWORD).status_code == 429
    assert sign_in(desk, "admin", TOKEN).status_code == 204


def test_a_token_follows_its_owners_role_and_ends_with_them_or_when_revoked(desk):
    bo, cy = desk.add_user("bo", "buyer"), desk.add_user("cy", "buyer")
    desk.call("PATCH", "/users/bo", {"role": "viewer"})
    bo.post("/analyze", expect=403)
    tokens = {token["user"]: token["id"] for token in desk.get("/tokens")["items"]}
    cy.call("DELETE", f"/tokens/{tokens['bo']}", expect=404)
    desk.call("PATCH", "/users/bo", {"active": False})
    bo.call("GET", "/me", expect=401)
    cy.call("DELETE", f"/tokens/{tokens['cy']}")
    cy.call("GET", "/me", expect=401)


def test_changing_the_admin_token_ends_what_it_issued(desk):
    secret = desk.post("/tokens", {"label": "script"})["secret"]
    assert desk.context.credentials.person_for(secret).name == "admin"
    assert Credentials(desk.context.store, "another token").person_for(secret) is None


def test_a_new_password_ends_old_sessions_and_no_secret_is_stored_or_logged(desk, tmp_path):
    bo = desk.add_user("bo", "buyer")
    sign_in(desk, "bo", PASSWORD)
    bo.post("/me/password", {"old_password": PASSWORD, "new_password": "another long password"})
    assert desk.http.get("/api/me").status_code == 401
    assert sign_in(desk, "bo", "another long password").status_code == 204
    stored = b"".join(file.read_bytes() for file in (tmp_path / "home").glob("leeway.db*"))
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, "another long", bo.token, TOKEN))


@pytest.mark.parametrize("name", ["admin", "Autopilot", "monitor"])
@pytest.mark.long
def test_nobody_can_take_a_name_that_the_log_uses_for_leeway_itself(desk, name):
    desk.post("/users", {"name": name, "role": "buyer", "password": PASSWORD}, expect=409)
