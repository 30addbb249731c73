import json
import logging
import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from providers.vendors.tavily import Tavily
from search.logs import JSONFormatter
from search.models import UsageRecord
from tests.search.support import Api
from tests.server import free_port

AVAILABILITY = "/api/search/check-availability"


def test_availability_says_when_nothing_is_enabled(api):
    assert api.get(AVAILABILITY).json() == {
        "status": "success",
        "available": False,
        "activeProvider": None,
        "message": "No search provider is enabled. "
        "Enable a search plugin (e.g. Tavily, Linkup, Brave, Exa) in settings.",
    }


def test_availability_says_when_an_enabled_provider_lacks_its_key(api):
    api.patch("/api/providers/tavily", {"enabled": True})
    assert api.get(AVAILABILITY).json() == {
        "status": "success",
        "available": False,
        "activeProvider": None,
        "message": "Search plugins are enabled but "
        "none have all required settings configured (e.g. API key).",
    }


def test_availability_names_the_active_provider_without_calling_it(api, environment, sim):
    environment("brave", "tavily")
    active = {"id": "tavily", "name": "Tavily"}
    assert api.get(AVAILABILITY).json() == {"status": "success", "available": True, "activeProvider": active}
    assert sim.count() == 0


def test_a_reply_has_the_documented_shape(api, environment, sim):
    environment("brave")
    row = {"url": "https://www.example.com/a/?b=1", "title": "Bins", "snippet": "Heat", "date": "2026-12-15"}
    sim.set_results([row])
    reply = api.search()
    assert reply == {
        "status": "success",
        "provider": "Brave Search",
        "providerId": "brave",
        "query": "compost bins",
        "results": [
            {
                "title": "Bins",
                "url": "https://www.example.com/a/?b=1",
                "snippet": "Heat",
                "score": 1,
                "position": 1,
                "source": "example.com",
                "displayUrl": "example.com/a",
                "faviconUrl": reply["results"][0]["faviconUrl"],
                "publishedDate": "2026-12-15T00:00:00Z",
                "metadata": {},
            }
        ],
        "totalResults": None,
        "hasMore": False,
        "nextPage": None,
        "relatedSearches": reply["relatedSearches"],
        "metadata": {},
        "duration": reply["duration"],
        "cached": False,
        "costUsd": 0.005,
        "attempts": [{"provider": "brave", "outcome": "ok", "duration": reply["attempts"][0]["duration"]}],
        "warnings": [],
    }


@pytest.mark.parametrize("path", ["/api/search", "/api/search/"])
def test_a_path_answers_with_and_without_a_slash(api, environment, path):
    environment("tavily")
    assert api.post(path, {"query": "bins", "maxResults": None}).status_code == 200


def test_no_provider_has_its_two_messages(api, environment):
    assert api.search() == {
        "status": "error",
        "code": "no_provider",
        "message": "No search provider with all required settings configured is available.",
    }
    environment("tavily")
    message = "No search provider configured. Enable a search plugin in settings."
    assert api.search(provider="brave")["message"] == message


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({}, "query is required"),
        ({"query": 123}, "query must be text"),
        ({"query": " \n"}, "query must not be blank"),
        ({"query": "x" * 2001}, "at most 2,000 characters"),
        ({"query": "a\0b"}, "NUL"),
        ({"query": "a\ud800"}, "surrogate"),
        ({"query": "a", "\ud800\0": 1}, "is not a known field"),
        ({"query": "a", "max_results": 5}, "did you mean maxResults?"),
        ({"query": "a", "maxResults": "10"}, "maxResults must be a whole number from 1 to 50"),
        ({"query": "a", "maxResults": True}, "maxResults must be a whole number"),
        ({"query": "a", "maxResults": 51}, "from 1 to 50"),
        ({"query": "a", "maxResults": float("nan")}, "from 1 to 50"),
        ({"query": "a", "page": 0}, "page must be"),
        ({"query": "a", "page": 2, "strategy": "fusion"}, "one page only"),
        ({"query": "a", "provider": "altavista"}, "provider must be one of: tavily"),
        ({"query": "a", "cache": "no"}, "cache must be true or false"),
        ({"query": "a", "workId": 7}, "workId must be a UUID"),
        ({"query": "a", "timeoutMs": 10}, "from 1,000 to 120,000"),
        ({"query": "a", "includeDomains": "a.com"}, "includeDomains must be a list"),
        ({"query": "a", "includeDomains": ["a.com"] * 501}, "0 to 500 entries"),
        ({"query": "a", "excludeDomains": ["a.com", "b.com OR c.com"]}, '"b.com OR c.com"'),
        ({"query": "a", "excludeDomains": [None]}, "entry 1 must be text"),
        ({"query": "a", "site": "a.com&num=100"}, '"a.com&num=100"'),
        ({"query": "a", "site": "a.com/blog"}, "without a path"),
        ({"query": "a", "fileType": "pdf site:a.com"}, '"pdf site:a.com"'),
        ({"query": "a", "language": "german"}, '"german"'),
        ({"query": "a", "language": "xx"}, '"xx"'),
        ({"query": "a", "region": "ZZ"}, '"ZZ"'),
        (["a"], "must be a JSON object"),
        (b'{"query": ', "not valid JSON"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"page": ' + b"9" * 5000 + b"}", "not valid JSON"),
    ],
    ids=lambda value: ascii(value)[:40],
)
def test_bad_input_is_named_and_no_provider_is_called(api, environment, sim, body, says):
    environment("tavily")
    response = api.post("/api/search/", body)
    reply = response.json()
    assert (response.status_code, reply["status"], reply["code"]) == (400, "error", "invalid_request")
    assert says in reply["message"]
    assert reply["errors"]
    assert sim.count() == 0


