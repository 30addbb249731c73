import pytest
from cryptography.fernet import Fernet

from providers.registry import registry
from search.levels import Level
from search.models import UserProviderConfig
from search.state import store
from tests.search.pages.tab import Tab

BRAVE = "/settings/providers/brave/"
KEY = "sim-my-own-secret-brave-key"


def setting(user, name, provider="brave"):
    return Level(user).scope().providers[provider].provider.settings[name]


def test_nothing_enabled_and_enabled_without_a_key_get_different_prompts(user):
    assert "No provider is enabled yet" in Tab.open(user, "/settings/").text
    tab = Tab.open(user, BRAVE).press("Save", {"enabled": "on"})
    assert "No provider is enabled yet" not in tab.text
    assert "Brave Search still needs: API key. Finish setting up Brave Search" in tab.text


def test_a_setting_that_only_an_admin_can_supply_is_named_as_such(user):
    assert "still needs, from an admin: Base URL" in Tab.open(user, "/settings/providers/searxng/").text


def test_the_order_is_shown_and_a_default_moves_to_its_front(user, environment):
    environment("tavily", "brave", "exa")
    tab = Tab.open(user, "/settings/")
    assert "Tavily is active. If it fails: Brave Search, then Exa.ai." in tab.text
    assert (
        "Exa.ai is active. If it fails: Tavily, then Brave Search." in tab.press("Make default: Exa.ai").text
    )


def test_the_default_button_changes_nothing_else(user, environment):
    environment("tavily", "brave")
    Level(user).change("brave", {"enabled": True, "settings": {"maxResults": 3, "apiKey": KEY}})
    Tab.open(user, "/settings/").press("Make default: Brave Search")
    row = UserProviderConfig.objects.get()
    assert (row.default, row.enabled, row.stored_values()) == (True, True, {"maxResults": 3, "apiKey": KEY})


@pytest.mark.parametrize("provider", registry())
def test_saving_an_untouched_form_overrides_nothing(user, environment, provider):
    environment(provider)
    assert "is saved" in Tab.open(user, f"/settings/providers/{provider}/").press("Save").text
    assert not UserProviderConfig.objects.exists()


def test_each_field_says_where_its_value_comes_from(user, environment):
    environment("brave")
    Level().change("brave", {"settings": {"timeoutSeconds": 7}})
    Level(user).change("brave", {"settings": {"goggles": "$boost"}})
    text = Tab.open(user, BRAVE).text
    assert "API key From the environment" in text
    assert "Timeout in seconds From the admin" in text
    assert "Goggles $boost Yours" in text
    assert "Results per search Default" in text


def test_neither_a_secret_nor_an_admins_field_is_in_the_page(user, sim):
    Level().change("brave", {"settings": {"apiKey": "sim-the-admins-secret-key"}})
    inherited = Tab.open(user, BRAVE)
    own = inherited.press("Test connection", {"settings.apiKey": KEY})
    for hidden in ("sim-the-admins-secret-key", KEY, sim.url, "baseUrl"):
        assert hidden not in inherited.html + own.html


def test_a_posted_admin_field_is_not_saved(user, client):
    client.force_login(user)
    client.post(BRAVE, {"settings.baseUrl": "http://127.0.0.1/other", "blocked": "on", "default": "on"})
    assert UserProviderConfig.objects.get().settings == {}


def test_a_blank_secret_is_kept_and_a_ticked_one_removed(user):
    Tab.open(user, BRAVE).press("Save", {"settings.apiKey": f"  {KEY} "})
    Tab.open(user, BRAVE).press("Save", {"settings.maxResults": "4"})
    assert (setting(user, "apiKey"), setting(user, "maxResults")) == (KEY, 4)
    Tab.open(user, BRAVE).press("Save", {"clear.apiKey": True, "settings.maxResults": ""})
    assert (setting(user, "apiKey"), setting(user, "maxResults")) == (None, 10)


def test_replacing_and_removing_a_secret_at_once_is_refused(user):
    Level(user).change("brave", {"settings": {"apiKey": KEY}})
    tab = Tab.open(user, BRAVE).press("Save", {"clear.apiKey": True, "settings.apiKey": "another"})
    assert "not both" in tab.error("settings.apiKey")
    assert setting(user, "apiKey") == KEY


@pytest.mark.parametrize("typed", ["99", "ten", "1e999"])
def test_a_failed_form_saves_nothing_and_does_not_echo_the_secret(user, typed):
    tab = Tab.open(user, BRAVE).press("Save", {"settings.apiKey": KEY, "settings.maxResults": typed})
    assert "whole number" in tab.error("settings.maxResults")
    assert tab.error("settings.maxResults") in tab.text
    assert "Enter the API key again" in tab.text
    assert KEY not in tab.html
    assert not UserProviderConfig.objects.exists()


def test_a_corrected_form_saves_the_changes_made_before_the_mistake(user):
    tab = Tab.open(user, BRAVE).press("Save", {"settings.timeoutSeconds": "2.5", "settings.maxResults": "99"})
    tab.press("Save", {"settings.maxResults": "9"})
    assert (setting(user, "timeoutSeconds"), setting(user, "maxResults")) == (2.5, 9)


def test_an_old_tab_does_not_undo_newer_changes(user):
    Level(user).change("brave", {"default": True, "settings": {"maxResults": 3, "goggles": "$a\n$b"}})
    old = Tab.open(user, BRAVE)
    newer = {"settings.maxResults": "5", "settings.goggles": "$c", "enabled": "off", "default": False}
    Tab.open(user, BRAVE).press("Save", newer)
    old.press("Save", {"settings.timeoutSeconds": "8"})
    row = UserProviderConfig.objects.get()
    assert (row.enabled, row.default) == (False, False)
    assert row.settings == {"maxResults": 5, "goggles": "$c", "timeoutSeconds": 8}


def test_the_test_says_whether_it_costs_a_search(user):
    assert "costs one search" in Tab.open(user, BRAVE).text
    assert "is free" in Tab.open(user, "/settings/providers/tavily/").text


def test_a_test_uses_the_key_just_typed_and_shows_the_quota(user, sim):
    tab = Tab.open(user, BRAVE).press("Test connection", {"settings.apiKey": KEY})
    assert "Brave Search answered" in tab.text
    assert "per month" in tab.text
    assert [call.key for call in sim.calls("brave")] == [KEY]


def test_a_refused_key_shows_in_the_test_and_in_health(user, sim):
    sim.behave("brave", fault="bad_key")
    tab = Tab.open(user, BRAVE).press("Test connection", {"settings.apiKey": KEY})
    assert "refused the key" in tab.text
    assert "Resting: bad key" in tab.go("/settings/").text


def test_a_test_without_a_key_says_what_is_missing(user, sim):
    assert "still needs: API key" in Tab.open(user, BRAVE).press("Test connection").text
    assert sim.count() == 0


def test_a_wrong_encryption_key_shows_its_message(user, settings):
    Level(user).change("brave", {"settings": {"apiKey": KEY}})
    settings.ENCRYPTION_KEYS = [Fernet.generate_key().decode()]
    store().end_version()
    tab = Tab.open(user, "/settings/")
    assert tab.status == 503
    assert "Add that key to SEARCHYARD_ENCRYPTION_KEYS" in tab.text


def test_an_unknown_provider_is_not_found(user):
    tab = Tab.open(user, "/settings/providers/nobody/")
    assert tab.status == 404
    assert "There is no such provider" in tab.text
