"""What is common to the vendors that pass a search on to Google."""

import re
from dataclasses import replace

import pycountry

from providers import DomainLimits, Features, Paging, Support, codes

LANGUAGES = codes(
    "af ak am ar az be bg bn br bs ca co cs cy da de ee el en eo es es-419 et eu fa fi fil:tl fo fr fy ga gd "
    "gl gn gu ha he:iw hi hr ht hu hy ia id ig is it ja jv:jw ka kg kk km kn ko ku ky la lg ln lo lt lv "
    "mg mi mk ml mn mr ms mt nb:no ne nl nn no ny oc om or pa pl ps pt pt-BR:pt-br pt-PT:pt-pt qu rm rn ro "
    "ru rw sd si sk sl sn so sq sr st su sv sw ta te tg th ti tk tl tn to tr tt tw ug uk ur uz vi wo xh yi "
    "yo zh:zh-cn zh-Hant:zh-tw zu"
)
_TOO_NEW = {"BL", "BQ", "CW", "MF", "SS", "SX"}  # The vendors' country lists predate them
COUNTRIES = {c.alpha_2: c.alpha_2.lower() for c in pycountry.countries if c.alpha_2 not in _TOO_NEW}

# An engine's own result pages, read by a vendor. The query travels in a URL, which bounds its length.
RESULT_PAGES = Features(
    paging=Paging.FIXED,
    max_query_characters=600,
    language=Support.NATIVE,
    region=Support.NATIVE,
    safe_search=Support.NATIVE,
    time_range=Support.NATIVE,
    file_type=Support.OPERATOR,
    include_domains=DomainLimits(Support.OPERATOR),
    exclude_domains=DomainLimits(Support.OPERATOR),
)
FEATURES = replace(RESULT_PAGES, max_query_words=32)  # Google ignores the rest, operators included

_REDIRECT = re.compile(r"https?://(?:www\.)?google\.[a-z.]+/goto\?")


def direct_link(link: str) -> str:
    """Raises for one of Google's opaque redirects, which hides the host that filters must judge."""
    if _REDIRECT.match(link):
        raise ValueError("Not the page's own address.")
    return link


def recency(time_range: str | None) -> str | None:
    """The value of `tbs`."""
    return time_range and f"qdr:{time_range[0]}"
