"""Domain filters, which these formats let carry a path: example.com/docs."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import unquote

from providers.hosts import path_of
from search.domains import DomainSet, parse_domain
from search.doors.compat.fields import Mapped
from search.doors.compat.translation import Effect
from search.options import MAX_DOMAINS
from search.replies import Result
from search.validation import ListOf, Parsed

_HOST_AND_PATH = re.compile(r"(?:https?://)?+([^/]*+)/?([^*?]*+)[*/]*", re.IGNORECASE)


def site_list(convert: Callable[[Sequence[str]], Effect], *, signed: bool = False, **options: Any) -> Mapped:
    """Entries reach `convert` as `host/path`, after a `-` if they are `signed` and had one."""

    def parse(entry: str) -> str | None:
        if not entry:
            return ""
        sign = "-" if signed and entry.startswith("-") else ""
        match = _HOST_AND_PATH.fullmatch(entry.removeprefix(sign).strip())
        host = match and parse_domain(match[1])
        return f"{sign}{host}/{_path('://h/' + match[2])}" if match and host else None

    entry = Parsed(parse, "a host, or a host and a plain path such as example.com/docs", allow_blank=True)
    return Mapped(ListOf(entry, 0, MAX_DOMAINS), lambda entries: convert([*filter(None, entries)]), **options)


def site_filter(included: Sequence[str] = (), excluded: Sequence[str] = ()) -> Effect:
    """Hosts go to the gateway. Paths can only be held on its results."""
    effect = Effect()
    if included:
        effect.options["includeDomains"] = [entry.partition("/")[0] for entry in included]
    if excluded:
        effect.options["excludeDomains"] = [entry[:-1] for entry in excluded if entry.endswith("/")]
    if not all(entry.endswith("/") for entry in (*included, *excluded)):
        effect.keeps = lambda result: (
            (not included or _is_in(result, included)) and not _is_in(result, excluded)
        )
        effect.warning = "Paths were applied to the results afterwards, so there may be fewer."
    return effect


def _path(url: str) -> str:
    return unquote(path_of(url)).rstrip("/").lower()


def _is_in(result: Result, entries: Sequence[str]) -> bool:
    place = f"{_path(result.url)}/"
    parts = (entry.partition("/") for entry in entries)
    hosts = DomainSet(host for host, _, path in parts if not path or place.startswith(f"{path}/"))
    return hosts.covers(result.source)
