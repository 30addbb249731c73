"""A search that the cache could not answer, from the providers' turns to the finished reply."""

import time
from collections.abc import Sequence

from msgspec import Struct

from providers import Notice
from providers.hosts import host_of_url
from search.cascade.resolution import Resolved
from search.domains import DomainFilter
from search.errors import NoProviderError
from search.options import DEFAULT_PAGE_CHARACTERS, Search
from search.replies import SearchReply
from search.routing import candidates, latency, strategies
from search.routing.errand import Errand
from search.routing.extraction import Pages
from search.routing.failure import failure_of
from search.routing.filters import domain_filter
from search.routing.paging import Slice, read_page
from search.routing.results import fuse, to_results
from search.routing.turn import Skip, Turn


class Answer(Struct):
    reply: SearchReply
    cache_seconds: int
    is_whole: bool  # False where a failed call, a budget or the deadline cut it short


def ask_providers(
    errand: Errand, search: Search, sources: Sequence[Resolved], stalled: Resolved | None = None
) -> Answer:
    domains = domain_filter(errand.scope.rules, search)

    def read(turn: Turn) -> Slice:
        if search.safe_search == "strict" and not turn.provider.features.keeps_strict:
            raise Skip(f"{turn.provider.name} cannot keep safeSearch strict.")
        if turn.source is stalled:
            raise Skip(f"An identical search is still waiting for {turn.provider.name}.")
        started = time.monotonic()
        page = read_page(turn, search, domains)
        if page.first_reply:
            latency.note(turn.source, "search", time.monotonic() - started)
        return page

    turns = strategies.Turns(errand, sources, read)
    answers = {"failover": turns.failover, "fastest": turns.fastest, "fusion": turns.fusion}[
        search.strategy
    ]()
    if not answers:
        raise failure_of(turns.taken)

    reply = _reply(search, domains, answers)
    reply.attempts = [turn.attempt() for turn in turns.taken]
    if search.page > 1 and answers[0][0] is not turns.taken[0]:
        message = f"{reply.provider} answered this page, so it may repeat or skip results of earlier ones."
        reply.warnings.append(Notice("provider_changed", message, "page"))
    if search.strategy != "failover" and len(sources) == 1:
        message = f"Only {reply.provider} may answer, so {search.strategy} made no difference."
        reply.warnings.append(Notice("option_ignored", message, "strategy"))

    used = [turn.source for turn, _ in answers]
    is_whole = all(page.is_whole for _, page in answers)
    if search.include_content and reply.results and (pages := _add_content(errand, search, reply)):
        used += pages.used
        is_whole = is_whole and not pages.unanswered
    reply.cost_usd = errand.cost_usd
    lacks_a_voice = search.strategy == "fusion" and len(answers) < min(
        len(sources), strategies.FUSED_PROVIDERS
    )
    cache_seconds = min(source.provider.settings["cacheSeconds"] for source in used)
    return Answer(reply, 0 if lacks_a_voice else cache_seconds, is_whole)


def _reply(search: Search, domains: DomainFilter, answers: list[tuple[Turn, Slice]]) -> SearchReply:
    turn, page = answers[0]
    reply = SearchReply(provider=turn.provider.name, provider_id=turn.source.id, query=search.query)
    reply.warnings = list(dict.fromkeys(notice for _, page in answers for notice in page.notices))
    if found := page.first_reply:
        reply.related_searches = found.related
        # The vendor's total and its side blocks take no notice of the domain filters.
        reply.total_results = None if domains else found.total
        reply.metadata = _permitted_blocks(found.metadata, domains) if domains else found.metadata
    if search.strategy == "fusion":
        lists = [(turn.source.id, to_results(page.hits, 0)) for turn, page in answers]
        reply.results = fuse(lists, "providers")[: search.max_results or turn.provider.settings["maxResults"]]
        reply.total_results = None
    else:
        reply.results = to_results(page.hits, page.skipped)
        reply.has_more = page.has_more
        reply.next_page = search.page + 1 if page.has_more else None
    return reply


def _permitted_blocks(blocks: dict[str, object], domains: DomainFilter) -> dict[str, object]:
    def is_permitted(value: object) -> bool:
        if isinstance(value, dict | list):
            return all(map(is_permitted, value.values() if isinstance(value, dict) else value))
        host = isinstance(value, str) and host_of_url(value)
        return not host or domains.permits(host)

    return {
        name: list(filter(is_permitted, block)) if isinstance(block, list) else block
        for name, block in blocks.items()
        if isinstance(block, list) or is_permitted(block)
    }


def _add_content(errand: Errand, search: Search, reply: SearchReply) -> Pages | None:
    for result in reply.results:
        result.content = None
    named_extracts = search.provider and errand.scope.providers[search.provider].provider.urls_per_extraction
    try:
        sources = candidates.for_extraction(errand.scope, search.provider if named_extracts else None)
    except NoProviderError as error:
        reply.warnings.append(Notice("option_ignored", error.message, "includeContent"))
        return None
    pages = Pages(errand, [result.url for result in reply.results], DEFAULT_PAGE_CHARACTERS).fetch(sources)
    contents = {page.url: page.content for page in pages.results}
    for result in reply.results:
        result.content = contents.get(result.url)
    reply.warnings += [
        Notice("content_missing", f"{page.url}: {page.message}", "includeContent") for page in pages.failed
    ]
    return pages