def test_other_faults_come_in_the_same_envelope(api, outsider, work):
    replies = {
        "too_large": (413, api.post("/api/search", {"query": "x" * 2**20})),
        "not_found": (
            404,
            Api.signed_in(outsider).post("/api/search", {"query": "a", "workId": str(work.pk)}),
        ),
        "unauthenticated": (401, Api().post("/api/search", {"query": "a"})),
        "method_not_allowed": (405, api.get("/api/search")),
    }
    for code, (status, response) in replies.items():
        assert (response.status_code, response.json()["code"]) == (status, code)
    assert api.get("/api/nothing/").json()["code"] == "not_found"
    assert api.get(AVAILABILITY, workId=uuid.uuid4()).json()["code"] == "not_found"


def test_options_are_read_as_people_type_them(api, environment, sim):
    environment("brave")
    api.search(
        "  bins ", provider="Brave", language="PT_br", region=" uk", safeSearch="STRICT", fileType=".PDF"
    )
    sent = sim.calls("brave")[0].params
    assert (sent["q"], sent["search_lang"], sent["country"]) == ("bins filetype:pdf", "pt-br", "GB")
    assert sent["safesearch"] == "strict"


def test_a_refused_connection_leaks_neither_key_nor_query(api, environment, sim, caplog):
    environment("serpapi", PLUGIN_SERPAPI_BASE_URL=f"http://127.0.0.1:{free_port()}")
    with caplog.at_level(logging.DEBUG, "search"):
        reply = api.search("private words")
    assert reply["message"] == "SerpApi is unavailable: could not connect."
    kept = "".join(map(JSONFormatter().format, caplog.records)) + str(list(UsageRecord.objects.values()))
    kept += api.get("/api/providers/serpapi").text
    assert "provider_failed" in kept
    assert "private words" not in kept
    assert sim.settings("serpapi")["apiKey"] not in kept + json.dumps(reply)


def test_a_crashing_provider_is_logged_by_type_and_stack_only(api, environment, monkeypatch, caplog):
    def crash(self, options):
        raise RuntimeError(f"{options.query} {self.settings['apiKey']}")

    monkeypatch.setattr(Tavily, "search", crash)
    environment("tavily")
    reply = api.search("private words")
    assert (reply["code"], reply["message"]) == ("provider_error", "Search failed")
    log = "".join(map(JSONFormatter().format, caplog.records))
    assert '"exception":"RuntimeError"' in log
    assert " crash" in log
    assert "private words" not in log


@pytest.mark.parametrize("sign_in", [Api.signed_in, Api.with_key])
def test_a_warm_search_reads_no_table_and_reuses_its_connection(user, work, environment, sim, sign_in):
    environment("tavily")
    api = sign_in(user)
    api.search("first", workId=str(work.pk))
    with CaptureQueriesContext(connection) as queries:
        assert api.search("second", workId=str(work.pk))["results"]
    assert [query["sql"] for query in queries if query["sql"].startswith("SELECT")] == []
    first, second = sim.calls("tavily")
    assert first.connection == second.connection
