import pytest

from search import works
from search.models import Work
from tests.search.pages.tab import Tab
from tests.search.support import Api


def roles(work):
    return dict(work.memberships.values_list("user__username", "role"))


def test_the_creator_of_a_work_manages_it(user):
    tab = Tab.open(user, "/works/").press("Create work", {"name": " <b>Atlas</b> "})
    assert roles(Work.objects.get(name="<b>Atlas</b>")) == {"owner": "manager"}
    assert "<b>Atlas</b> Manager 1" in tab.go("/works/").text


def test_members_are_added_promoted_and_removed(user, outsider, work):
    tab = Tab.open(user, f"/works/{work.pk}/").press("Add member", {"username": " Outsider "})
    tab.press("Make manager: outsider").press("Remove teammate")
    assert roles(work) == {"owner": "manager", "outsider": "manager"}


def test_an_unknown_user_is_named_beside_the_field(user, work):
    tab = Tab.open(user, f"/works/{work.pk}/").press("Add member", {"username": "nobody"})
    assert '"nobody" is not a user' in tab.text


@pytest.mark.parametrize("button", ["Leave", "Make member: owner"])
def test_the_last_manager_stays(user, work, button):
    assert "without a manager" in Tab.open(user, f"/works/{work.pk}/").press(button).text
    assert roles(work)["owner"] == "manager"


def test_an_old_tab_does_not_bring_back_a_removed_member(user, work):
    old = Tab.open(user, f"/works/{work.pk}/")
    works.remove_member(work, "teammate")
    assert old.press("Make manager: teammate").status == 404
    assert roles(work) == {"owner": "manager"}


def test_a_member_sees_the_settings_and_can_only_leave(teammate, work):
    works.change_work(work, {"blockedDomains": ["spam.example"]})
    tab = Tab.open(teammate, f"/works/{work.pk}/")
    assert "spam.example" in tab.text
    assert not any(map(tab.can_press, ["Save", "Add member", "Remove owner"]))
    assert not tab.go(f"/works/{work.pk}/providers/brave/").can_press("Save")
    assert tab.press("Leave").path == "/works/"
    assert roles(work) == {"owner": "manager"}


def test_domains_are_taken_as_people_type_them(user, work):
    typed = "\ufeff https://WWW.Example.com/ ,*.example.org\r\n\r\nexample.com\n"
    tab = Tab.open(user, f"/works/{work.pk}/").press("Save", {"allowedDomains": typed, "failover": False})
    work.refresh_from_db()
    assert (work.allowed_domains, work.failover) == (["example.com", "example.org"], False)
    tab.press("Save", {"allowedDomains": ""})
    assert Work.objects.get().allowed_domains == []


def test_a_bad_domain_is_named_and_what_was_typed_is_kept(user, work):
    typed = {"name": "Renamed", "blockedDomains": "example.com\nexample.org/path"}
    tab = Tab.open(user, f"/works/{work.pk}/").press("Save", typed)
    assert '"example.org/path"' in tab.error("blockedDomains")
    assert "example.org/path" in tab.value("blockedDomains")
    assert Work.objects.get().name == "Research"
    tab.press("Save", {"blockedDomains": "example.com"})
    assert Work.objects.values_list("name", "blocked_domains").get() == ("Renamed", ["example.com"])


def test_an_old_tab_does_not_undo_newer_rules(user, work):
    works.change_work(work, {"blockedDomains": ["a.example", "b.example"]})
    old = Tab.open(user, f"/works/{work.pk}/")
    works.change_work(work, {"name": "Newer", "blockedDomains": ["c.example"], "failover": False})
    old.press("Save", {"allowedDomains": "example"})
    work.refresh_from_db()
    assert (work.name, work.failover) == ("Newer", False)
    assert (work.allowed_domains, work.blocked_domains) == (["example"], ["c.example"])


def test_a_work_with_the_longest_list_of_rules_can_still_be_saved(user, work):
    works.change_work(
        work, {"blockedDomains": [f"host-{n}.a-long-name.example" for n in range(works.MAX_RULES)]}
    )
    assert "The work is saved" in Tab.open(user, f"/works/{work.pk}/").press("Save", {"name": "New"}).text


def test_a_works_provider_serves_its_members(user, teammate, work, sim):
    Tab.open(user, f"/works/{work.pk}/providers/exa/").press("Save", {"settings.apiKey": "sim-the-works-key"})
    assert Api.signed_in(teammate).search(workId=str(work.pk))["providerId"] == "exa"
    assert sim.calls("exa")[0].key == "sim-the-works-key"


def test_deleting_asks_first(user, work):
    tab = Tab.open(user, f"/works/{work.pk}/delete/")
    assert Work.objects.exists()
    assert "Research is deleted" in tab.press("Delete").text
    assert not Work.objects.exists()
