"""A run as its readers see it."""

from datetime import datetime
from uuid import UUID

import msgspec
from django.db.models import Count, F, Q, TextField, Value
from django.http import HttpResponse
from django.utils.http import content_disposition_header

from search.discovery.items import Item, merged
from search.discovery.models import Page, Query, Run
from search.doors.spreadsheet import csv_response
from search.replies import Reply


class RunSummary(Reply):
    id: UUID
    state: Run.State
    reason: str | None
    prompt: str
    started_by: str | None
    created_at: datetime
    finished_at: datetime | None
    cost_usd: float


class StepProgress(Reply):
    done: int
    total: int


class RunProgress(Reply):
    step: Run.Step
    queries: StepProgress
    search: StepProgress
    content: StepProgress
    items: StepProgress


class RunQuery(Reply):
    query: str
    state: Query.State
    results: int


class RunPage(Reply):
    position: int
    url: str
    title: str
    basis: Page.Content
    truncated: bool


class RunPageText(RunPage):
    content: str | None


class RunNotice(Reply):
    code: str
    message: str


class RunReport(RunSummary):
    progress: RunProgress
    queries: list[RunQuery]
    pages: list[RunPage]
    items: list[Item]
    warnings: list[RunNotice]


_PAGE_COLUMNS = ("position", "url", "title", "content", "truncated")


def summary(run: Run) -> RunSummary:
    starter = run.starter.username if run.starter else None
    state, cost = Run.State(run.state), round(run.cost_usd, 6)
    return RunSummary(
        run.pk, state, run.reason or None, run.prompt, starter, run.created_at, run.finished_at, cost
    )


def report(run: Run) -> RunReport:
    rows = run.queries.values_list("text", "state", "result_count")
    queries = [RunQuery(text, Query.State(state), results) for text, state, results in rows]
    return RunReport(
        **msgspec.structs.asdict(summary(run)),
        progress=_progress(run, queries),
        queries=queries,
        pages=[RunPage(*row) for row in run.pages.values_list(*_PAGE_COLUMNS)],
        items=items_of(run),
        warnings=[RunNotice(*row) for row in run.warnings.values_list("code", "message")],
    )


def page_texts(run: Run, start: int, count: int) -> list[RunPageText]:
    text = F("text") if run.has_text else Value(None, TextField())
    rows = run.pages.filter(position__gte=start).values_list(*_PAGE_COLUMNS, text)[:count]
    return [RunPageText(*row) for row in rows]


def items_of(run: Run) -> list[Item]:
    return merged((url, findings or []) for url, findings in run.pages.values_list("url", "findings"))


def items_csv(run: Run) -> HttpResponse:
    rows = ((item.name, item.description, item.url or "", "\n".join(item.sources)) for item in items_of(run))
    return csv_response(_filename(run, "csv"), ("name", "description", "url", "sources"), rows)


def items_json(run: Run) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, _filename(run, "json"))}
    return HttpResponse(msgspec.json.encode(items_of(run)), "application/json", headers=headers)


def _filename(run: Run, extension: str) -> str:
    return f"items-{str(run.pk)[:8]}.{extension}"


def _progress(run: Run, queries: list[RunQuery]) -> RunProgress:
    pages = run.pages.aggregate(
        total=Count("pk"),
        retrieved=Count("pk", filter=~Q(content=Page.Content.WAITING)),
        read=Count("pk", filter=Q(is_read=True)),
    )
    return RunProgress(
        step=Run.Step(run.step),
        queries=StepProgress(len(queries), run.max_queries if run.step == Run.Step.QUERIES else len(queries)),
        search=StepProgress(sum(query.state != Query.State.WAITING for query in queries), len(queries)),
        content=StepProgress(pages["retrieved"], pages["total"]),
        items=StepProgress(pages["read"], pages["total"]),
    )
