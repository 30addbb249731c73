"""An upper bound is reserved before each call and settled after it, so concurrent calls cannot overshoot."""

from datetime import UTC, date, datetime, time

from django.db.models import Q
from msgspec import Struct

from search import memory
from search.cascade.resolution import Source
from search.errors import BudgetExceeded
from search.models import Budget, BudgetSpend
from search.spend import ledger
from search.spend.payer import MICROS_PER_USD, Payer
from search.spend.standing import with_spent

_ADD = (
    "UPDATE search_budgetspend SET micros = micros + %s"
    " WHERE budget_id = %s AND period_start = %s AND subject = %s"
)
_ADD_WITHIN_LIMIT = _ADD + " AND micros <= %s"


Row = tuple[int, str, int]  # A BudgetSpend's budget, period and subject


class Reservation(Struct, frozen=True):
    payer: Payer
    key_source: Source
    day: date
    micros: int
    rows: dict[Row, Budget]


class _NoRoom(Exception):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget


def reserve(payer: Payer, key_source: Source, micros: int) -> Reservation:
    """Under every budget that counts this call, or under none."""
    day = datetime.now(UTC).date()
    rows = _rows(memory.latest(), payer, key_source, day)
    opened = set()
    while rows and micros:
        try:
            with ledger.entry(atomic=len(rows) > 1) as execute:
                for row, budget in rows.items():
                    room = int(budget.limit_usd * MICROS_PER_USD) - micros
                    if not execute(_ADD_WITHIN_LIMIT, [micros, *row, room]):
                        raise _NoRoom(budget)
            break
        except _NoRoom as refusal:
            if refusal.budget.pk in opened:
                raise _exceeded(refusal.budget, day) from None
            _open_period(refusal.budget, payer.user_id, day)
            opened.add(refusal.budget.pk)
    return Reservation(payer, key_source, day, micros, rows)


def corrections(reservation: Reservation, micros: int) -> dict[Row, int]:
    """What to add to each budget for a call that cost `micros`. One made meanwhile has nothing reserved."""
    rows = _rows(memory.current(), reservation.payer, reservation.key_source, reservation.day)
    return dict.fromkeys(rows, micros) | dict.fromkeys(reservation.rows, micros - reservation.micros)


def settle(execute: ledger.Execute, amounts: dict[Row, int]) -> None:
    for row, micros in sorted(amounts.items()):
        if micros:
            execute(_ADD, [micros, *row])


def cancel(reservation: Reservation) -> None:
    if reservation.rows and reservation.micros:
        with ledger.entry() as execute:
            settle(execute, dict.fromkeys(reservation.rows, -reservation.micros))


def _rows(known: memory.Memory, payer: Payer, key_source: Source, day: date) -> dict[Row, Budget]:
    """In the order of their ids, so that transactions cannot deadlock."""

    def load() -> dict[Row, Budget]:
        counting = Q(scope=Budget.Scope.WORK, work=payer.work_id)
        counting |= Q(scope=Budget.Scope.KEY, api_key=payer.api_key_id)
        if key_source.is_shared:
            counting |= Q(scope__in=[Budget.Scope.SITE, Budget.Scope.EACH_USER]) | Q(user=payer.user_id)
        return {
            (budget.pk, budget.period_start(day).isoformat(), _subject(budget, payer.user_id)): budget
            for budget in Budget.objects.filter(counting).order_by("pk")
        }

    return known.recall(("budgets", payer, key_source, day), load)


def _subject(budget: Budget, user_id: int) -> int:
    return user_id if budget.scope == Budget.Scope.EACH_USER else 0


def _open_period(budget: Budget, user_id: int, day: date) -> None:
    """A budget made in mid-period starts from what the period has already cost."""
    row = {
        "budget_id": budget.pk,
        "period_start": budget.period_start(day),
        "subject": _subject(budget, user_id),
    }
    if not BudgetSpend.objects.filter(**row).exists():
        so_far = with_spent(Budget.objects.filter(pk=budget.pk), user_id, day).values_list(
            "spent_micros", flat=True
        )
        BudgetSpend.objects.get_or_create(**row, defaults={"micros": so_far.first() or 0})
    ledger.release_connection()


def _exceeded(budget: Budget, day: date) -> BudgetExceeded:
    renewal = datetime.combine(budget.next_period_start(day), time(), UTC)
    return BudgetExceeded(
        f"{budget} has too little left for this call. It renews on {renewal:%Y-%m-%d} (UTC).",
        retry_after=(renewal - datetime.now(UTC)).total_seconds(),
    )
