"""The registry, and the pages of the docs that are made from it or tested through it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from providers import Outcome, ProviderError, SearchOptions
from providers.matrix import render
from providers.registry import BUILT_IN, ENTRY_POINT_GROUP, registry

from .mock import SECRET

DOCS = Path(__file__).parents[2] / "docs"
load_registry = registry.__wrapped__  # Leaves the cached one, which other tests share, as it is


def example(language):
    page = (DOCS / "writing-a-provider.md").read_text("utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package with this code, and with the entry point that the docs show."""

    def install(code):
        entries = tomllib.loads(example("toml"))["project"]["entry-points"][ENTRY_POINT_GROUP]
        info = tmp_path / "searchyard_acme-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: searchyard-acme\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[{ENTRY_POINT_GROUP}]\nacme = {entries['acme']}\n")
        (tmp_path / "searchyard_acme.py").write_text(code)
        monkeypatch.syspath_prepend(tmp_path)

    yield install
    sys.modules.pop("searchyard_acme", None)


def test_the_built_in_providers_come_in_their_documented_order():
    order = "tavily brave exa perplexity serpapi linkup valyu firecrawl jina brightdata searxng"
    assert " ".join(load_registry()) == order
    assert [provider.id for provider in BUILT_IN if provider.is_default] == ["tavily"]
    extractors = [provider.id for provider in BUILT_IN if "content-extractor" in provider.capabilities()]
    assert extractors == ["tavily", "exa", "linkup", "valyu", "firecrawl", "jina", "brightdata"]


def test_the_documented_example_loads_and_searches(install, vendor):
    install(example("python"))
    acme = load_registry()["acme"]({"apiKey": SECRET})
    vendor.reply({"items": [{"link": "https://example.com/", "title": "Tides"}], "paging": {"more": True}})

    found = acme.search(SearchOptions("tides", language="ja", region="JP", include_domains=("example.com",)))

    assert vendor.sent == {
        "q": "tides site:example.com",
        "size": "10",
        "page": "1",
        "lang": "jp",
        "index": "web",
    }
    assert (found.hits[0].title, found.has_more, found.notices[0].option) == ("Tides", True, "region")
    vendor.reply({"code": "no_credit", "message": "Top up."}, 400)
    with pytest.raises(ProviderError, match="Top up") as raised:
        acme.search(SearchOptions("tides"))
    assert raised.value.outcome is Outcome.OUT_OF_CREDIT


def test_an_outside_provider_gets_its_rows_in_the_docs(install):
    install(example("python"))
    page = render((DOCS / "providers.md").read_text("utf-8"), list(load_registry().values()))
    assert "| Acme Search | native, 3 listed | unsupported |" in page
    assert "PLUGIN_ACME_INDEX" in page


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("Acme = 1", "not a subclass"),
        ("from providers.vendors.exa import Exa as Acme", "reuses the provider id"),
    ],
)
def test_a_wrong_entry_point_is_named(install, code, cause):
    install(code)
    with pytest.raises((TypeError, ValueError), match=f"searchyard_acme:Acme .*{cause}"):
        load_registry()


def test_the_tables_in_the_docs_are_current():
    page = (DOCS / "providers.md").read_text("utf-8")
    assert page.count("<!-- generated:") == 4
    assert page == render(page, BUILT_IN), "Run `python -m providers.matrix`."
