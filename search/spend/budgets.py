"""An upper bound is reserved before each call and settled after it, so concurrent calls cannot overshoot."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from msgspec import Struct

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


class Reservation(Struct, frozen=True):
    budgets: list[Budget]
    user_id: int
    day: date
    micros: int

    def row(self, budget: Budget) -> tuple[int, str, int]:
        return budget.pk, budget.period_start(self.day).isoformat(), _subject(budget, self.user_id)


class _NoRoom(Exception):
    def __init__(self, budget: Budget) -> None:
        self.budget = budget


def reserve(budgets: Sequence[Budget], payer: Payer, key_source: Source, micros: int) -> Reservation:
    """Under every budget that counts this call, or under none. `budgets` are in one order everywhere."""
    counting = [budget for budget in budgets if _counts(budget, payer, key_source)]
    reservation = Reservation(counting, payer.user_id, datetime.now(UTC).date(), micros)
    opened = set()
    while counting and micros:
        try:
            with ledger.entry(atomic=len(counting) > 1) as execute:
                for budget in counting:
                    room = int(budget.limit_usd * MICROS_PER_USD) - micros
                    if not execute(_ADD_WITHIN_LIMIT, [micros, *reservation.row(budget), room]):
                        raise _NoRoom(budget)
            break
        except _NoRoom as refusal:
            if refusal.budget.pk in opened:
                raise _exceeded(refusal.budget, reservation.day) from None
            _open_period(refusal.budget, payer.user_id, reservation.day)
            opened.add(refusal.budget.pk)
    return reservation


def settle(execute: ledger.Execute, reservation: Reservation, micros: int) -> None:
    if micros != reservation.micros:
        for budget in reservation.budgets:
            execute(_ADD, [micros - reservation.micros, *reservation.row(budget)])


def cancel(reservation: Reservation) -> None:
    if reservation.budgets and reservation.micros:
        with ledger.entry() as execute:
            settle(execute, reservation, 0)


def _counts(budget: Budget, payer: Payer, key_source: Source) -> bool:
    if budget.scope == Budget.Scope.KEY:
        return budget.api_key_id == payer.api_key_id
    return budget.counts_own_keys or key_source.is_shared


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
