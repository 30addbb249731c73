from typing import Any

from providers import (
    DomainLimits,
    Features,
    Found,
    Hit,
    Notice,
    Outcome,
    Paging,
    Provider,
    Request,
    Response,
    SearchOptions,
    Setting,
    Support,
    items,
)
from providers.locales import language_code

SAFE_SEARCH = {"off": 0, "moderate": 1, "strict": 2}
CHINESE = {"zh": "zh-CN", "zh-Hant": "zh-TW"}
COMMAND_MARKS = "!:<"  # A word that starts with one redirects, or picks engines, a language or a timeout
ENGINES_FAILED = "engines_failed"
MESSAGES = {
    403: "JSON is switched off. Add json to search.formats in the instance's settings.yml.",
    429: "its bot limiter refused the call. Switch the limiter off, or add this server to its pass list.",
}


class SearXNG(Provider):
    id = "searxng"
    name = "SearXNG"
    has_free_check = True
    own_settings = (
        Setting(
            "engines", "Engines", help="Names separated by commas. Blank uses the instance's own choice."
        ),
        Setting("categories", "Categories", help="Names separated by commas. Their engines are added."),
    )
    features = Features(
        paging=Paging.IRREGULAR,
        page_size=20,
        language=Support.NATIVE,
        region=Support.NATIVE,
        safe_search=Support.NATIVE,
        safe_search_is_best_effort=True,
        time_range=Support.NATIVE,
        file_type=Support.OPERATOR,
        include_domains=DomainLimits(Support.OPERATOR),
        exclude_domains=DomainLimits(Support.OPERATOR),
    )

    def locale(self, language: str | None, region: str | None) -> tuple[str | None, str | None]:
        """A country can only be the second half of a language."""
        primary, *subtags = (language or "").split("-")
        if len(primary) not in (2, 3):
            return None, None
        if country := region or next(
            (subtag for subtag in subtags if len(subtag) == 2 and subtag.isalpha()), None
        ):
            return f"{primary}-{country}", region
        return language_code(language or "", CHINESE) or primary, None

    def escape_query(self, query: str) -> str:
        words = query.split()
        text = " ".join(filter(None, (word.lstrip(COMMAND_MARKS) for word in words)))
        return text or " ".join(f'"{word}"' for word in words)

    def search(self, options: SearchOptions) -> Found:
        found = super().search(options)
        failed = next((notice for notice in found.notices if notice.code == ENGINES_FAILED), None)
        # Nothing at all, with engines failing, cannot be told from an outage. Later pages simply run out.
        if failed and not found.row_count and options.page == 1:
            error = self.failure(Outcome.UNAVAILABLE, failed.message)
            error.maybe_this_query = True  # Most instances always have an engine or two failing.
            raise error
        return found

    def search_request(self, options: SearchOptions) -> Request:
        params = {
            "q": options.query,
            "format": "json",
            "pageno": options.page,
            "language": options.language,
            "safesearch": SAFE_SEARCH.get(options.safe_search or ""),
            "time_range": options.time_range,
            "engines": self._names("engines"),
            "categories": self._names("categories"),
        }
        return Request(f"{self.base_url}/search", params=params, when_long="form")

    def parse_search(self, response: Response) -> Found:
        body = self.check(response)
        found = self.found(
            body["results"],
            self._read,
            related=body.get("suggestions"),
            total=body.get("number_of_results") or None,
        )
        if failed := items(body.get("unresponsive_engines")):
            names = ", ".join(str(pair[0]) for pair in failed if items(pair))
            found.notices.append(
                Notice(ENGINES_FAILED, self.message(f"Engines that did not answer: {names}."))
            )
        return found

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        # There is no key or balance: a 401 or 402 comes from a proxy in front of the instance.
        outcome = Outcome.UNAVAILABLE if response.status in (401, 402, 403) else None
        return outcome, MESSAGES.get(response.status) or response.json_object().get("error")

    def rate_limit_info(self) -> None:
        """A search without a query troubles no engine, and is refused in JSON only where JSON is on."""
        self.call(Request(f"{self.base_url}/search", params={"format": "json"}), self._parse_refusal)

    def _parse_refusal(self, response: Response) -> None:
        if response.status != 400 or "error" not in response.json_object():
            self.parse_search(response)

    def _names(self, setting: str) -> str | None:
        names = (name.strip().lower() for name in (self.settings[setting] or "").split(","))
        return ",".join(filter(None, names)) or None

    def _read(self, row: dict[str, Any]) -> Hit:
        # Its `score` has no upper bound and does not follow the order of the list, so it is left out.
        engines = items(row.get("engines"))
        return self.hit(
            row["url"],
            row.get("title"),
            row.get("content"),
            date=row.get("publishedDate"),
            metadata={"engines": engines} if engines else None,
        )
