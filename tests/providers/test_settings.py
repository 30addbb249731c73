import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers import Setting, api_key
from providers.registry import BUILT_IN

from .strategies import seeded

SETTINGS = [setting for provider in BUILT_IN for setting in provider.declared_settings().values()]
URL = Setting("baseUrl", "Base URL", "url")


@seeded(600)
@given(
    st.sampled_from(SETTINGS), st.text() | st.floats() | st.integers() | st.booleans() | st.lists(st.none())
)
def test_a_value_is_refused_with_a_reason_or_cleaned_for_good(setting, value):
    try:
        cleaned = setting.clean(value)
    except ValueError as error:
        assert str(error).startswith("must ")
    else:
        assert setting.clean(cleaned) == cleaned


def test_every_default_is_a_valid_value():
    assert [setting.clean(setting.default) for setting in SETTINGS] == [s.default for s in SETTINGS]


@pytest.mark.parametrize(
    ("setting", "typed", "cleaned"),
    [
        (api_key(), " key-123\r\n", "key-123"),
        (api_key(), "  ", None),
        (URL, " https://example.com/prefix/ ", "https://example.com/prefix"),
        (Setting("engine", "Engine", "choice", choices=("google",)), "Google ", "google"),
        (Setting("goggles", "Goggles", "lines"), "a\r\nb\r\n", "a\nb"),
    ],
)
def test_a_value_as_people_paste_it_is_the_clean_value(setting, typed, cleaned):
    assert setting.clean(typed) == cleaned


@pytest.mark.parametrize("key", ["hunter2\nX-Other: 1", "hunter2 b", "hunter2é"])
def test_a_key_that_could_not_be_a_header_is_refused_without_being_quoted(key):
    with pytest.raises(ValueError, match="must ") as raised:
        api_key().clean(key)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    "url", ["example.com", "https://a:b@example.com", "https://example.com/?a=b", "file:///a"]
)
def test_a_base_url_is_a_plain_http_address(url):
    with pytest.raises(ValueError, match="http"):
        URL.clean(url)


def test_the_variable_is_named_after_provider_and_setting():
    assert Setting("readerBaseUrl", "").variable("my-jina") == "PLUGIN_MY_JINA_READER_BASE_URL"


def test_only_admins_choose_where_a_key_is_sent():
    assert {setting.admin_only for setting in SETTINGS if setting.kind == "url"} == {True}
