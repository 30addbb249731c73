from uuid import UUID

from django.db import transaction
from django.utils import timezone

from search.discovery.models import Run
from search.discovery.ranking import choose_pages


@transaction.atomic
def end(run_id: UUID, state: Run.State, reason: str = "") -> None:
    """The first ending stands. A run that is cut short keeps the pages that its searches have found."""
    going = Run.objects.filter(pk=run_id, state__in=Run.GOING)
    if going.update(state=state, reason=reason, finished_at=timezone.now()):
        choose_pages(Run.objects.get(pk=run_id))
