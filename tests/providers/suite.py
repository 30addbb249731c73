"""What every provider must do. A vendor's test class inherits it and describes its sample replies."""

import json
from urllib.parse import quote_plus

import pytest
import requests

from providers import Outcome, ProviderError, SearchOptions, Support

from .mock import BASE_URL, SECRET, sample

NOT_A_REPLY = ["{}", "[]", "null", '"ok"', "", "<html>Sign in</html>", '{"results": "none', "[" * 5000]


class ProviderSuite:
    provider_class = None
    search_path = "/search"
    key_header = ("Authorization", f"Bearer {SECRET}")
    extra_settings = {}
    rows_at = ("results",)  # Where ok.json keeps its rows
    fields = ("url", "title", "content")  # A row's address, title and snippet
    empty_status = 200
    errors = ()  # (sample, status, outcome)

    @pytest.fixture(autouse=True)
    def _vendor(self, vendor):
        self.vendor = vendor
        vendor.reply(self.sample("ok.json"))

    def sample(self, name):
        return sample(f"{self.provider_class.id}/{name}")

    def provider(self, **settings):
        declared = self.provider_class.declared_settings()
        secrets = {name: SECRET for name, setting in declared.items() if setting.secret}
        return self.provider_class({"baseUrl": BASE_URL} | secrets | self.extra_settings | settings)

    def search(self, query="tides", settings=None, **options):
        return self.provider(**settings or {}).search(SearchOptions(query, **options))

    def sent(self, *args, **options):
        self.search(*args, **options)
        return self.vendor.sent

    def failure(self, body, status=200, headers=None, call=None):
        self.vendor.reply(body, status, headers)
        with pytest.raises(ProviderError) as raised:
            (call or self.search)()
        return raised.value

    def reply_with_rows(self, rows):
        body = holder = self.sample("ok.json")
        for key in self.rows_at[:-1]:
            holder = holder[key]
        holder[self.rows_at[-1]] = rows
        self.vendor.reply(body)

    def row(self, url, title="Title", snippet="Snippet"):
        return dict(zip(self.fields, (url, title, snippet), strict=True))

    def test_calls_its_own_path_under_the_base_url_with_the_key(self):
        self.search()
        assert self.vendor.last.url.partition("?")[0] == BASE_URL + self.search_path
        if self.key_header:
            assert self.vendor.last.headers[self.key_header[0]] == self.key_header[1]
            assert quote_plus(SECRET) not in self.vendor.last.url

    def test_is_available_only_with_its_required_settings(self):
        assert self.provider().is_available()
        assert not self.provider_class().is_available()

    def test_reads_the_sample_in_order(self):
        rows = self.sample("ok.json")
        for key in self.rows_at:
            rows = rows[key]
        rows = [row for row in rows if row.get("type") != "image"]
        hits = self.search().hits
        assert [hit.url for hit in hits] == [row[self.fields[0]] for row in rows]
        assert hits[0].title == rows[0][self.fields[1]]
        assert hits[0].snippet

    def test_the_charge_is_within_what_was_reserved(self):
        assert 0 <= (self.search().cost_usd or 0) <= self.provider().search_cost(10)

    def test_no_results_is_a_success(self):
        self.vendor.reply(self.sample("empty.json"), self.empty_status)
        assert self.search().hits == []

    def test_unset_options_are_not_sent(self):
        assert not [value for value in self.sent().values() if value in (None, "None", "", [])]

    @pytest.mark.parametrize(
        ("option", "feature", "value"),
        [("language", "language", "en"), ("region", "region", "US"), ("safeSearch", "safe_search", "strict")],
    )
    def test_an_option_is_sent_or_named_in_a_warning(self, option, feature, value):
        without = self.sent()
        warned = option in [notice.option for notice in self.search(**{feature: value}).notices]
        if getattr(self.provider().features, feature) is Support.NONE:
            assert warned
        if warned:
            assert self.vendor.sent == without
        else:
            other = {"language": "de", "region": "DE", "safe_search": "off"}[feature]
            assert self.vendor.sent != self.sent(**{feature: other})

    def test_a_malformed_row_costs_that_row_only(self):
        bad = [None, 7, {}, self.row(None), self.row("/goto?url=abc"), self.row("javascript:alert(1)")]
        self.reply_with_rows([self.row("https://a.example/", None, 5), *bad, self.row("https://b.example/")])
        found = self.search()
        assert [(hit.url, hit.title) for hit in found.hits] == [
            ("https://a.example/", "a.example"),
            ("https://b.example/", "Title"),
        ]
        assert found.row_count == 8
        assert "rows_dropped" in [notice.code for notice in found.notices]

    def test_nothing_but_malformed_rows_is_a_failure(self):
        self.reply_with_rows([self.row("/goto?url=abc")])
        with pytest.raises(ProviderError) as raised:
            self.search()
        assert raised.value.outcome is Outcome.BAD_REPLY

    def test_an_optional_field_of_the_wrong_type_costs_nothing(self):
        needed = (self.rows_at[0], "success", "search_metadata")
        for wrong in (None, 10**400, "text", [["x"], 1], {"total": "x"}):
            body = self.sample("ok.json")
            self.vendor.reply(body | {key: wrong for key in body if key not in needed})
            assert self.search().hits

    def test_text_is_cut_and_made_printable(self):
        self.reply_with_rows([self.row("https://a.example/", "A\x00 \ud800\n title", "word " * 34_000)])
        (hit,) = self.search().hits
        assert hit.title == "A title"
        assert 1990 < len(hit.snippet) <= 2000

    @pytest.mark.parametrize("body", NOT_A_REPLY, ids=lambda body: body[:12])
    def test_a_200_that_is_not_its_reply_is_a_failure(self, body):
        error = self.failure(body)
        assert (error.outcome, error.maybe_billed) == (Outcome.BAD_REPLY, True)

    def test_classifies_its_sample_errors(self):
        assert self.errors
        for name, status, outcome in self.errors:
            error = self.failure(self.sample(name), status)
            assert (name, error.outcome) == (name, outcome)
            assert str(error).startswith(self.provider_class.name)
            assert not error.detail.startswith("HTTP"), "The vendor's own words are lost."
            assert not error.maybe_billed

    @pytest.mark.parametrize("status", [302, 500, 503])
    def test_an_outage_is_unavailable(self, status):
        assert self.failure("<html>Oops</html>", status).outcome is Outcome.UNAVAILABLE

    def test_a_firewall_s_403_says_nothing_of_the_key(self):
        assert self.failure("<html>Blocked</html>", 403).outcome in (Outcome.REJECTED, Outcome.UNAVAILABLE)

    def test_a_429_carries_its_wait(self):
        error = self.failure("Slow down", 429, {"Retry-After": "12"})
        assert (error.outcome, error.retry_after) == (Outcome.RATE_LIMITED, 12)

    def test_a_failed_connection_quotes_neither_key_nor_query(self):
        error = self.failure(requests.ConnectionError(f"{BASE_URL}?api_key={SECRET}&q=tides"))
        assert error.outcome is Outcome.UNAVAILABLE
        assert "0123456789" not in str(error)
        assert "tides" not in str(error)
        assert error.__suppress_context__

    def test_an_echoed_key_reaches_no_result_or_error(self):
        if not any(setting.secret for setting in self.provider_class.own_settings):
            pytest.skip("It has no key.")
        self.reply_with_rows([self.row(f"https://a.example/?k={quote_plus(SECRET)}", SECRET, SECRET)])
        assert "0123456789" not in repr(self.search())
        for echo in (SECRET, SECRET.replace("/", "\\/")):
            name, status, _ = self.errors[0]
            text = self.sample(name)
            text = text if isinstance(text, str) else json.dumps(text)
            for word in ("(sample text)", "not accepted", "not found"):
                text = text.replace(word, f"{word} {echo}")
            message = str(self.failure(text, status))
            assert "[secret]" in message
            assert "0123456789" not in message


