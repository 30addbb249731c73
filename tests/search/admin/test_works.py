import pytest

from search import works
from search.models import Policy, Work
from tests.search.pages.tab import Tab
from tests.search.pages.test_works import roles


@pytest.fixture
def tab(admin, work):
    return Tab.open(admin, f"/admin/search/work/{work.pk}/change/")


def test_a_work_is_added_with_its_people_and_rules(admin, user, teammate):
    typed = {
        "name": "Atlas",
        "managers": "OWNER",
        "members": "teammate,\r\nadmin",
        "blockedDomains": "A.example",
    }
    assert "Atlas 1 2" in Tab.open(admin, "/admin/search/work/add/").press("Save", typed).text
    work = Work.objects.get()
    assert roles(work) == {"owner": "manager", "teammate": "member", "admin": "member"}
    assert (work.blocked_domains, work.failover) == (["a.example"], True)


def test_a_work_can_be_added_with_failover_off(admin):
    typed = {"name": "Atlas", "managers": "admin", "failover": False}
    Tab.open(admin, "/admin/search/work/add/").press("Save", typed)
    assert not Work.objects.get().failover


def test_roles_are_swapped_and_members_removed(tab, work):
    tab.press("Save", {"managers": "teammate", "members": "owner"})
    assert roles(work) == {"teammate": "manager", "owner": "member"}
    tab.go(tab.path).press("Save", {"members": ""})
    assert roles(work) == {"teammate": "manager"}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"managers": ""}, "This field is required"),
        ({"members": "nobody"}, '"nobody" is not a user'),
        ({"members": "teammate Owner"}, "owner is listed as a manager too"),
        ({"members": "", "allowedDomains": "a/b"}, '"a/b" is not'),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(tab, work, typed, message):
    assert message in tab.press("Save", typed | {"name": "Renamed"}).text
    assert Work.objects.get().name == "Research"
    assert roles(work) == {"owner": "manager", "teammate": "member"}


def test_an_old_tab_keeps_who_joined_and_left_since(tab, work, outsider):
    works.set_member(work, {"username": "outsider"})
    works.remove_member(work, "teammate")
    tab.press("Save", {"name": "Renamed"})
    assert roles(work) == {"owner": "manager", "outsider": "member"}


def test_an_old_tab_cannot_remove_the_last_manager(tab, work):
    works.set_member(work, {"username": "teammate", "role": "manager"})
    old = tab.go(tab.path)
    works.remove_member(work, "teammate")
    assert "without a manager" in old.press("Save", {"managers": "teammate", "name": "Renamed"}).text
    assert (roles(work), Work.objects.get().name) == ({"owner": "manager"}, "Research")


def test_the_policy_is_edited_as_lines_and_an_old_tab_undoes_nothing(admin):
    old = Tab.open(admin, "/admin/search/policy/")
    old.go(old.path).press("Save", {"blockedDomains": "A.example,b.example\r\n\r\n"})
    old.press("Save", {"failover": False})
    assert Policy.objects.values_list("blocked_domains", "failover").get() == (
        ["a.example", "b.example"],
        False,
    )


def test_staff_who_may_only_add_a_work_are_told_that_it_is_saved(staff_with, user):
    tab = Tab.open(staff_with("add_work"), "/admin/search/work/add/")
    tab = tab.press("Save", {"name": "Atlas", "managers": "owner"})
    assert (tab.status, "Atlas is saved" in tab.text) == (200, True)
