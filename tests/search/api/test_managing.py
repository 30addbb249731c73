import pytest
from django.contrib.auth.models import Permission

from providers.registry import registry
from tests.search.support import Api


def test_every_provider_is_listed_in_registration_order(api):
    assert [provider["id"] for provider in api.get("/api/providers").json()] == list(registry())


def test_secrets_are_write_only_and_admin_fields_are_hidden_from_others(api, admin_api, sim):
    for caller, path in ((admin_api, "/api/admin/providers/brave"), (api, "/api/providers/brave")):
        response = caller.patch(path, {"settings": {"apiKey": "sim-very-secret"}})
        assert "sim-very-secret" not in response.text + caller.get(path).text
    mine = api.get("/api/providers/brave").json()["settings"]
    assert mine["apiKey"] == {"set": True, "source": "user"}
    assert mine["baseUrl"] == {"set": True, "source": "environment"}
    assert mine["maxResults"] == {"value": 10, "source": "default"}
    base_url = admin_api.get("/api/admin/providers/brave").json()["settings"]["baseUrl"]
    assert base_url == {"value": sim.settings("brave")["baseUrl"], "source": "environment"}


def test_a_patch_keeps_what_it_leaves_out_and_null_or_blank_clears(api):
    path = "/api/providers/tavily"
    api.patch(
        path, {"default": True, "settings": {"apiKey": "sim-a", "maxResults": 3, "searchDepth": "Advanced"}}
    )
    reply = api.patch(path, {"settings": {"maxResults": None}}).json()
    assert (reply["default"], reply["configured"]) == (True, True)
    assert reply["settings"]["searchDepth"] == {"value": "advanced", "source": "user"}
    assert reply["settings"]["maxResults"]["source"] == "default"
    assert api.patch(path, {"settings": {"apiKey": " "}}).json()["configured"] is False


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"settings": {"baseUrl": "http://127.0.0.1:1"}}, "settings.baseUrl can be set only by an admin"),
        ({"settings": {"keyless": True}}, "only by an admin"),
        ({"settings": {"api_key": "sim-x"}}, "did you mean apiKey?"),
        ({"settings": {"apiKey": "sim-x", "maxResults": "3"}}, "settings.maxResults must be a whole number"),
        ({"settings": {"apiKey": "sim-x\r\nX-Evil: 1"}}, "line breaks"),
        ({"settings": []}, "settings must be an object"),
        ({"blocked": False}, "blocked is not a known field"),
        ({"enabled": "yes"}, "enabled must be true or false"),
    ],
)
def test_a_bad_patch_is_named_and_saves_nothing(api, body, says):
    before = api.get("/api/providers/tavily").json()
    response = api.patch("/api/providers/tavily", body)
    assert says in response.json()["message"]
    assert "sim-x" not in response.text
    assert api.get("/api/providers/tavily").json() == before


def test_a_level_has_one_default(api):
    api.patch("/api/providers/brave", {"default": True})
    api.patch("/api/providers/exa", {"default": True})
    assert [provider["id"] for provider in api.get("/api/providers").json() if provider["default"]] == ["exa"]


def test_staff_need_the_models_permission_and_lose_it_at_once(user, api):
    user.is_staff = True
    user.save()
    assert api.get("/api/admin/providers").status_code == 403
    user.user_permissions.add(Permission.objects.get(codename="view_adminproviderconfig"))
    assert api.get("/api/admin/providers").status_code == 200
    assert api.patch("/api/admin/providers/exa", {"blocked": True}).status_code == 403
    user.user_permissions.clear()
    assert api.get("/api/admin/providers").status_code == 403


def test_a_work_is_made_changed_and_deleted_by_its_manager(api):
    work = api.post(
        "/api/works", {"name": " Bins ", "blockedDomains": ["HTTPS://Spam.example/", "spam.example"]}
    )
    path = f"/api/works/{work.json()['id']}"
    assert api.patch(path, {"failover": False}).json() == {
        "id": work.json()["id"],
        "name": "Bins",
        "allowedDomains": [],
        "blockedDomains": ["spam.example"],
        "failover": False,
        "members": [{"username": "owner", "role": "manager"}],
    }
    assert api.delete(path).status_code == 204
    assert api.get("/api/works").json() == []


def test_a_work_keeps_at_least_one_manager(api, work):
    members = f"/api/works/{work.pk}/members"
    assert "without a manager" in api.delete(f"{members}/owner").json()["message"]
    assert "without a manager" in api.post(members, {"username": "owner", "role": "member"}).json()["message"]
    assert api.post(members, {"username": "TeamMate", "role": "manager"}).json()["username"] == "teammate"
    assert api.delete(f"{members}/owner").status_code == 204
    assert api.get(f"/api/works/{work.pk}").status_code == 404


def test_a_member_may_leave_but_not_remove_others(work, teammate):
    members, member = f"/api/works/{work.pk}/members", Api.signed_in(teammate)
    assert member.delete(f"{members}/owner").status_code == 403
    assert member.delete(f"{members}/teammate").status_code == 204


def test_an_unknown_member_is_named(api, work):
    assert (
        '"nobody" is not a user'
        in api.post(f"/api/works/{work.pk}/members", {"username": "nobody"}).json()["message"]
    )
    assert api.delete(f"/api/works/{work.pk}/members/%00").status_code == 404


def test_no_depth_of_nesting_crashes_a_patch(api):
    bodies = (b'{"settings": %b%b}' % (b"[" * depth, b"]" * depth) for depth in range(850, 1010))
    assert {api.patch("/api/providers/tavily", body).status_code for body in bodies} == {400}


def test_a_member_leaves_by_their_name_in_any_letter_case(teammate, work):
    assert Api.signed_in(teammate).delete(f"/api/works/{work.pk}/members/TeamMate").status_code == 204
    assert not teammate.memberships.exists()
