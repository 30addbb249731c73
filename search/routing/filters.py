"""The options that hold on the results, whatever the vendor made of them."""

from providers import Hit, Notice, Provider, Support
from providers.dates import range_start
from providers.hosts import path_of
from providers.types import TIME_RANGE_DAYS
from search.domains import DomainFilter
from search.options import Search


def domain_filter(rules: DomainFilter, search: Search) -> DomainFilter:
    narrowed = rules.narrowed(search.include_domains, search.exclude_domains)
    return narrowed.narrowed([search.site]) if search.site else narrowed


class ResultFilter:
    def __init__(self, search: Search, domains: DomainFilter, provider: Provider) -> None:
        self.domains = domains.narrowed(provider.only_domains)
        self.notices = []
        self._ending = search.file_type and f".{search.file_type}"
        self._earliest = None
        if search.time_range != "all" and provider.features.time_range is not Support.NATIVE:
            self._earliest = range_start(TIME_RANGE_DAYS[search.time_range])
            message = (
                f"{provider.name} cannot search by date. Older results were removed; undated ones remain."
            )
            self.notices.append(Notice("option_partial", message, "timeRange"))

    def __bool__(self) -> bool:
        return bool(self.domains or self._ending or self._earliest)

    def passes(self, hit: Hit) -> bool:
        if self._earliest and hit.published and hit.published < self._earliest:
            return False
        if self._ending and not path_of(hit.url).lower().endswith(self._ending):
            return False
        return self.domains.permits(hit.host)
