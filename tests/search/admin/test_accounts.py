import pytest
from django.contrib.auth.models import Group, Permission, User

from search.levels import Level
from search.models import ApiKey, Budget, Work
from tests.search.pages.tab import Tab
from tests.search.pages.test_works import roles
from tests.search.support import Api

CONFIRM = "Yes, I’m sure"
USAGE = "/admin/search/usagerecord/"


def test_a_key_is_revoked(admin, user):
    caller = Api.with_key(user)
    chosen = {"action": "revoke", "_selected_action": [caller.key_id]}
    assert "Keys revoked: 1" in Tab.open(admin, "/admin/search/apikey/").press("Go", chosen).text
    assert caller.search()["code"] == "unauthenticated"


def test_usage_is_still_listed_after_its_user_work_and_key_are_deleted(admin, user, work, environment):
    environment("brave")
    Level(user).change("exa", {"enabled": False})
    Budget.objects.create(scope="user", user=user, limit_usd=1)
    Api.with_key(user, work).search()
    assert f"owner Research {ApiKey.objects.get().prefix} Brave Search" in Tab.open(admin, USAGE).text
    Tab.open(admin, f"/admin/search/work/{work.pk}/delete/").press(CONFIRM)
    Tab.open(admin, f"/admin/auth/user/{user.pk}/delete/").press(CONFIRM)
    assert not (Work.objects.exists() or ApiKey.objects.exists() or User.objects.filter(pk=user.pk).exists())
    assert Tab.open(admin, USAGE).text.count("Deleted (") == 3


def test_usage_is_filtered_and_searched(admin, api, teammate, environment, sim):
    environment("tavily", "brave")
    sim.behave("tavily", fault="rejected", times=1)
    api.search()
    Api.signed_in(teammate).search()
    found = {
        query: Tab.open(admin, f"{USAGE}?{query}").response.context["cl"].result_count
        for query in ("", "provider=tavily", "outcome=rejected", "q=+Owner", "credential=user", "q=nobody")
    }
    assert list(found.values()) == [3, 2, 1, 2, 0, 0]


def test_a_work_whose_last_manager_is_deleted_passes_to_the_admin(admin, user, work):
    tab = Tab.open(admin, f"/admin/auth/user/{user.pk}/delete/").press(CONFIRM)
    assert "so you manage it now" in tab.text
    assert roles(work) == {"admin": "manager", "teammate": "member"}


def test_deleting_in_bulk_keeps_a_manager_too(admin, user, teammate, work):
    chosen = {"action": "delete_selected", "_selected_action": [user.pk, teammate.pk]}
    Tab.open(admin, "/admin/auth/user/").press("Go", chosen).press(CONFIRM)
    assert roles(work) == {"admin": "manager"}


def test_staff_with_no_right_to_works_cannot_inherit_one(staff_with, user, work):
    tab = Tab.open(staff_with("delete_user"), f"/admin/auth/user/{user.pk}/delete/")
    assert "needs another manager first" in tab.text
    assert not tab.can_press(CONFIRM)


def test_an_admin_cannot_delete_their_own_account(admin):
    assert not Tab.open(admin, f"/admin/auth/user/{admin.pk}/delete/").can_press(CONFIRM)


def test_an_old_tab_does_not_reactivate_a_user_or_restore_a_group(admin, user):
    kept, taken = Group.objects.create(name="Kept"), Group.objects.create(name="Taken")
    user.groups.set([kept, taken])
    old = Tab.open(admin, f"/admin/auth/user/{user.pk}/change/")
    old.go(old.path).press("Save", {"is_active": False, "groups": [kept.pk]})
    old.press("Save", {"email": "owner@example.com"})
    user.refresh_from_db()
    assert (user.email, user.is_active, list(user.groups.all())) == ("owner@example.com", False, [kept])
    assert user.password not in old.html


def test_a_budget_is_added_with_what_is_spent(admin, user, api, environment):
    environment("brave")
    api.search()
    tab = Tab.open(admin, "/admin/search/budget/add/").press("Save", {"scope": "user", "limit_usd": "5"})
    assert "is required for the scope user" in tab.text
    assert "owner Month $5.00 $0.005" in tab.press("Save", {"user": user.pk}).text


