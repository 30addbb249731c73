import html
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.text import plain_line, printable_json

from .strategies import seeded

MARKUPS = ["text", "html", "markdown"]
PIECES = [
    "a",
    " ",
    "\n",
    "\x00",
    "\ud800",
    "\x85",
    "<b>",
    "<",
    "&#0;",
    "&#10;",
    "**",
    "[a](b)",
    "# ",
    "\u200d",
]


@seeded(500)
@given(
    st.lists(st.sampled_from(PIECES)).map("".join) | st.text(), st.integers(1, 40), st.sampled_from(MARKUPS)
)
def test_any_text_becomes_one_short_line_that_can_be_stored(text, limit, markup):
    line = plain_line(text, limit, markup)
    assert len(line) <= limit
    assert line == " ".join(line.split())
    assert b"\x00" not in line.encode()


@seeded()
@given(st.text("ab<>&;\"'#/", max_size=30))
def test_escaped_html_comes_back_as_it_was(text):
    assert plain_line(f"<strong>{html.escape(text)}</strong>", 500, "html") == text


@pytest.mark.parametrize(
    ("text", "markup", "line"),
    [
        ("vector<int> &amp; **x**", "text", "vector<int> &amp; **x**"),
        ("## A\n**b** [c](https://example.com/d_(e)) ![f](g)", "markdown", "A b c f"),
        ("2**3**4 in C# and a[0]", "markdown", "2**3**4 in C# and a[0]"),
        ("1 < 2 and 3 > 2", "html", "1 < 2 and 3 > 2"),
    ],
)
def test_only_real_markup_is_removed(text, markup, line):
    assert plain_line(text, 100, markup) == line


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize("piece", ["<a", "[", "[a](", "[a]((", "**a ", " **", "&#"])
def test_unclosed_markup_does_not_make_the_patterns_backtrack(piece, markup):
    # At this size, work that grew with the square of the input would not finish.
    text = piece * 300_000
    assert plain_line(text, len(text), markup)


def test_a_block_of_json_is_made_safe_to_encode():
    deep = json.loads("[" * 50 + "]" * 50)
    block = printable_json({"a\x00": ["\ud800b", float("nan"), 10**30, 4.5, True], "deep": deep})
    assert block["a"] == ["b", None, None, 4.5, True]
    assert json.dumps(block["deep"]).count("[") < 12
