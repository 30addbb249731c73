from typing import Any
from uuid import UUID

from django.http import HttpResponse
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search.discovery import reports, runs
from search.discovery.items import Item
from search.discovery.models import Run
from search.discovery.reports import RunPageText, RunReport, RunSummary
from search.doors.api.authentication import gateway_for
from search.doors.api.permissions import signed_in
from search.doors.api.searches import query_of
from search.doors.openapi.operations import operation
from search.errors import NoProviderError, RateLimited
from search.validation import Body, Whole

_AT_A_TIME = 50


class Digits(Whole):
    """A whole number as a query string carries it."""

    def run_validation(self, data: Any = None) -> int:
        return super().run_validation(int(data) if data.strip().isdecimal() and len(data) < 20 else None)


class Offset(Body):
    offset = Digits(0, 1_000_000, required=False, help_text=f"How many to skip. A reply has {_AT_A_TIME}.")


class RunViewSet(ViewSet):
    permission_classes = [IsAuthenticated]

    @operation(list[RunSummary], query=Offset)
    def index(self, request: Request, workId: UUID) -> Response:
        """A work's discovery runs, newest first."""
        gateway_for(request).scope(workId)
        rows = Run.objects.filter(work_id=workId).select_related("starter")[_offset(request) :][:_AT_A_TIME]
        return Response([reports.summary(run) for run in rows])

    @operation(
        RunSummary,
        body=runs.RunBody,
        status=202,
        errors=(NoProviderError, RateLimited),
        example={"prompt": "Kinds of compost bin", "queries": ["compost bins compared"], "maxPages": 5},
    )
    def create(self, request: Request, workId: UUID) -> Response:
        """Start a discovery run."""
        return Response(reports.summary(runs.start(gateway_for(request), workId, request.data)), 202)

    @operation(RunReport)
    def retrieve(self, request: Request, workId: UUID, runId: UUID) -> Response:
        """A run's progress, and all that it has found so far."""
        return Response(reports.report(runs.find(gateway_for(request), workId, runId)))

    @operation(RunSummary)
    def cancel(self, request: Request, workId: UUID, runId: UUID) -> Response:
        """Cancel a run. It keeps what it has found."""
        run = runs.find(gateway_for(request), workId, runId)
        runs.cancel(signed_in(request), run)
        return Response(reports.summary(run))

    @operation(list[RunPageText], query=Offset)
    def pages(self, request: Request, workId: UUID, runId: UUID) -> Response:
        """A run's pages with their text, which is null once its retention has ended."""
        run = runs.find(gateway_for(request), workId, runId)
        return Response(reports.page_texts(run, _offset(request) + 1, _AT_A_TIME))

    @operation(str, media_type="text/csv")
    def items_csv(self, request: Request, workId: UUID, runId: UUID) -> HttpResponse:
        """A run's items, for a spreadsheet."""
        return reports.items_csv(runs.find(gateway_for(request), workId, runId))

    @operation(list[Item])
    def items_json(self, request: Request, workId: UUID, runId: UUID) -> HttpResponse:
        """A run's items, as a JSON file."""
        return reports.items_json(runs.find(gateway_for(request), workId, runId))


def _offset(request: Request) -> int:
    return int(Offset.parse(query_of(request)).get("offset", 0))