def test_an_old_tab_does_not_undo_a_budgets_newer_limit(admin, user):
    budget = Budget.objects.create(scope="user", user=user, limit_usd=100)
    old = Tab.open(admin, f"/admin/search/budget/{budget.pk}/change/")
    old.go(old.path).press("Save", {"limit_usd": "1"})
    old.press("Save", {"period": "day"})
    assert Budget.objects.values_list("limit_usd", "period", "user").get() == (1, "day", user.pk)


def test_deleting_a_lockout_lifts_it(admin, user):
    def sign_in(password):
        return Api().post("/api/auth/token", {"username": "owner", "password": password}).status_code

    assert [sign_in("wrong") for _ in range(5)][-1] == 429
    tab = Tab.open(admin, "/admin/axes/accessattempt/")
    chosen = {"action": "delete_selected", "_selected_action": [tab.response.context["cl"].result_list[0].pk]}
    tab.press("Go", chosen).press(CONFIRM)
    assert sign_in(Api.PASSWORD) == 200


def test_staff_who_manage_users_cannot_take_over_or_delete_an_admin(staff_with, admin, user, client):
    client.force_login(staff_with("change_user", "delete_user"))
    password = {"usable_password": "true", "password1": "a-new-long-one", "password2": "a-new-long-one"}
    assert client.post(f"/admin/auth/user/{user.pk}/password/", password).status_code == 302
    assert client.post(f"/admin/auth/user/{admin.pk}/password/", password).status_code == 403
    assert client.post(f"/admin/auth/user/{admin.pk}/change/", {"username": "x"}).status_code == 403
    assert client.post(f"/admin/auth/user/{admin.pk}/delete/", {"post": "yes"}).status_code == 403
    in_bulk = {"action": "delete_selected", "_selected_action": [admin.pk], "post": "yes"}
    assert client.post("/admin/auth/user/", in_bulk).status_code == 403
    assert User.objects.get(username="admin").check_password(Api.PASSWORD)


def test_only_a_superuser_hands_out_rights(staff_with, admin, user, client):
    group, right = Group.objects.create(name="Helpers"), Permission.objects.get(codename="delete_budget")
    rights = {"is_staff": "on", "is_superuser": "on", "groups": [group.pk], "user_permissions": [right.pk]}

    def granted_by(actor):
        client.force_login(actor)
        saves = [
            client.post(f"/admin/auth/user/{user.pk}/change/", {"username": "owner", **rights}),
            client.post(f"/admin/auth/group/{group.pk}/change/", {"name": "A", "permissions": [right.pk]}),
        ]
        assert [save.status_code for save in saves] == [302, 302]
        user.refresh_from_db()
        lists = (user.groups, user.user_permissions, group.permissions)
        return {user.is_staff, user.is_superuser, *(rows.exists() for rows in lists)}

    assert granted_by(staff_with("change_user", "change_group")) == {False}
    assert granted_by(admin) == {True}


@pytest.mark.parametrize("field", ["user", "work", "api_key"])
def test_a_budget_for_what_is_no_id_is_refused_beside_the_field(admin, field):
    tab = Tab.open(admin, f"/admin/search/budget/add/?{field}=x").press("Save", {field: "x"})
    assert "valid" in tab.response.context["adminform"].form.errors[field][0]


def test_a_list_offers_to_show_all_only_when_it_does_not(admin, user):
    queries = ("", "o=1", "q=owner", "is_staff__exact=1")
    offers = ["Show all" in Tab.open(admin, f"/admin/auth/user/?{query}").text for query in queries]
    assert offers == [False, False, True, True]


@pytest.mark.parametrize(
    ("path", "section"),
    [("auth/user", "People"), ("auditlog/logentry", "Audit trail"), ("axes/accessattempt", "Lockouts")],
)
def test_a_section_has_one_name_in_the_index_and_in_breadcrumbs(admin, path, section):
    assert f">{section}</a>" in Tab.open(admin, "/admin/").html
    assert f"Home › {section} ›" in Tab.open(admin, f"/admin/{path}/").text
