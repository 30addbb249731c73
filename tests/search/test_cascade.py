import pytest
from cryptography.fernet import Fernet
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from providers.vendors.brave import Brave
from search.cascade.resolution import Layer, Source, resolve
from search.models import UserProviderConfig
from search.state import store
from tests.search.support import Api

LEVELS = [Source.WORK, Source.USER, Source.ADMIN, Source.ENVIRONMENT]


@pytest.fixture
def at(api, admin_api, work):
    """at("work", "brave", settings={...}) changes a provider at that level."""
    places = {"work": (api, f"works/{work.pk}/"), "user": (api, ""), "admin": (admin_api, "admin/")}

    def change(level, provider, **body):
        caller, prefix = places[level]
        return caller.patch(f"/api/{prefix}providers/{provider}", body).json()

    return change


def test_settings_resolve_field_by_field_and_hold_at_once(api, at, work, environment, sim):
    environment("brave", PLUGIN_BRAVE_MAX_RESULTS="2")

    def key_and_count():
        count = len(api.search(workId=str(work.pk))["results"])
        return sim.calls("brave")[-1].key, count

    assert key_and_count() == (sim.settings("brave")["apiKey"], 2)
    at("admin", "brave", settings={"apiKey": "sim-admin"})
    assert key_and_count() == ("sim-admin", 2)
    at("user", "brave", settings={"maxResults": 4})
    assert key_and_count() == ("sim-admin", 4)
    at("work", "brave", settings={"apiKey": "sim-work"})
    assert key_and_count() == ("sim-work", 4)
    at("work", "brave", settings={"apiKey": None})
    assert key_and_count() == ("sim-admin", 4)


def test_a_key_pasted_with_spaces_and_a_line_break_works(api, at, environment, sim):
    environment(PLUGIN_EXA_API_KEY=" sim-from-env\n")
    assert api.search()["results"]
    at("user", "exa", settings={"apiKey": " sim-from-api\r\n"})
    assert api.search()["results"]
    assert [call.key for call in sim.calls("exa")] == ["sim-from-env", "sim-from-api"]


def test_a_tavily_without_a_key_does_not_shadow_a_brave_with_one(api, environment):
    environment("brave", PLUGIN_TAVILY_API_KEY="", PLUGIN_TAVILY_ENABLED="true")
    assert api.search()["attempts"][0]["provider"] == "brave"


def test_order_is_the_works_default_then_the_users_then_the_admins(api, at, work, environment, sim):
    environment("tavily", "brave", "exa", "perplexity", "linkup")
    for provider in ("tavily", "brave", "exa", "perplexity", "linkup"):
        sim.behave(provider, fault="rejected")
    at("admin", "exa", default=True)
    at("user", "perplexity", default=True)
    at("work", "linkup", default=True)
    tried = [attempt["provider"] for attempt in api.search(workId=str(work.pk))["attempts"]]
    assert tried == ["linkup", "perplexity", "exa", "tavily", "brave"]


def test_the_keyless_trial_comes_last_until_there_is_a_key(api, at, environment):
    environment("searxng", PLUGIN_TAVILY_KEYLESS="True")
    assert api.search()["providerId"] == "searxng"
    at("user", "tavily", settings={"apiKey": "sim-mine"})
    assert api.search()["providerId"] == "tavily"


def test_switching_on_what_an_admin_switched_off_takes_ones_own_key(api, at, environment, sim):
    environment("brave", "searxng")
    for provider in ("brave", "searxng"):
        at("admin", provider, enabled=False)
        assert at("user", provider, enabled=True)["configured"] is False
    assert api.search()["code"] == "no_provider"
    at("user", "brave", settings={"apiKey": "sim-mine"})
    assert api.search()["results"]
    at("admin", "brave", blocked=True)
    assert api.search()["code"] == "no_provider"
    assert api.post("/api/providers/brave/test").json()["code"] == "no_provider"
    assert [call.key for call in sim.calls()] == ["sim-mine"]


