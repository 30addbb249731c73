import json

import pytest
from django.test import Client

from search.models import ApiKey
from tests.search.pages.tab import Tab
from tests.search.support import Api
from tests.server import Server

NEW_PASSWORD = "another-long-password"


def on_the_page(password, **defaults):
    tab = Tab.open(None, "/accounts/login/", **defaults)
    return tab.press("Sign in", {"username": "admin", "password": password})


def in_the_admin(password):
    return Tab.open(None, "/admin/").press("Log in", {"username": "admin", "password": password})


def for_a_token(password):
    api = Api()
    return Tab(api.client, api.post("/api/auth/token", {"username": "admin", "password": password}))


@pytest.mark.parametrize("guess", [on_the_page, in_the_admin, for_a_token])
def test_five_wrong_passwords_at_one_door_lock_all_three(admin, guess):
    assert [guess("wrong").status == 429 for _ in range(5)] == [False] * 4 + [True]
    for door in (on_the_page, in_the_admin, for_a_token):
        tab = door(Api.PASSWORD)
        assert tab.status == 429
        assert "Try again in 15 minutes" in tab.text
        assert "Retry-After" in tab.response
    assert on_the_page(Api.PASSWORD, REMOTE_ADDR="127.0.0.2").can_press("Sign out")


def test_signing_in_leads_back_to_the_page_asked_for(user):
    tab = Tab.open(None, "/usage/").press("Sign in", {"username": "owner", "password": Api.PASSWORD})
    assert tab.path == "/usage/"
    assert tab.press("Sign out").go("/usage/").path == "/accounts/login/"


def test_a_password_change_ends_other_sign_ins_and_tokens(user, api):
    elsewhere = Tab.open(user, "/settings/")
    typed = {"old_password": Api.PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    assert Tab.open(user, "/settings/password/").press("Change password", typed).path == "/settings/"
    assert elsewhere.go("/settings/").path == "/accounts/login/"
    assert api.get("/api/providers").status_code == 401


def test_a_new_key_is_shown_once_with_snippets_and_works_until_revoked(user, work):
    typed = {"name": "Laptop", "days": "30", "workId": str(work.pk)}
    tab = Tab.open(user, "/settings/").press("Create key", typed)
    key, snippets = tab.response.context["key"], tab.response.context["snippets"]
    assert tab.html.count(key) == 4
    assert "no-store" in tab.response["Cache-Control"]
    compile(snippets["Python"], "snippet", "exec")
    assert json.loads(snippets["MCP client"])["mcpServers"]["searchyard"]["url"] == "http://testserver/mcp"
    row = ApiKey.objects.get()
    assert (row.work, (row.expires_at - row.created_at).days) == (work, 29)
    assert Api(key).get("/api/search/check-availability").status_code == 200

    later = tab.go("/settings/")
    assert key not in later.html
    later.press("Revoke Laptop")
    assert Api(key).get("/api/search/check-availability").status_code == 401


@pytest.mark.parametrize("secure", [True, False])
def test_cookies_are_secure_exactly_over_https(user, secure):
    typed = {"username": "owner", "password": Api.PASSWORD}
    cookies = Client().post("/accounts/login/", typed, secure=secure).cookies
    assert {name: bool(c["secure"]) for name, c in cookies.items()} == {
        "csrftoken": secure,
        "sessionid": secure,
    }


def test_the_https_switch_passes_the_deployment_check_and_spares_the_probes(tmp_path, sim):
    server = Server(tmp_path, sim.base_urls() | {"SEARCHYARD_HTTPS": "true"})
    check = server.manage("check", "--deploy", "--tag", "security", "--fail-level", "WARNING")
    assert check.returncode == 0, check.stderr
    code = (
        "from django.test import Client; client = Client(SERVER_NAME='localhost');"
        "print(client.get('/settings/').url, client.get('/healthz').status_code)"
    )
    assert server.manage("shell", "-v0", "-c", code).stdout.strip() == "https://localhost/settings/ 200"
