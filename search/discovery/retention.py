from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from search.discovery.models import ModelCalls, Run


def prune() -> None:
    """Delete the text of old runs' pages, and spent bookkeeping. Items, queries and URLs stay."""
    now = timezone.now()
    expired = Run.objects.filter(has_text=True, finished_at__lt=now - timedelta(settings.RUN_RETENTION_DAYS))
    for run in expired:
        with transaction.atomic():
            # Without its task, a call that was still in flight cannot store its text afterwards.
            Run.objects.filter(pk=run.pk).update(has_text=False, task_id=None)
            run.pages.update(text="")
            run.queries.update(results=[])
    yesterday = now - timedelta(days=1)
    ModelCalls.objects.filter(day__lt=yesterday.date()).delete()
    held = Run.objects.filter(state__in=Run.GOING).values("task_id")
    DBTaskResult.objects.filter(started_at__lt=yesterday).exclude(pk__in=held).delete()
