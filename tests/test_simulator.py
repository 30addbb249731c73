"""The simulator judges the provider clients, so it must itself refuse and fail when it should."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
import requests

from tests.simulator import Simulator
from tests.simulator.client import PROJECT_ROOT

QUERY = "tide tables"
KEY = "sim-key"
GOOGLE = f"https://www.google.com/search?{urlencode({'q': QUERY, 'brd_json': 1})}"
# The method, path and parameters of a valid search, and the way to the rows in its reply.
SEARCHES = {
    "tavily": ("POST", "/search", {"query": QUERY}, "results"),
    "brave": ("GET", "/res/v1/web/search", {"q": QUERY}, "web.results"),
    "exa": ("POST", "/search", {"query": QUERY}, "results"),
    "perplexity": ("POST", "/search", {"query": QUERY}, "results"),
    "serpapi": ("GET", "/search", {"q": QUERY}, "organic_results"),
    "linkup": ("POST", "/v1/search", {"q": QUERY, "depth": "fast", "outputType": "searchResults"}, "results"),
    "valyu": ("POST", "/v1/search", {"query": QUERY}, "results"),
    "firecrawl": ("POST", "/v2/search", {"query": QUERY}, "data.web"),
    "jina": ("POST", "/", {"q": QUERY}, "data"),
    "brightdata": ("POST", "/request", {"zone": "example_serp", "url": GOOGLE, "format": "raw"}, "organic"),
    "searxng": ("GET", "/search", {"q": QUERY, "format": "json"}, "results"),
}
KEY_HEADERS = {"brave": "X-Subscription-Token", "exa": "x-api-key", "valyu": "x-api-key"}
OMIT = object()


@pytest.fixture(scope="module")
def running():
    with Simulator.start() as simulator:
        yield simulator


@pytest.fixture
def sim(running):
    running.reset()
    return running


def send(sim, vendor, method, path, params, key=KEY, **options):
    headers = {"Accept": "application/json"}
    if vendor == "serpapi":
        params = params | {"api_key": key}
    elif key:
        name = KEY_HEADERS.get(vendor)
        headers |= {name: key} if name else {"Authorization": f"Bearer {key}"}
    options = {"params" if method == "GET" else "json": params, "timeout": 5} | options
    url = f"{sim.url}/{vendor}{path}"
    return requests.request(method, url, headers=headers, allow_redirects=False, **options)


def search(sim, vendor, changes=None, **options):
    method, path, params, _ = SEARCHES[vendor]
    params = {name: value for name, value in (params | (changes or {})).items() if value is not OMIT}
    return send(sim, vendor, method, path, params, **options)


def found(sim, vendor, changes=None):
    rows = search(sim, vendor, changes).json()
    for step in SEARCHES[vendor][3].split("."):
        rows = rows[step]
    return [row.get("url") or row["link"] for row in rows]


def ranked(sim):
    return [row["url"] for row in sim.results(QUERY)]


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("vendor", SEARCHES)
def test_every_vendor_serves_the_same_ranking(sim, vendor):
    assert found(sim, vendor)[:10] == ranked(sim)[:10]


@pytest.mark.parametrize("vendor", sorted(SEARCHES.keys() - {"searxng"}))
def test_a_wrong_key_is_refused(sim, vendor):
    assert search(sim, vendor, key="other").status_code == (422 if vendor == "brave" else 401)


@pytest.mark.parametrize(("vendor", "status"), [("tavily", 401), ("brave", 422), ("exa", 402)])
def test_a_missing_key_is_refused(sim, vendor, status):
    assert search(sim, vendor, key=None).status_code == status


def test_tavily_needs_no_key_in_keyless_mode(sim):
    headers = {"X-Tavily-Access-Mode": "keyless"}
    url = f"{sim.url}/tavily/search"
    assert requests.post(url, json={"query": QUERY}, headers=headers, timeout=5).json()["results"]


@pytest.mark.parametrize(
    ("vendor", "changes"),
    [
        *((vendor, {"surprise": "1"}) for vendor in SEARCHES),
        ("tavily", {"country": "DE"}),
        ("tavily", {"exclude_domains": ["example.com"] * 151}),
        ("tavily", {"time_range": "day", "start_date": "2026-01-01"}),
        ("brave", {"q": "word " * 51}),
        ("brave", {"search_lang": "ja"}),
        ("brave", {"offset": 10}),
        ("exa", {"category": "company", "startPublishedDate": "2026-01-01T00:00:00Z"}),
        ("perplexity", {"search_domain_filter": ["example.com", "-example.org"]}),
        ("serpapi", {"engine": "yahoo"}),
        ("serpapi", {"engine": "bing", "cc": "DE", "mkt": "de-DE"}),
        ("linkup", {"maxResults": "5"}),
        ("valyu", {"included_sources": ["gov"]}),
        ("firecrawl", {"tbs": None}),
        ("firecrawl", {"includeDomains": ["example.com"], "excludeDomains": ["example.org"]}),
        ("jina", {"gl": "uk"}),
        ("brightdata", {"zone": "elsewhere"}),
        ("searxng", {"language": "zh-Hans"}),
    ],
)
def test_what_the_vendor_would_refuse_is_refused(sim, vendor, changes):
    assert search(sim, vendor, changes).status_code == (422 if vendor == "brave" else 400)


@pytest.mark.parametrize(
    ("vendor", "changes"),
    [
        ("brave", {"count": 10, "offset": 1}),
        ("jina", {"page": 2}),
        ("brightdata", {"url": f"{GOOGLE}&start=10"}),
        ("serpapi", {"start": 10}),
        ("serpapi", {"engine": "bing", "first": 11}),
        ("serpapi", {"engine": "yahoo", "q": OMIT, "p": QUERY, "b": 11}),
        ("serpapi", {"engine": "duckduckgo", "m": 10, "start": 10}),
        ("serpapi", {"engine": "baidu", "pn": 10}),
        ("serpapi", {"engine": "yandex", "q": OMIT, "text": QUERY, "groups_on_page": 10, "p": 1}),
    ],
)
def test_each_way_of_paging_reaches_the_second_ten(sim, vendor, changes):
    assert found(sim, vendor, changes) == ranked(sim)[10:20]


@pytest.mark.parametrize(
    ("vendor", "changes"),
    [
        ("tavily", {"include_domains": ["gov.uk"], "exclude_domains": ["www.gov.uk"]}),
        ("brave", {"goggles": "$discard\n$boost,site=gov.uk\n$discard,site=www.gov.uk"}),
        ("serpapi", {"q": f"{QUERY} (site:gov.uk OR site:none.example) -site:www.gov.uk"}),
    ],
)
def test_filters_hold_until_the_vendor_is_told_to_ignore_them(sim, vendor, changes):
    assert found(sim, vendor, changes) == [url for url in ranked(sim) if "//gov.uk/" in url]
    sim.behave(vendor, ignore_filters=True)
    assert found(sim, vendor, changes)[:10] == ranked(sim)[:10]


def test_a_time_range_drops_old_rows_and_on_most_vendors_undated_ones(sim):
    undated, old = "https://example.com/undated", "https://example.com/old"
    sim.set_results([{"url": undated}, {"url": old, "date": "2001-01-01"}])
    assert found(sim, "tavily", {"time_range": "year"}) == [undated]
    assert found(sim, "searxng", {"time_range": "year"}) == []


def test_no_hits_come_in_each_vendors_own_form(sim):
    sim.set_results([])
    assert search(sim, "jina").json()["status"] == 42206
    assert search(sim, "linkup").json()["error"]["code"] == "SEARCH_QUERY_NO_RESULT"
    assert "error" in search(sim, "serpapi").json()
    assert "web" not in search(sim, "brave").json()


def test_searxng_obeys_commands_in_the_query(sim):
    assert search(sim, "searxng", {"q": "!!g tides"}).status_code == 302
    assert search(sim, "searxng", {"q": "!news :de <3 tides"}).json()["query"] == "tides"


@pytest.mark.parametrize(
    ("vendor", "path", "params", "failure"),
    [
        ("tavily", "/extract", lambda url: {"urls": [url]}, "Failed to fetch"),
        ("exa", "/contents", lambda url: {"urls": [url], "text": True}, "CRAWL_NOT_FOUND"),
        ("linkup", "/v1/fetch", lambda url: {"url": url}, "FETCH_TARGET_NOT_FOUND"),
        ("valyu", "/v1/contents", lambda url: {"urls": [url]}, '"status": "failed"'),
        ("firecrawl", "/v2/scrape", lambda url: {"url": url, "parsers": []}, '"statusCode": 404'),
        ("jina-reader", "/", lambda url: {"url": url}, "Target URL returned error 404"),
        (
            "brightdata",
            "/request",
            lambda url: {"url": url, "zone": "example_unlocker", "format": "json"},
            '"status_code": 404',
        ),
    ],
)
def test_extraction_gives_the_page_or_the_vendors_failure(sim, vendor, path, params, failure):
    sim.set_page("https://example.com/a", "High water at noon")
    assert "High water" in send(sim, vendor, "POST", path, params("https://example.com/a")).text
    assert failure in send(sim, vendor, "POST", path, params("https://example.com/missing")).text


@pytest.mark.parametrize("fault", ["down", "bad_key", "out_of_credit", "rate_limited", "rejected"])
@pytest.mark.parametrize("vendor", SEARCHES)
def test_a_refusal_lasts_for_as_many_calls_as_asked(sim, vendor, fault):
    sim.behave(vendor, fault=fault, times=1)
    reply = search(sim, vendor)
    assert reply.status_code != 500
    assert int(reply.headers.get("x-brd-status-code", reply.status_code)) >= 400
    assert found(sim, vendor)


def test_a_share_of_one_keys_calls_fails_evenly(sim):
    sim.behave("exa", key=KEY, fault="down", share=0.25)
    assert [search(sim, "exa").status_code for _ in range(8)] == [200, 200, 200, 503] * 2
    assert all(search(sim, "exa", key="sim-other").ok for _ in range(4))


def test_a_rate_limit_is_enforced_for_each_key(sim):
    sim.behave("brave", rate_limit=0.01, retry_after=7)
    first, second = search(sim, "brave"), search(sim, "brave")
    assert (first.status_code, second.status_code) == (200, 429)
    assert first.headers["X-RateLimit-Remaining"].startswith("0, ")
    assert second.headers["Retry-After"] == "7"
    assert search(sim, "brave", key="sim-other").ok


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ("drop", requests.ConnectionError),
        ("stall", requests.Timeout),
        ("garbage", requests.JSONDecodeError),
    ],
)
def test_a_broken_reply_breaks_the_client(sim, fault, error):
    sim.behave("tavily", fault=fault)
    with pytest.raises(error):
        search(sim, "tavily", timeout=0.3 if fault == "stall" else 5).json()


@pytest.mark.parametrize(("fault", "size"), [("trickle", 16), ("huge", 20_000_000)])
def test_an_endless_body_keeps_coming(sim, fault, size):
    sim.behave("tavily", fault=fault)
    with search(sim, "tavily", stream=True) as reply:
        assert len(reply.raw.read(size)) == size


@pytest.mark.parametrize("fault", ["stall", "trickle", "trickle_headers"])
def test_reset_ends_a_held_reply(sim, fault):
    sim.behave("tavily", fault=fault)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(lambda: search(sim, "tavily", timeout=60).json())
        wait_until(sim.count)
        assert not reply.done()
        sim.reset()
        assert isinstance(reply.exception(timeout=10), requests.RequestException)


def test_calls_are_recorded_with_their_connection(sim):
    with requests.Session() as session:
        for _ in range(2):
            session.get(f"{sim.url}/searxng/healthz")
    search(sim, "valyu")
    first, second, third = sim.calls()
    assert first.connection == second.connection != third.connection
    assert (third.key, third.params, third.status) == (KEY, {"query": QUERY}, 200)
    assert (sim.count("searxng", "account"), sim.count(kind="search")) == (2, 1)


def test_a_mistyped_instruction_is_an_error(sim):
    with pytest.raises(ValueError, match="Unknown fault"):
        sim.behave("tavily", fault="dwon")
    with pytest.raises(ValueError, match="Unknown vendor"):
        sim.count("tavilly")


def test_a_wrapped_command_gets_the_variables_and_signals_and_gives_its_status():
    script = (
        "import os, signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit(7));"
        "print(os.environ['PLUGIN_JINA_READER_BASE_URL'], flush=True); signal.pause()"
    )
    command = [sys.executable, "-m", "tests.simulator", "--", sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=PROJECT_ROOT, stdout=subprocess.PIPE, text=True) as wrapper:
        url = wrapper.stdout.readline().strip()
        wrapper.terminate()
        assert wrapper.wait(10) == 7
    assert url.endswith("/jina-reader")


def test_the_simulator_dies_with_its_parent():
    script = (
        "import os; from tests.simulator import Simulator; sim = Simulator.start();"
        f"os.kill(os.getpid(), {signal.SIGKILL:d})"
    )
    # The simulator inherits the error pipe, so this returns only once it has gone too.
    parent = subprocess.run(
        [sys.executable, "-c", script], cwd=PROJECT_ROOT, stderr=subprocess.PIPE, timeout=30, check=False
    )
    assert (parent.returncode, parent.stderr) == (-signal.SIGKILL, b"")
