"""Gets one page of the filtered list from a vendor, however that vendor pages."""

from math import ceil

from msgspec import Struct

from providers import Found, Hit, Notice, Paging, SearchOptions
from providers.hosts import page_identity
from search.domains import DomainFilter
from search.options import Search
from search.routing.filters import ResultFilter
from search.routing.turn import SETBACKS, Kind, Turn

DEPTH = 100
EXTRA_CALLS = 2


class Slice(Struct):
    hits: list[Hit]
    skipped: int  # How many results lie before it
    has_more: bool
    notices: list[Notice]
    first_reply: Found | None = None
    is_whole: bool = True  # False where a later call failed


def read_page(turn: Turn, search: Search, domains: DomainFilter) -> Slice:
    return _Reader(turn, search, domains).read()


class _Reader:
    def __init__(self, turn: Turn, search: Search, domains: DomainFilter) -> None:
        self.turn = turn
        self.provider = turn.provider
        self.features = turn.provider.features
        self.search = search
        self.filter = ResultFilter(search, domains, turn.provider)
        self.size: int = search.max_results or turn.provider.settings["maxResults"]
        self.start = (search.page - 1) * self.size
        self.end = min(self.start + self.size, DEPTH)
        self.hits: list[Hit] = []
        self.seen: set[str] = set()
        self.replies: list[Found] = []
        self.passed_over = 0  # Results before the first vendor page that was read
        self.vendor_has_more = True
        self.can_go_on = True

    def read(self) -> Slice:
        if self.filter.domains.permits_nothing:
            message = "The domain filters and rules have no host in common, so nothing can match."
            return self._nothing(Notice("no_permitted_domain", message, "includeDomains"))
        if self.start >= DEPTH:
            return self._nothing(Notice("limit_reached", f"Results end {DEPTH} deep.", "page"))
        try:
            is_direct = self._fetch_page()
        except SETBACKS as setback:
            # What was paid for is worth more than an error, if it reaches this page at all.
            if not self._page():
                raise
            return self._slice(False, Notice("incomplete", f"This page is short. {setback}"), is_whole=False)
        return self._finish(is_direct)

    def _fetch_page(self) -> bool:
        """Returns whether the page was reached directly, without reading those before it."""
        paging, largest = self.features.paging, self.features.page_size
        if paging is Paging.NONE:
            self._fetch_ever_larger()
            return False
        count = min(self.size, largest) if paging is Paging.SIZED else largest
        last_page = ceil(self.end / count)
        lines_up = paging is not Paging.IRREGULAR and self.size % count == 0
        if lines_up and not self.filter and last_page <= self.features.max_pages:
            self.passed_over = self.start
            self._fetch_pages(self.start // count + 1, last_page, count)
            # Past the vendor's last small page, its larger ones are read from the start.
            self.can_go_on = self.end < self.features.max_pages * largest
            return True
        self._fetch_pages(1, ceil(self.end / largest) + EXTRA_CALLS, largest)
        return False

    def _fetch_pages(self, first: int, last: int, count: int) -> None:
        for page in range(first, min(last, self.features.max_pages) + 1):
            seen_before = len(self.seen)
            self._fetch(count, page)
            if len(self.seen) == seen_before and self.features.paging is Paging.IRREGULAR:
                self.vendor_has_more = False  # It has begun to repeat itself.
            self.can_go_on = page < self.features.max_pages
            if self._has_enough() or not self.vendor_has_more:
                return

    def _fetch_ever_larger(self) -> None:
        largest, price = self.features.page_size, self.provider.search_cost
        count = min(self.end, largest)
        # Rows to spare, where they are free: for the filter to remove, or to show that there are more.
        roomy = min(self.end * 2 if self.filter else self.end + 1, largest)
        if price(roomy) <= price(count):
            count = roomy
        for _ in range(1 + EXTRA_CALLS):
            self._fetch(count, 1)
            self.can_go_on = count < largest
            if self._has_enough() or not (self.vendor_has_more and self.can_go_on):
                return
            count = min(count * 3, largest)

    def _fetch(self, count: int, page: int) -> None:
        search, domains = self.search, self.filter.domains
        options = SearchOptions(
            search.query,
            count,
            page,
            search.language,
            search.region,
            search.safe_search,
            None if search.time_range == "all" else search.time_range,
            search.file_type,
            domains.to_include,
            domains.to_exclude,
        )
        found = self.turn.call(
            Kind.SEARCH, self.provider.search_cost(count), lambda: self.provider.search(options)
        )
        self.replies.append(found)
        is_filtered = bool(self.filter)
        for hit in found.hits:
            identity = page_identity(hit.url)
            if identity not in self.seen:
                self.seen.add(identity)
                if not is_filtered or self.filter.passes(hit):
                    self.hits.append(hit)
        chose_size = self.features.paging in (Paging.NONE, Paging.SIZED)
        looks_full = found.row_count >= (count if chose_size else 1)
        self.vendor_has_more = (
            looks_full if found.has_more is None else found.has_more and found.row_count > 0
        )

    def _has_enough(self) -> bool:
        return self.passed_over + len(self.hits) >= self.end

    def _page(self) -> list[Hit]:
        return self.hits[self.start - self.passed_over : self.end - self.passed_over]

    def _finish(self, is_direct: bool) -> Slice:
        has_spare_hits = self.passed_over + len(self.hits) > self.end
        if not has_spare_hits and not self.vendor_has_more:
            return self._slice(False)
        if self.end == DEPTH:
            return self._slice(False, Notice("limit_reached", f"Results end {DEPTH} deep.", "page"))
        # Read directly, a page that the vendor sent short is still followed by the next one.
        if has_spare_hits or (self.can_go_on and (is_direct or self._has_enough())):
            return self._slice(True)
        if self.can_go_on:
            message = (
                f"Too few results passed the filters within {EXTRA_CALLS} further calls; there may be more."
            )
        else:
            message = f"{self.provider.name} gives no results beyond these for one query."
        return self._slice(False, Notice("limit_reached", message, "maxResults"))

    def _slice(self, has_more: bool, *notices: Notice, is_whole: bool = True) -> Slice:
        vendors = [notice for found in self.replies for notice in found.notices]
        every = list(dict.fromkeys([*vendors, *self.filter.notices, *notices]))
        return Slice(self._page(), self.start, has_more, every, self.replies[0], is_whole)

    def _nothing(self, notice: Notice) -> Slice:
        return Slice([], self.start, False, [notice])
