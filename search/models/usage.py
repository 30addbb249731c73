"""Costs are in millionths of a dollar. `search.spend.usage` writes these tables."""

from typing import Any

from django.conf import settings
from django.db import models

from search.models.keys import ApiKey
from search.models.works import Work

# Usage outlives its user, work and key, so these ids may point at nothing.
_KEPT: dict[str, Any] = {
    "on_delete": models.DO_NOTHING,
    "db_constraint": False,
    "db_index": False,
    "null": True,
    "related_name": "+",
}


class Usage(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, **_KEPT)
    work = models.ForeignKey(Work, **_KEPT)
    api_key = models.ForeignKey(ApiKey, verbose_name="API key", **_KEPT)
    provider = models.CharField(max_length=64)
    credential = models.CharField(max_length=12, help_text="Whose key: work, user, admin or environment.")
    cost_micros = models.BigIntegerField()
    duration_ms = models.BigIntegerField()

    class Meta:
        abstract = True


class UsageRecord(Usage):
    """One call to a vendor."""

    class Kind(models.TextChoices):
        SEARCH = "search"
        EXTRACT = "extract"
        TEST = "test"

    created_at = models.DateTimeField(db_index=True)
    kind = models.CharField(max_length=8, choices=Kind)
    outcome = models.CharField(max_length=16)
    http_status = models.PositiveSmallIntegerField("HTTP status", null=True)

    class Meta:
        indexes = [
            models.Index(fields=["provider", "id"], condition=~models.Q(outcome="ok"), name="usage_failures")
        ]

    def __str__(self) -> str:
        return f"{self.provider} {self.kind}: {self.outcome}"


class DailyUsage(Usage):
    """Totals for one day (UTC), kept for ever. Reports and budgets read these."""

    # The day and the columns above in one value, because a unique constraint would pass over the nulls.
    identity = models.CharField(max_length=200, unique=True)
    day = models.DateField()
    calls = models.BigIntegerField()
    errors = models.BigIntegerField()
    cache_hits = models.BigIntegerField()

    class Meta:
        verbose_name_plural = "daily usage"
        indexes = [
            models.Index(fields=["day", "provider"]),
            models.Index(fields=["user", "day"]),
            models.Index(fields=["work", "day"]),
        ]

    def __str__(self) -> str:
        return f"{self.provider} on {self.day}"


class SiteUsage(models.Model):
    """Everyone's `DailyUsage` for a day that is over, so that a report need not read each user's rows."""

    day = models.DateField()
    provider = models.CharField(max_length=64)
    calls = models.BigIntegerField()
    errors = models.BigIntegerField()
    cache_hits = models.BigIntegerField()
    cost_micros = models.BigIntegerField()
    duration_ms = models.BigIntegerField()

    class Meta:
        verbose_name_plural = "site usage"
        constraints = [models.UniqueConstraint(fields=["day", "provider"], name="one_site_usage")]

    def __str__(self) -> str:
        return f"{self.provider} on {self.day}"