class ExtractorSuite(ProviderSuite):
    page_url = "https://example.com/guides/tide-tables"  # The page in extract-ok.json

    def extract(self, *urls, **settings):
        return self.provider(**settings).extract(urls or [self.page_url])

    def extracted(self, name, status=200):
        self.vendor.reply(self.sample(name), status)
        return self.extract()

    def test_extracts_the_sample_page_within_what_was_reserved(self):
        extracted = self.extracted("extract-ok.json")
        assert extracted.pages[self.page_url].content.startswith("# ")
        assert not extracted.failures
        assert (extracted.cost_usd or 0) <= self.provider().extract_cost(1)

    @pytest.mark.parametrize("body", NOT_A_REPLY, ids=lambda body: body[:12])
    def test_a_200_that_is_no_extraction_is_a_failure(self, body):
        assert self.failure(body, call=self.extract).outcome is Outcome.BAD_REPLY

    def test_extraction_reports_a_wrong_key(self):
        assert self.failure("Unauthorized", 401, call=self.extract).outcome is Outcome.BAD_KEY

    def test_a_403_for_a_page_is_not_held_against_the_key(self):
        self.vendor.reply({"success": False, "error": "This key may not fetch that site."}, 403)
        try:
            assert self.page_url in self.extract().failures
        except ProviderError as error:
            assert error.outcome is Outcome.REJECTED


class BatchExtractorSuite(ExtractorSuite):
    content_field = None

    def reply_with_pages(self, *rows):
        self.vendor.reply({"success": True, "results": rows})

    def page(self, url, text):
        return {"url": url, "title": "Title", self.content_field: text}

    def test_pages_are_matched_by_url_when_one_is_left_out(self):
        first, second, third = urls = [f"https://example.com/{n}" for n in range(3)]
        self.reply_with_pages(self.page(third, "Third"), self.page(first, "First"))
        extracted = self.extract(*urls)
        assert {url: page.content for url, page in extracted.pages.items()} == {
            first: "First",
            third: "Third",
        }
        assert list(extracted.failures) == [second]

    def test_a_page_keeps_the_url_as_it_was_asked_for(self):
        self.reply_with_pages(self.page("https://www.example.com/a/", "Text"))
        assert list(self.extract("http://Example.com/a#top").pages) == ["http://Example.com/a#top"]

    def test_a_malformed_page_costs_that_page_only(self):
        good, odd = "https://example.com/good", "https://example.com/odd"
        self.reply_with_pages(None, {}, self.page(7, "x"), self.page(odd, ["x"]), self.page(good, "Te\x00xt"))
        extracted = self.extract(odd, good)
        assert extracted.pages[good].content == "Text"
        assert list(extracted.failures) == [odd]
