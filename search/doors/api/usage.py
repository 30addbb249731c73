from datetime import date
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Q
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search import works
from search.doors.api.permissions import admin_of, signed_in
from search.doors.api.searches import query_of
from search.doors.openapi.operations import operation
from search.errors import InvalidRequest, NotFound
from search.models import UsageRecord
from search.spend.reports import GROUPS, report
from search.validation import Body, Choice, Id, ListOf


class Day(serializers.DateField):
    def run_validation(self, data: Any = None) -> date:
        try:
            return date.fromisoformat(data.strip())
        except ValueError:
            raise serializers.ValidationError("must be a date such as 2027-01-31") from None


class Groups(serializers.CharField):
    def run_validation(self, data: Any = None) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(ListOf(Choice(list(GROUPS)), 1, len(GROUPS)).run_validation(data.split(",")))
        )


class UsageQuery(Body):
    groupBy = Groups(required=False, source="group_by", help_text=f"Any of {', '.join(GROUPS)}, with commas.")
    to = Day(required=False, source="last", help_text="The last day (UTC).")
    workId = Id(required=False, source="work_id", help_text="All members' usage in this work.")

    def get_fields(self) -> dict[str, Any]:
        return {
            "from": Day(required=False, source="first", help_text="The first day (UTC)."),
            **super().get_fields(),
        }


class Figures(TypedDict):
    calls: int
    errors: int
    cacheHits: int
    costUsd: float
    meanDuration: int | None


class UsageRow(Figures, total=False):
    """The figures of one group, with the fields that `groupBy` names."""

    day: date
    provider: str
    credential: str
    user: str | None
    workId: UUID | None
    keyId: UUID | None


class UsageReport(TypedDict):
    rows: list[UsageRow]
    total: Figures


class UsageViewSet(ViewSet):
    @operation(UsageReport, query=UsageQuery, errors=(NotFound,))
    def list(self, request: Request) -> Response:
        """Calls, errors, cache hits and cost."""
        query = UsageQuery.parse(query_of(request))
        first, last = query.get("first"), query.get("last")
        if first and last and first > last:
            raise InvalidRequest({"from": "must not be after to"})
        return Response(report(self.whose(query), query.get("group_by", ("day", "provider")), first, last))

    def whose(self, query: dict[str, Any]) -> Q:
        user = signed_in(self.request)
        if "work_id" in query:
            return Q(work=works.membership(user, query["work_id"], must_manage=True).work)
        return Q(user=user)


class AdminUsageViewSet(UsageViewSet):
    permission_classes = [admin_of(UsageRecord)]

    def whose(self, query: dict[str, Any]) -> Q:
        return Q(work=query["work_id"]) if "work_id" in query else Q()
