"""Domain filters and rules. A host covers its subdomains, and exclusion wins."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from providers.hosts import ascii_host

# More than any vendor takes in one call.
_MOST_SENT = 1500
_DECORATED = re.compile(r"(?:https?://)?(?:\*?\.)?([^/]*)/?", re.IGNORECASE)


def parse_domain(entry: str) -> str | None:
    """`https://WWW.Example.com/` and `*.example.com` are `example.com`. None for what is no host."""
    match = _DECORATED.fullmatch(entry.strip())
    host = match and ascii_host(match[1])
    if not host or host.isdigit() or host.startswith("-"):
        return None
    while host.startswith("www.") and host.count(".") > 1:
        host = host.removeprefix("www.")
    return host


def _suffixes(host: str) -> Iterator[str]:
    while host:
        yield host
        host = host.partition(".")[2]


class DomainSet:
    """Ordered domains, with look-ups whose time depends on the host and not on the set."""

    def __init__(self, domains: Iterable[str]) -> None:
        self.domains = dict.fromkeys(domains)

    def covers(self, host: str) -> bool:
        return any(suffix in self.domains for suffix in _suffixes(host))

    def within(self, domain: str) -> list[str]:
        """The part of this set that lies under `domain`."""
        return [domain] if self.covers(domain) else self._by_suffix.get(domain, [])

    @cached_property
    def _by_suffix(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for domain in self.domains:
            for suffix in _suffixes(domain):
                index[suffix].append(domain)
        return index

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(" ".join(self.domains).encode()).hexdigest()


@dataclass(frozen=True)
class DomainFilter:
    """A host must be in every allowed set and in no blocked one. The most recently added come first."""

    allowed: tuple[DomainSet, ...] = ()
    blocked: tuple[DomainSet, ...] = ()

    def narrowed(self, allowed: Sequence[str] = (), blocked: Sequence[str] = ()) -> "DomainFilter":
        """An empty list restricts nothing."""
        if not allowed and not blocked:
            return self
        return DomainFilter(
            (DomainSet(allowed), *self.allowed) if allowed else self.allowed,
            (DomainSet(blocked), *self.blocked) if blocked else self.blocked,
        )

    def __bool__(self) -> bool:
        return bool(self.allowed or self.blocked)

    def permits(self, host: str) -> bool:
        return all(domains.covers(host) for domains in self.allowed) and not self._blocks(host)

    @property
    def permits_nothing(self) -> bool:
        return bool(self.allowed) and not self.to_include

    @cached_property
    def to_include(self) -> tuple[str, ...]:
        """What the allowed sets have in common, for a vendor's include list."""
        if not self.allowed:
            return ()
        common: Iterable[str] = self.allowed[0].domains
        for domains in self.allowed[1:]:
            common = chain.from_iterable(map(domains.within, common))
        return _first(domain for domain in common if not self._blocks(domain))

    @cached_property
    def to_exclude(self) -> tuple[str, ...]:
        return _first(chain.from_iterable(domains.domains for domains in self.blocked))

    @property
    def digests(self) -> list[list[str]]:
        return [[domains.digest for domains in sets] for sets in (self.allowed, self.blocked)]

    def _blocks(self, host: str) -> bool:
        return any(domains.covers(host) for domains in self.blocked)


def _first(domains: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(islice(domains, _MOST_SENT)))
