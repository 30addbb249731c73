import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.discovery.chat import NoAnswer, read_list
from search.discovery.items import supported

PAGE = "https://example.com/list"


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("Go", "Google", False),
        ("go", "We use Go.", True),
        ("C++", "c++17", True),
        ("C", "C++ and C#", False),
        ("Taiga", "Taiga+Wekan", True),
        ("禅道", "使用禅道管理", True),
    ],
)
def test_a_name_must_be_in_its_page_as_whole_words(name, text, kept):
    assert bool(supported([{"name": name}], PAGE, text)) == kept


@pytest.mark.parametrize(
    ("url", "kept"),
    [
        (PAGE, PAGE),
        ("https://taiga.io/x", "https://taiga.io/x"),
        ("https://taiga.i", ""),
        ("taiga", ""),
        (7, ""),
    ],
)
def test_a_url_must_be_the_pages_own_or_in_it(url, kept):
    assert supported([{"name": "Taiga", "url": url}], PAGE, "[Taiga](https://taiga.io/x).")[0][2] == kept


def test_links_that_differ_only_in_their_fragment_stay_with_their_items():
    urls = {"Taiga": "https://tools.example/#/taiga", "Wekan": "https://tools.example/#/wekan"}
    text = " ".join(f"[{name}]({url})" for name, url in urls.items())
    entries = [{"name": name, "url": url} for name, url in urls.items()]
    entries.append({"name": "Taiga", "url": "https://tools.example/#/invented"})
    assert [url for *_, url in supported(entries, PAGE, text)] == [*urls.values(), ""]


@pytest.mark.parametrize(
    "text", ["官网：https://taiga.io。Taiga", "Taiga（https://taiga.io）", "Taiga, at “https://taiga.io”"]
)
def test_a_url_ends_at_the_punctuation_of_any_script(text):
    assert supported([{"name": "Taiga", "url": "https://taiga.io"}], PAGE, text)[0][2] == "https://taiga.io"


def test_a_list_may_start_with_a_null():
    assert read_list('[null, {"name": "Taiga", "tags": []}]').entries == [None, {"name": "Taiga", "tags": []}]


@given(st.lists(st.dictionaries(st.just("name"), st.text()), min_size=1, max_size=5), st.integers(1, 60))
def test_a_reply_that_breaks_off_gives_the_entries_before_the_break(entries, lost):
    reply = json.dumps({"items": entries})
    assert read_list(reply) == (entries, True)
    try:
        salvaged = read_list(reply[:-lost]).entries
    except NoAnswer:
        assert json.dumps(entries[0]) not in reply[:-lost]
    else:
        assert salvaged == entries[: len(salvaged)]
