from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.hosts import ascii_host, host_of_url, page_identity

from .strategies import seeded

PIECES = [
    "a",
    "Example",
    ".",
    "com",
    "@",
    ":",
    "80",
    "/",
    "\\",
    "?",
    "#",
    " ",
    "[",
    "]",
    "ß",
    "%2e",
    "。",
    "\n",
]
JUMBLE = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("HTTPS://WWW.Example.com.:443/a", "www.example.com"),
        ("https://faß.de/", "xn--fa-hia.de"),
        ("https://gov.uk@example.com/", "example.com"),
        ("http://[2001:DB8::0:1]/", "[2001:db8::1]"),
        ("https://example.com\\@gov.uk/", None),
        ("https://example.com:99999/", None),
        ("https://example.com/\n", None),
        ("//example.com/", None),
        ("ftp://example.com/", None),
        ("https://" + "a." * 500_000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_host_is_the_one_a_browser_would_visit(url, host):
    assert host_of_url(url) == host


@seeded(500)
@given(JUMBLE)
def test_an_accepted_url_has_the_host_that_the_standard_library_finds(rest):
    if (host := host_of_url(f"https://{rest}")) and rest.isascii() and "[" not in rest:
        assert host == urlsplit(f"https://{rest}").hostname.removesuffix(".")


@seeded(500)
@given(JUMBLE | st.text(max_size=20))
def test_a_host_can_add_no_operator_or_url_parameter(text):
    if host := ascii_host(text):
        assert set(host) <= set("abcdefghijklmnopqrstuvwxyz0123456789.-_")
        assert not host.startswith("-")
        assert ascii_host(host) == host


def test_spellings_of_one_page_share_an_identity():
    assert page_identity("http://WWW.Example.com/a/#top") == page_identity("https://example.com/a")
    assert len({page_identity(f"https://example.com/{rest}") for rest in ("a", "A", "a?b", "a?c")}) == 4
