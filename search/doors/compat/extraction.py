from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from providers.hosts import host_of_url
from search.facade import Gateway
from search.replies import ExtractedPage, FailedPage


def extract_each(
    gateway: Gateway, urls: Sequence[str], **options: Any
) -> tuple[list[ExtractedPage], list[FailedPage]]:
    """Pages by URL exactly as requested. Unlike in our own format, what is no URL fails alone."""
    good = [url.strip() for url in urls if host_of_url(url.strip())]
    outcomes: dict[str, ExtractedPage | FailedPage] = {}
    if good:
        reply = gateway.extract({"urls": good, **options})
        outcomes |= {page.url: page for page in reply.results}
        outcomes |= {page.url: page for page in reply.failed}
    not_a_url = FailedPage("", "This is not an absolute http(s) URL.")
    each = [replace(outcomes.get(url.strip(), not_a_url), url=url) for url in dict.fromkeys(urls)]
    return (
        [page for page in each if isinstance(page, ExtractedPage)],
        [page for page in each if isinstance(page, FailedPage)],
    )
