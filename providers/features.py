"""What a vendor's search can do. Fitting, paging and the docs' feature matrix all read this."""

from dataclasses import dataclass
from enum import Enum


class Support(Enum):
    NATIVE = "native"
    OPERATOR = "operator"
    NONE = "none"


class Paging(Enum):
    NONE = "none"  # One page, as large as we ask
    SIZED = "sized"  # Numbered pages, as large as we ask
    FIXED = "fixed"  # Numbered pages of about `page_size` rows
    IRREGULAR = "irregular"  # Numbered pages of any size


@dataclass(frozen=True)
class DomainLimits:
    support: Support = Support.NONE
    most: int = 10
    # These two describe a native list.
    joins_query: bool = False  # The vendor appends it to the query, so it counts towards the length
    or_operator: bool = False  # Operators stand in when it cannot take an entry, such as a bare suffix


@dataclass(frozen=True)
class Features:
    """Everything defaults to unsupported, so a forgotten option earns a warning and not silence."""

    paging: Paging = Paging.NONE
    page_size: int = 10  # The largest, or the usual one where we cannot choose
    max_pages: int = 100
    max_query_characters: int | None = None
    max_query_words: int | None = None
    language: Support = Support.NONE
    region: Support = Support.NONE
    safe_search: Support = Support.NONE
    safe_search_is_best_effort: bool = False
    time_range: Support = Support.NONE
    file_type: Support = Support.NONE
    include_domains: DomainLimits = DomainLimits()
    exclude_domains: DomainLimits = DomainLimits()
    combines_domain_lists: bool = True
    file_type_keyword: str = "filetype"
    or_keyword: str = "OR"

    @property
    def keeps_strict(self) -> bool:
        return self.safe_search is not Support.NONE and not self.safe_search_is_best_effort
