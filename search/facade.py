"""The one way to a provider. Rules, limits, budgets and usage lie behind it, so no door can miss them.

Python code calls `search`, `extract` and `check_availability`. Doors use a `Gateway`, which takes bodies in
the REST API's form. Both raise the errors of `search.errors`.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.contrib.auth.models import User
from django.db import connection, transaction
from msgspec import UNSET
from msgspec.structs import replace

from search import metrics
from search.cascade.resolution import Resolved
from search.cascade.scope import Scope, user_scope
from search.errors import (
    PROVIDER_NOT_CONFIGURED,
    Forbidden,
    NoProviderError,
    SearchyardError,
)
from search.models import ApiKey, Work
from search.options import BatchBody, ExtractBody, Extraction, Search, SearchBody, WorkChoice
from search.replies import (
    ActiveProvider,
    Availability,
    BatchReply,
    ConnectionTest,
    ErrorReply,
    ExtractReply,
    SearchReply,
)
from search.routing import allowance, candidates, connection_test, sharing, threads
from search.routing.errand import Errand, milliseconds_since
from search.routing.extraction import Pages
from search.routing.results import fuse
from search.spend import usage
from search.spend.payer import Payer

NOTHING_ENABLED = (
    "No search provider is enabled. Enable a search plugin (e.g. Tavily, Linkup, Brave, Exa) in settings."
)
NOTHING_COMPLETE = "Search plugins are enabled but none have all required settings configured (e.g. API key)."


@dataclass(frozen=True)
class Gateway:
    """One caller's way in. `background` work yields to interactive searches on a paced key."""

    user: User
    api_key: ApiKey | None = None
    default_timeout_ms: int = 30_000
    background: bool = False
    called_off: Event | None = None  # Once it is set, calls that still wait for their slot are not made

    def check_availability(self, body: object) -> Availability:
        scope = self.scope(WorkChoice.parse(body).get("work_id"))
        if scope.usable:
            active = scope.usable[0].provider
            return Availability(available=True, active_provider=ActiveProvider(active.id, active.name))
        any_enabled = any(resolved.enabled for resolved in scope.providers.values())
        return Availability(available=False, message=NOTHING_COMPLETE if any_enabled else NOTHING_ENABLED)

    def search(self, body: object) -> SearchReply:
        started = time.monotonic()
        search = Search(**SearchBody.parse(body))
        scope = self.scope(search.work_id)
        sources = candidates.for_search(scope, search)
        self._count(1)
        return self._search(self._errand(scope, started, search.timeout_ms), search, sources, started)

    def search_batch(self, body: object) -> BatchReply:
        started = time.monotonic()
        options = BatchBody.parse(body)
        queries = options.pop("queries")
        searches = [Search(query, **options) for query in queries]
        scope = self.scope(searches[0].work_id)
        sources = candidates.for_search(scope, searches[0])
        self._count(len(searches))
        jobs = [(self._errand(scope, started, search.timeout_ms), search) for search in searches]

        def answer(job: tuple[Errand, Search]) -> SearchReply | ErrorReply:
            try:
                return self._search(*job, sources, time.monotonic())
            except SearchyardError as error:
                return replace(error.reply(), retry_after=error.retry_after or UNSET)

        replies = threads.side_by_side(answer, jobs)
        found = {reply.query: reply.results for reply in replies if isinstance(reply, SearchReply)}
        return BatchReply(
            searches=replies,
            results=fuse(found.items(), "queries"),
            duration=milliseconds_since(started),
            cost_usd=round(sum(errand.cost_usd for errand, _ in jobs), 6),
        )

    def extract(self, body: object) -> ExtractReply:
        started = time.monotonic()
        extraction = Extraction(**ExtractBody.parse(body))
        scope = self.scope(extraction.work_id)
        sources = candidates.for_extraction(scope, extraction.provider)
        self._count(1)
        errand = self._errand(scope, started, extraction.timeout_ms)
        pages = Pages(errand, extraction.urls, extraction.max_characters).fetch(sources)
        if error := pages.error:
            raise error
        return ExtractReply(
            results=pages.results,
            failed=pages.failed,
            duration=milliseconds_since(started),
            cost_usd=errand.cost_usd,
            attempts=pages.attempts,
        )

    def test_connection(self, scope: Scope, provider_id: str) -> ConnectionTest:
        """Test a provider as `scope` resolves it. It need not be switched on: a key is tested before that."""
        source = scope.providers[provider_id]
        if not source.configured or (source.is_withheld and scope.user_id):
            raise NoProviderError(PROVIDER_NOT_CONFIGURED)
        self._count(1)
        return connection_test.run(self._errand(scope, time.monotonic(), None), source)

    def scope(self, work_id: UUID | None) -> Scope:
        """A key that is bound to a work always searches in it."""
        bound = self.api_key.work_id if self.api_key else None
        if bound and work_id not in (None, bound):
            raise Forbidden("This API key is bound to another work.")
        if not self.user.is_active:
            raise Forbidden("This user is deactivated.")
        return user_scope(self.user, bound or work_id)

    def _search(
        self, errand: Errand, search: Search, sources: Sequence[Resolved], started: float
    ) -> SearchReply:
        reply = sharing.answer_once(errand, search, sources)
        if reply.cached:
            key_source = errand.scope.providers[reply.provider_id].key_source
            usage.count_cache_hit(usage.Account(errand.payer, reply.provider_id, key_source.value))
            metrics.count_cache_hit(reply.provider_id)
        reply.duration = milliseconds_since(started)
        return reply

    def _count(self, searches: int) -> None:
        allowance.take(self.user.pk, searches, background=self.background)

    def _errand(self, scope: Scope, started: float, timeout_ms: int | None) -> Errand:
        payer = Payer(self.user.pk, scope.work_id, self.api_key.pk if self.api_key else None)
        deadline = started + (timeout_ms or self.default_timeout_ms) / 1000
        return Errand(
            scope,
            payer,
            deadline,
            chose_deadline=bool(timeout_ms),
            background=self.background,
            called_off=self.called_off,
        )