def test_only_the_keys_own_level_describes_it(at, environment):
    environment("brave")
    assert (
        at("admin", "brave", settings={"requestsPerSecond": 1})["settings"]["requestsPerSecond"]["value"] == 1
    )
    assert "a key of your own" in at("user", "brave", settings={"requestsPerSecond": 50})["message"]
    own = at("user", "brave", settings={"requestsPerSecond": 50, "apiKey": "sim-mine"})
    assert own["settings"]["requestsPerSecond"] == {"value": 50, "source": "user"}
    inherited = at("user", "brave", settings={"apiKey": None})
    assert inherited["settings"]["requestsPerSecond"] == {"value": 1, "source": "admin"}


def test_one_users_settings_are_not_anothers(at, teammate, work):
    at("user", "brave", settings={"apiKey": "sim-mine"})
    assert Api.signed_in(teammate).search(workId=str(work.pk))["code"] == "no_provider"


@given(st.lists(st.tuples(st.none() | st.booleans(), st.booleans()), min_size=4, max_size=4), st.booleans())
def test_no_mix_of_levels_spends_a_shared_key_that_is_off_or_moves_it_to_another_host(says, blocked):
    layers = [
        Layer(level, {"baseUrl": f"http://{level}"} | ({"apiKey": str(level)} if has_key else {}), enabled)
        for level, (enabled, has_key) in zip(LEVELS, says, strict=True)
    ]
    layers[2] = Layer(Source.ADMIN, layers[2].values, layers[2].enabled, blocked=blocked)
    resolved = resolve(Brave, layers)
    switches = [enabled for enabled, _ in says if enabled is not None]
    admin_says_off = next((enabled for enabled, _ in says[2:] if enabled is not None), None) is False
    keys = [str(level) for level, (_, has_key) in zip(LEVELS, says, strict=True) if has_key]
    allowed_keys = [key for key in keys if key in ("work", "user") or not admin_says_off]
    assert resolved.usable == (bool(allowed_keys) and not blocked and (not switches or switches[0]))
    assert resolved.provider.base_url == "http://admin"
    if resolved.usable:
        assert resolved.provider.settings["apiKey"] == resolved.key_source == allowed_keys[0]


def test_secrets_are_encrypted_and_a_wrong_key_is_an_error_that_overwrites_nothing(api, at, settings):
    at("user", "brave", settings={"apiKey": "sim-very-secret"})
    stored = list(UserProviderConfig.objects.values())
    assert "sim-very-secret" not in str(stored)
    right, settings.ENCRYPTION_KEYS = settings.ENCRYPTION_KEYS, [Fernet.generate_key()]
    store().end_version()
    assert "SEARCHYARD_ENCRYPTION_KEYS" in api.search()["message"]
    for level, provider in (("user", "brave"), ("user", "exa"), ("admin", "exa")):
        assert at(level, provider, settings={"apiKey": "sim-new"})["code"] == "encryption_key"
    with pytest.raises(CommandError, match="another key"):
        call_command("rotate_secrets")
    assert list(UserProviderConfig.objects.values()) == stored
    settings.ENCRYPTION_KEYS = right
    assert api.search()["results"]


def test_rotation_lets_the_old_key_go(api, at, settings):
    at("user", "brave", settings={"apiKey": "sim-mine"})
    new = Fernet.generate_key()
    settings.ENCRYPTION_KEYS = [new, *settings.ENCRYPTION_KEYS]
    call_command("rotate_secrets")
    settings.ENCRYPTION_KEYS = [new]
    store().end_version()
    assert api.search()["results"]


def test_a_user_cannot_test_on_a_shared_key_that_the_admin_switched_off(api, admin_api, at, environment, sim):
    environment("perplexity")
    at("admin", "perplexity", enabled=False)
    assert (api.post("/api/providers/perplexity/test").json()["code"], sim.count()) == ("no_provider", 0)
    assert admin_api.post("/api/admin/providers/perplexity/test").json()["ok"]


def test_after_a_lost_key_only_the_unreadable_secrets_are_discarded(api, at, settings):
    at("user", "brave", settings={"apiKey": "sim-lost", "maxResults": 3})
    settings.ENCRYPTION_KEYS = [Fernet.generate_key(), *settings.ENCRYPTION_KEYS]
    at("admin", "brave", settings={"apiKey": "sim-kept"})
    del settings.ENCRYPTION_KEYS[1:]
    call_command("rotate_secrets", "--discard-unreadable")
    assert len(api.search()["results"]) == 3
