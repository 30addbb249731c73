"""Pages fetched by providers, side by side. This server never fetches one itself."""

from collections.abc import Sequence

from providers import Extracted
from providers.hosts import host_of_url
from search.cascade.resolution import Resolved
from search.errors import BudgetExceeded, SearchyardError
from search.replies import Attempt, ExtractedPage, FailedPage
from search.routing import threads
from search.routing.errand import Errand
from search.routing.failure import failure_of
from search.routing.turn import Kind, Turn


class Pages:
    """URLs whose call failed go on to the next provider; a page's own failure stands."""

    def __init__(self, errand: Errand, urls: Sequence[str], limit: int) -> None:
        self._errand = errand
        self._urls = list(dict.fromkeys(urls))
        self._limit = limit
        self._turns: list[Turn] = []
        self._pages: dict[str, ExtractedPage] = {}
        self._failures = {
            url: "The domain rules do not permit this host."
            for url in self._urls
            if not errand.scope.rules.permits(host_of_url(url) or "")
        }
        self.used: list[Resolved] = []
        self.unanswered = [url for url in self._urls if url not in self._failures]

    def fetch(self, sources: Sequence[Resolved]) -> "Pages":
        for source in sources:
            urls, self.unanswered = self.unanswered, []
            while urls:
                urls = self._ask(source, urls, is_last=source is sources[-1])
        return self

    @property
    def results(self) -> list[ExtractedPage]:
        return [self._pages[url] for url in self._urls if url in self._pages]

    @property
    def failed(self) -> list[FailedPage]:
        return [FailedPage(url, self._failures[url]) for url in self._urls if url not in self._pages]

    @property
    def attempts(self) -> list[Attempt]:
        return [turn.attempt() for turn in self._turns]

    @property
    def error(self) -> SearchyardError | None:
        """Set when providers were asked and none answered at all."""
        return failure_of(self._turns) if self._turns and not self.used else None

    def _ask(self, source: Resolved, urls: list[str], *, is_last: bool) -> list[str]:
        """Returns the URLs to ask for again: those that found the budget full of their siblings' bounds."""
        provider, size = source.provider, source.provider.urls_per_extraction
        chunks = [urls[start : start + size] for start in range(0, len(urls), size)]
        jobs = [(Turn(self._errand, source, is_last=is_last), chunk) for chunk in chunks]

        def extract(job: tuple[Turn, list[str]]) -> Extracted | None:
            turn, sent = job[0], [*dict.fromkeys(map(_as_sent, job[1]))]
            bound = provider.extract_cost(len(sent))
            return turn.take(lambda _: turn.call(Kind.EXTRACT, bound, lambda: provider.extract(sent)))

        replies = threads.side_by_side(extract, jobs)
        again = []
        for (turn, chunk), extracted in zip(jobs, replies, strict=True):
            if isinstance(turn.setback, BudgetExceeded) and any(replies):
                again += chunk
                continue
            self._turns.append(turn)
            if extracted:
                self._keep(source, chunk, extracted)
            else:
                self.unanswered += chunk
                self._failures.update(dict.fromkeys(chunk, str(turn.setback)))
        return again

    def _keep(self, source: Resolved, urls: list[str], extracted: Extracted) -> None:
        self.used.append(source)
        for url in urls:
            if page := extracted.pages.get(_as_sent(url)):
                truncated = page.truncated or len(page.content) > self._limit
                self._pages[url] = ExtractedPage(
                    url, page.title, page.content[: self._limit], truncated, source.id
                )
            else:
                self._failures[url] = extracted.failures[_as_sent(url)]


def _as_sent(url: str) -> str:
    return url.replace(" ", "%20")  # Some vendors refuse a whole list for one space.
