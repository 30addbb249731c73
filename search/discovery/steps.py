"""The four steps. Each does what the rows say is still to do, and stores every call as it finishes."""

from functools import partial

from django.conf import settings

from providers.text import plain_line
from search.discovery import chat, costs, items, prompts
from search.discovery.models import Page, Query, Run
from search.discovery.ranking import choose_pages
from search.discovery.shift import Shift, Stop
from search.errors import ProviderFailure
from search.options import MAX_URLS
from search.validation import quoted

_QUERIES_PER_REPLY = 20
_FRUITLESS_REPLIES = 2
_LONGEST_GENERATED_QUERY = 300
_SEARCHES_AT_ONCE = 20
_EXTRACTIONS_AT_ONCE = 5
_PAGE_CHARACTERS = 30_000


def take(shift: Shift) -> None:
    steps = {
        Run.Step.QUERIES: generate_queries,
        Run.Step.SEARCH: search,
        Run.Step.CONTENT: retrieve_content,
        Run.Step.ITEMS: extract_items,
    }
    order = list(steps)
    for step in order[order.index(Run.Step(shift.run.step)) :]:
        with shift.storing():
            shift.held.update(step=step)
        shift.end_outage()  # Each step waits for a different service.
        steps[step](shift)


def generate_queries(shift: Shift) -> None:
    run = shift.run
    known = {text.casefold(): text for text in run.queries.values_list("text", flat=True)}
    fruitless = 0
    while (wanted := run.max_queries - len(known)) > 0 and fruitless < _FRUITLESS_REPLIES:
        question = prompts.for_queries(run.prompt, min(wanted, _QUERIES_PER_REPLY), list(known.values()))
        try:
            entries = chat.ask(shift, question).entries
        except chat.NoAnswer as problem:
            shift.warn("model_failed", f"Query generation: {problem}")
            entries = []
        texts = [plain_line(entry, _LONGEST_GENERATED_QUERY) for entry in entries]
        new = list({t.casefold(): t for t in texts if t and t.casefold() not in known}.values())[:wanted]
        with shift.storing():
            Query.objects.bulk_create(Query(run=run, text=text) for text in new)
        known |= {text.casefold(): text for text in new}
        fruitless = 0 if new else fruitless + 1
    if not known:
        with shift.storing():
            run.queries.create(text=run.prompt)
            run.warn("few_queries", "The model gave no queries, so the prompt itself was searched.")
    elif wanted > 0:
        shift.warn("few_queries", f"The model gave only {len(known)} of {run.max_queries} queries.")


def search(shift: Shift) -> None:
    run = shift.run
    waiting = list(run.queries.filter(state=Query.State.WAITING))
    # One goes ahead alone, since its reply may say how fast the key can be used.
    for queries in (waiting[:1], waiting[1:]):
        shift.each(partial(_search, shift), queries, _SEARCHES_AT_ONCE)
    if not run.queries.filter(state=Query.State.DONE).exists():
        raise Stop("Every search failed. The warnings say why.")
    with shift.storing():
        choose_pages(run)


def _search(shift: Shift, query: Query) -> None:
    body = shift.run.options | {"query": query.text, "workId": shift.run.work_id}
    try:
        reply = shift.call(lambda gateway: gateway.search(body))
    except ProviderFailure as failure:
        query.state = Query.State.FAILED
        warnings = [("query_failed", f"{quoted(query.text)}: {failure.message}")]
    else:
        shift.charge(reply.cost_usd)
        query.state, query.result_count = Query.State.DONE, len(reply.results)
        query.results = [[result.url, result.title, result.snippet] for result in reply.results]
        warnings = [(notice.code, notice.message) for notice in reply.warnings]
    with shift.storing():
        query.save()
        for warning in warnings:
            shift.run.warn(*warning)


def retrieve_content(shift: Shift) -> None:
    run = shift.run
    waiting = run.pages.filter(content=Page.Content.WAITING)
    if not (pages := list(waiting)):
        return
    chosen = run.options.get("provider")
    extractor = costs.extractor(shift.gateway().scope(run.work_id), chosen)
    if extractor is None:
        with shift.storing():
            waiting.update(content=Page.Content.SNIPPET)
            run.warn("snippets_only", "No available provider extracts pages, so snippets stand in for them.")
        return
    # A batch is one call to the vendor, so each is stored as soon as it is paid for.
    size = min(extractor.urls_per_extraction, MAX_URLS)
    batches = [pages[start : start + size] for start in range(0, len(pages), size)]
    provider = chosen if chosen == extractor.id else None
    shift.each(partial(_retrieve, shift, provider), batches, _EXTRACTIONS_AT_ONCE)


def _retrieve(shift: Shift, provider: str | None, pages: list[Page]) -> None:
    urls = [page.url for page in pages]
    body = {
        "urls": urls,
        "workId": shift.run.work_id,
        "provider": provider,
        "maxCharacters": _PAGE_CHARACTERS,
    }
    try:
        reply = shift.call(lambda gateway: gateway.extract(body))
    except ProviderFailure as failure:
        extracted, problems = {}, dict.fromkeys(urls, failure.message)
    else:
        shift.charge(reply.cost_usd)
        extracted = {result.url: result for result in reply.results}
        problems = {failed.url: failed.message for failed in reply.failed}
    with shift.storing():
        for page in pages:
            if found := extracted.get(page.url):
                page.content, page.text = Page.Content.EXTRACTED, found.content
                page.truncated = found.truncated
            else:
                page.content = Page.Content.SNIPPET
                shift.run.warn("page_failed", f"The snippet stands in for {page.url}: {problems[page.url]}")
            page.save()


def extract_items(shift: Shift) -> None:
    run = shift.run
    if not settings.LLM_BASE_URL:
        shift.warn("no_model", "No items were extracted, because SEARCHYARD_LLM_BASE_URL is not set.")
        return
    subject = run.prompt or plain_line("; ".join(run.queries.values_list("text", flat=True)[:5]), 1000)
    unread = list(run.pages.filter(is_read=False).defer("text"))
    shift.each(partial(_read, shift, subject), unread, settings.LLM_CONCURRENCY)
    if run.pages.exists() and not run.pages.filter(findings__isnull=False).exists():
        raise Stop("The model gave no usable reply for any page. The warnings say why.")


def _read(shift: Shift, subject: str, page: Page) -> None:
    while not page.is_read:
        part = prompts.next_part(page.text, page.read_up_to)
        warning = None
        try:
            answer = chat.ask(shift, prompts.for_items(subject, part))
        except chat.NoAnswer as problem:
            warning = "model_failed", f"{page.url}: {problem}"
        else:
            page.findings = (page.findings or []) + items.supported(answer.entries, page.url, page.text)
            if not answer.is_whole or len(answer.entries) == prompts.ITEMS_PER_REPLY:
                warning = (
                    "reply_cut_short",
                    f"{page.url}: The model's list broke off, so items may be missing.",
                )
        page.read_up_to += len(part)
        page.is_read = page.read_up_to >= len(page.text)
        with shift.storing():
            page.save(update_fields=["findings", "read_up_to", "is_read"])
            if warning:
                shift.run.warn(*warning)
