import pytest
from django.db import connection

from providers.registry import registry
from search import works
from search.facade import Gateway
from search.levels import Level
from search.models import AdminProviderConfig, UserProviderConfig, WorkProviderConfig
from tests.search.pages.tab import Tab

LIST = "/admin/search/adminproviderconfig/"
BRAVE = f"{LIST}brave/change/"
KEY = "sim-the-admins-secret-key"


def test_every_provider_is_listed_before_any_is_saved(admin):
    text = Tab.open(admin, LIST).text
    assert all(f"{provider.name} Off" in text for provider in registry().values())
    assert not AdminProviderConfig.objects.exists()


def test_the_list_shows_state_source_last_error_and_the_months_spend(admin, api, environment, sim):
    environment("tavily")
    Level().change("brave", {"default": True, "settings": {"apiKey": KEY}})
    Level().change("exa", {"blocked": True})
    api.search("first")
    sim.behave("brave", fault="bad_key")
    api.search("second")
    text = Tab.open(admin, LIST).text
    assert "Brave Search Active Yes From the admin Resting: bad key Bad key (" in text
    assert "2 $0.005 Tavily On – From the environment No known fault – 1 $0.008" in text
    assert "Exa.ai Blocked" in text


def test_a_users_own_bad_key_is_not_the_sites_last_error(admin, user, api, sim):
    Level(user).change("brave", {"settings": {"apiKey": "wrong"}})
    sim.behave("brave", fault="bad_key")
    assert api.search()["code"] == "provider_error"
    assert "Bad key" not in Tab.open(admin, LIST).text


def test_a_key_is_saved_and_tested_outside_any_transaction(admin, api, monkeypatch):
    in_transaction, test_connection = [], Gateway.test_connection

    def watched(*arguments):
        in_transaction.append(connection.in_atomic_block)
        return test_connection(*arguments)

    monkeypatch.setattr(Gateway, "test_connection", watched)
    tab = Tab.open(admin, BRAVE).press("Test connection", {"settings.apiKey": KEY})
    assert "Brave Search answered" in tab.text
    assert KEY not in tab.html
    assert in_transaction == [False]
    assert api.search()["providerId"] == "brave"


def test_the_form_links_to_the_vendors_keys_and_has_the_admins_fields(admin):
    tab = Tab.open(admin, BRAVE)
    assert registry()["brave"].key_url in [attributes.get("href") for _, attributes in tab.tags]
    tab.press("Save", {"settings.costPerSearch": "0.002", "settings.cacheSeconds": "0", "blocked": True})
    row = AdminProviderConfig.objects.get()
    assert (row.blocked, row.settings) == (True, {"costPerSearch": 0.002, "cacheSeconds": 0})


def test_a_boolean_is_set_on_off_and_back_to_inherit(admin):
    for choice, stored in (("on", {"keyless": True}), ("off", {"keyless": False}), ("", {})):
        Tab.open(admin, f"{LIST}tavily/change/").press("Save", {"settings.keyless": choice})
        assert AdminProviderConfig.objects.get().settings == stored


def test_an_old_tab_does_not_lift_a_block(admin):
    old = Tab.open(admin, BRAVE)
    Level().change("brave", {"blocked": True})
    old.press("Save", {"settings.maxResults": "5"})
    assert AdminProviderConfig.objects.get().blocked


def test_a_failed_form_names_the_field_and_does_not_echo_the_secret(admin):
    tab = Tab.open(admin, BRAVE).press("Save", {"settings.apiKey": KEY, "settings.baseUrl": "nowhere"})
    assert "Base URL: must be an http(s) address" in tab.text
    assert KEY not in tab.html


def test_staff_who_may_only_view_cannot_save(staff_with, client):
    client.force_login(staff := staff_with("view_adminproviderconfig"))
    tab = Tab.open(staff, BRAVE)
    assert (tab.status, tab.can_press("Save")) == (200, False)
    assert client.post(BRAVE, {"blocked": "on"}).status_code == 403


@pytest.mark.parametrize(("model", "owner"), [(UserProviderConfig, "user"), (WorkProviderConfig, "work")])
def test_an_override_is_added_and_edited_with_the_typed_form(admin, work, model, owner, request):
    chosen = {owner: str(request.getfixturevalue(owner).pk), "provider": "exa"}
    add = f"/admin/search/{model._meta.model_name}/add/"
    listing = Tab.open(admin, add).press("Save", chosen).press("Save", {"settings.apiKey": KEY})
    assert model.objects.get().stored_values() == {"apiKey": KEY}
    assert "Inherit API key" in listing.text
    assert KEY not in listing.html
    assert "already exists" in Tab.open(admin, add).press("Save", chosen).text


@pytest.mark.parametrize(("model", "owner"), [(UserProviderConfig, "user"), (WorkProviderConfig, "work")])
def test_an_override_of_an_uninstalled_provider_is_shown_and_deleted(admin, model, owner, request):
    holder = request.getfixturevalue(owner)
    row = model.objects.create(provider="gone", settings={"depth": 2}, **{owner: holder})
    address = f"/admin/search/{model._meta.model_name}/{row.pk}"
    tab = Tab.open(admin, f"{address}/change/")
    assert f"gone for {holder} The provider gone is not installed" in tab.text
    assert "Overrides: depth" in tab.text
    assert f'href="{address}/delete/"' in tab.html
    tab.go(f"{address}/delete/").press("Yes, I’m sure")
    assert not model.objects.exists()


def test_the_sites_settings_can_be_deleted_only_for_an_uninstalled_provider(admin):
    gone, brave = (AdminProviderConfig.objects.create(provider=id, enabled=True) for id in ("gone", "brave"))
    listing = Tab.open(admin, LIST)
    assert "No longer installed, with settings still stored: gone" in listing.text
    assert f'href="{LIST}{gone.pk}/change/"' in listing.html
    assert f'href="{LIST}{gone.pk}/delete/"' in listing.go(f"{LIST}{gone.pk}/change/").html
    assert "No longer" not in Tab.open(admin, f"{LIST}{gone.pk}/delete/").press("Yes, I’m sure").text
    assert not listing.go(f"{LIST}{brave.pk}/delete/").can_press("Yes, I’m sure")
    assert list(AdminProviderConfig.objects.all()) == [brave]


def test_staff_who_could_not_fill_in_an_override_cannot_add_one(staff_with):
    assert (
        Tab.open(staff_with("add_userproviderconfig"), "/admin/search/userproviderconfig/add/").status == 403
    )


def test_the_list_says_when_failover_is_off(admin, environment):
    environment("tavily", "brave")
    assert "asked in this order" in Tab.open(admin, LIST).text
    works.change_policy({"failover": False})
    assert "only the active provider is asked" in Tab.open(admin, LIST).text