class Options(TypedDict, total=False):
    max_results: int
    page: int
    include_domains: Sequence[str]
    exclude_domains: Sequence[str]
    site: str
    language: str
    region: str
    safe_search: str
    time_range: str
    file_type: str
    strategy: str
    include_content: bool
    cache: bool
    timeout_ms: int


def search(
    query: str,
    *,
    user: User,
    work: Work | UUID | None = None,
    provider: str | None = None,
    **options: Unpack[Options],
) -> SearchReply:
    return _gateway(user).search(_body(work, query=query, provider=provider, **options))


def extract(
    urls: Sequence[str],
    *,
    user: User,
    work: Work | UUID | None = None,
    provider: str | None = None,
    max_characters: int | None = None,
    timeout_ms: int | None = None,
) -> ExtractReply:
    return _gateway(user).extract(
        _body(work, urls=urls, provider=provider, max_characters=max_characters, timeout_ms=timeout_ms)
    )


def check_availability(*, user: User, work: Work | UUID | None = None) -> Availability:
    return Gateway(user).check_availability(_body(work))


def _gateway(user: User) -> Gateway:
    if connection.in_atomic_block:
        try:
            with transaction.atomic(durable=True):  # Django's own check, which lets a TestCase through.
                pass
        except RuntimeError:
            raise RuntimeError("Search outside a transaction: a rollback would lose what it spent.") from None
    return Gateway(user)


def _body(work: Work | UUID | None, **fields: Any) -> dict[str, Any]:
    body = {"workId": work.pk if isinstance(work, Work) else work}
    for name, value in fields.items():
        first, *rest = name.split("_")
        body[first + "".join(map(str.title, rest))] = value
    return body
