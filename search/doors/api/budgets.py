from decimal import ROUND_DOWN, Decimal
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search import works
from search.doors.api.permissions import admin_of
from search.doors.openapi.operations import operation
from search.errors import InvalidRequest, NotFound
from search.models import ApiKey, Budget, Work
from search.replies import Reply
from search.spend.standing import with_spent
from search.validation import Body, Choice, Id, Number, Text

MAX_LIMIT_USD = 10_000_000
_API_NAMES = {"user": "user", "work": "workId", "api_key": "keyId"}


class BudgetChangeBody(Body):
    period = Choice(Budget.Period.values, required=False)
    limitUsd = Number(0, MAX_LIMIT_USD, required=False, source="limit_usd")


class NewBudgetBody(Body):
    scope = Choice(Budget.Scope.values)
    user = Text(150, required=False, help_text="A user name, for the scope user.")
    workId = Id(required=False, source="work", help_text="For the scope work.")
    keyId = Id(required=False, source="api_key", help_text="For the scope key.")
    period = Choice(Budget.Period.values)
    limitUsd = Number(0, MAX_LIMIT_USD, source="limit_usd")


class BudgetReply(Reply):
    id: int
    scope: Budget.Scope
    user: str | None
    work_id: UUID | None
    key_id: UUID | None
    period: Budget.Period
    limit_usd: float
    spent_usd: float


class BudgetViewSet(ViewSet):
    permission_classes = [admin_of(Budget)]

    @operation(list[BudgetReply])
    def list(self, request: Request) -> Response:
        """Every budget, with what is spent in this period."""
        return Response([_describe(budget) for budget in with_spent(Budget.objects.select_related("user"))])

    @operation(BudgetReply, body=NewBudgetBody, status=201)
    def create(self, request: Request) -> Response:
        """Add a budget. It starts from what this period has already cost."""
        fields = NewBudgetBody.parse(request.data)
        finders: dict[str, Any] = {
            "user": works.find_user,
            "work": lambda id: Work.objects.filter(pk=id).first(),
            "api_key": lambda id: ApiKey.objects.filter(pk=id).first(),
        }
        for name in finders.keys() & fields.keys():
            fields[name] = finders[name](fields[name])
            if fields[name] is None:
                raise InvalidRequest({_API_NAMES[name]: "names nothing that exists"})
        return Response(_describe(_save(Budget(), fields)), 201)

    @operation(BudgetReply)
    def retrieve(self, request: Request, id: int) -> Response:
        """One budget."""
        return Response(_describe(_find(id)))

    @operation(BudgetReply, body=BudgetChangeBody)
    def partial_update(self, request: Request, id: int) -> Response:
        """Change a budget's limit or period."""
        return Response(_describe(_save(_find(id), BudgetChangeBody.parse(request.data))))

    @operation(None, status=204)
    def destroy(self, request: Request, id: int) -> Response:
        """Delete a budget."""
        _find(id).delete()
        return Response(status=204)


def _find(id: int) -> Budget:
    budget: Budget | None = with_spent(Budget.objects.filter(pk=id)).first()
    if budget is None:
        raise NotFound("There is no such budget.")
    return budget


def _save(budget: Budget, fields: dict[str, Any]) -> Budget:
    for name, value in fields.items():
        setattr(budget, name, value)
    budget.limit_usd = Decimal(str(budget.limit_usd)).quantize(Decimal("0.000001"), ROUND_DOWN)
    try:
        budget.clean()
    except ValidationError as error:
        raise InvalidRequest(
            {_API_NAMES[name]: texts[0] for name, texts in error.message_dict.items()}
        ) from None
    budget.save()
    return _find(budget.pk)


def _describe(budget: Budget) -> BudgetReply:
    return BudgetReply(
        id=budget.pk,
        scope=Budget.Scope(budget.scope),
        user=budget.user.username if budget.user else None,
        work_id=budget.work_id,
        key_id=budget.api_key_id,
        period=Budget.Period(budget.period),
        limit_usd=float(budget.limit_usd),
        spent_usd=budget.spent_usd,  # type: ignore[attr-defined]
    )
