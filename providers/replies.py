"""Reading a vendor's reply: rows into clean results, and failures into outcomes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from providers.dates import parse_date
from providers.errors import Outcome, ProviderError
from providers.hosts import host_of_url
from providers.text import LARGEST_NUMBER, Markup, plain_line, printable_json
from providers.transport import Response
from providers.types import Extracted, Found, Hit, Notice, Page

MAX_TITLE_LENGTH = 500
MAX_SNIPPET_LENGTH = 2000
# What a parser raises when a reply is not in the shape that it expects.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
# 403 is not here: one query or URL can earn it from a firewall, and that must not rest a shared key.
_OUTCOME_OF_STATUS = {
    401: Outcome.BAD_KEY,
    402: Outcome.OUT_OF_CREDIT,
    404: Outcome.UNAVAILABLE,
    405: Outcome.UNAVAILABLE,
    408: Outcome.TIMEOUT,
    429: Outcome.RATE_LIMITED,
    504: Outcome.TIMEOUT,
}


class ReplyReader:
    """The half of `Provider` that parsers call."""

    name: ClassVar[str]
    title_markup: ClassVar[Markup] = "text"
    snippet_markup: ClassVar[Markup] = "text"

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        """A failed reply's outcome (None: go by its status) and the vendor's message."""
        return None, response.json_object().get("error")

    def check(self, response: Response) -> Any:
        """The JSON of a 2xx reply. Any other raises."""
        if not response.ok:
            raise self.error(response)
        return response.json()

    def error(self, response: Response) -> ProviderError:
        try:
            outcome, message = self.classify(response)
        except MALFORMED:
            outcome, message = None, None
        usual = Outcome.REJECTED if 400 <= response.status < 500 else Outcome.UNAVAILABLE
        return ProviderError(
            outcome or _OUTCOME_OF_STATUS.get(response.status, usual),
            message if isinstance(message, str) and message else f"HTTP {response.status}.",
            status=response.status,
            retry_after=response.retry_after(),
        )

    def found(self, rows: object, read: Callable[[Any], Hit | None], **facts: Any) -> Found:
        """Read each row, dropping the malformed; `read` returns None for a row that is no web result."""
        if not isinstance(rows, list):
            raise TypeError("The results are not a list.")
        hits, malformed = [], 0
        for row in rows:
            try:
                if hit := read(row):
                    hits.append(hit)
            except MALFORMED:
                malformed += 1
        if malformed and not hits:
            detail = "no result has a usable address."
            raise ProviderError(Outcome.BAD_REPLY, detail, maybe_billed=True, maybe_this_query=True)
        found = Found(hits, len(rows), **facts)
        found.has_more = found.has_more if isinstance(found.has_more, bool) else None
        found.cost_usd = number(found.cost_usd)
        found.total = None if (total := number(found.total)) is None else int(total)
        found.related = [
            line for text in items(found.related) if (line := plain_line(text, MAX_TITLE_LENGTH))
        ]
        found.metadata = printable_json(found.metadata)
        if malformed:
            message = f"{self.name} sent {malformed} result(s) without a usable address; they were left out."
            found.notices.append(Notice("rows_dropped", message))
        return found

    def hit(
        self,
        url: Any,
        title: object,
        snippet: object,
        *,
        score: object = None,
        date: object = None,
        favicon: object = None,
        metadata: dict[str, Any] | None = None,
    ) -> Hit:
        """A row's raw values, cleaned. Only a bad `url` makes the row malformed."""
        url = url.strip().replace(" ", "%20")
        host = host_of_url(url)
        if host is None:
            raise ValueError("Not an absolute http(s) URL.")
        return Hit(
            url,
            host,
            plain_line(title, MAX_TITLE_LENGTH, self.title_markup) or host,
            plain_line(snippet, MAX_SNIPPET_LENGTH, self.snippet_markup),
            number(score),
            parse_date(date),
            favicon if isinstance(favicon, str) and host_of_url(favicon) else None,
            printable_json(metadata) if metadata else {},
        )

    def extracted(
        self, rows: object, read: Callable[[Any], tuple[str, Page | str | None]], cost_usd: object = None
    ) -> Extracted:
        """`read` gives a row's URL, with its page or the reason for none. A malformed row is passed over."""
        if not isinstance(rows, list):
            raise TypeError("The pages are not a list.")
        extracted = Extracted(cost_usd=number(cost_usd))
        for row in rows:
            with suppress(*MALFORMED):
                url, page = read(row)
                if isinstance(page, Page):
                    extracted.pages[url.strip()] = page
                else:
                    extracted.failures[url.strip()] = page or ""
        return extracted

    def refused(self, response: Response, urls: Sequence[str]) -> Extracted:
        """A failed extraction: the pages' own failure, unbilled, if it is `rejected`. Any other raises."""
        error = self.error(response)
        if error.outcome is not Outcome.REJECTED:
            raise error
        return Extracted(failures=dict.fromkeys(urls, error.detail), cost_usd=0)


def number(value: object) -> float | None:
    """A vendor's figure, if it is a finite number and not negative."""
    if isinstance(value, (int, float)) and not isinstance(value, bool) and 0 <= value < LARGEST_NUMBER:
        return value
    return None


def figure(text: str | None) -> float | None:
    """The same, from a header."""
    try:
        value = float(text or "")
    except ValueError:
        return None
    return number(int(value) if value.is_integer() else value)


def dig(value: Any, *keys: str) -> Any:
    """An optional field of nested objects: None where any step is missing or is no object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: object) -> list[Any]:
    """An optional list: empty when it is anything else."""
    return value if isinstance(value, list) else []
