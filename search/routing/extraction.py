"""Pages fetched by providers, side by side. This server never fetches one itself."""

from collections.abc import Sequence

from providers import Extracted
from providers.hosts import host_of_url
from search.cascade.resolution import Resolved
from search.errors import SearchyardError
from search.replies import Attempt, ExtractedPage, FailedPage
from search.routing import threads
from search.routing.errand import Errand
from search.routing.failure import failure_of
from search.routing.turn import Kind, Turn


class Pages:
    """URLs whose call failed go on to the next provider; a page's own failure stands."""

    def __init__(self, errand: Errand, sources: Sequence[Resolved], urls: Sequence[str], limit: int) -> None:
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
        for source in sources:
            if self.unanswered:
                self._ask(errand, source, is_last=source is sources[-1])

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

    def _ask(self, errand: Errand, source: Resolved, *, is_last: bool) -> None:
        provider, size = source.provider, source.provider.urls_per_extraction
        chunks = [self.unanswered[start : start + size] for start in range(0, len(self.unanswered), size)]
        jobs = [(Turn(errand, source, is_last=is_last), urls) for urls in chunks]

        def extract(job: tuple[Turn, list[str]]) -> Extracted | None:
            turn, urls = job
            bound = provider.extract_cost(len(urls))
            return turn.take(lambda _: turn.call(Kind.EXTRACT, bound, lambda: provider.extract(urls)))

        self.unanswered = []
        for (turn, urls), extracted in zip(jobs, threads.side_by_side(extract, jobs), strict=True):
            self._turns.append(turn)
            if extracted is None:
                self.unanswered += urls
                self._failures.update(dict.fromkeys(urls, str(turn.setback)))
                continue
            self.used.append(source)
            self._failures.update(extracted.failures)
            for url, page in extracted.pages.items():
                truncated = page.truncated or len(page.content) > self._limit
                self._pages[url] = ExtractedPage(
                    url, page.title, page.content[: self._limit], truncated, source.id
                )
