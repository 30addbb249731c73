from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models, transaction

from search.models.keys import ApiKey
from search.models.works import Work


class Budget(models.Model):
    class Scope(models.TextChoices):
        SITE = "site", "The whole site, on shared keys"
        EACH_USER = "eachUser", "Each user, on shared keys"
        USER = "user", "One user, on shared keys"
        WORK = "work", "One work, on any key"
        KEY = "key", "One API key, on any key"

    class Period(models.TextChoices):
        DAY = "day"
        MONTH = "month"

    SUBJECT_FIELDS = {"user": "user", "work": "work", "key": "api_key"}

    scope = models.CharField(max_length=10, choices=Scope)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    work = models.ForeignKey(Work, models.CASCADE, null=True, blank=True)
    api_key = models.ForeignKey(ApiKey, models.CASCADE, null=True, blank=True, verbose_name="API key")
    period = models.CharField(max_length=5, choices=Period, default=Period.MONTH)
    limit_usd = models.DecimalField(
        "limit in USD", max_digits=14, decimal_places=6, validators=[MinValueValidator(Decimal(0))]
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        whose = {"site": "site's", "eachUser": "per-user", "key": "API key's"}.get(
            self.scope, f"{self.scope}'s"
        )
        how_often = "daily" if self.period == self.Period.DAY else "monthly"
        return f"The {whose} {how_often} budget of ${Decimal(str(self.limit_usd)).normalize():f}"

    def save(self, **options: Any) -> None:
        counts = {f: getattr(self, f) for f in ("scope", "period", "user_id", "work_id", "api_key_id")}
        with transaction.atomic():
            if self.pk and not Budget.objects.filter(pk=self.pk, **counts).exists():
                self.spends.all().delete()  # It now counts other calls, which are summed afresh.
            super().save(**options)

    def clean(self) -> None:
        problems = {}
        for scope, field in self.SUBJECT_FIELDS.items():
            if (getattr(self, f"{field}_id") is None) == (self.scope == scope):
                need = "is required" if self.scope == scope else "must be empty"
                problems[field] = f"{need} for the scope {self.scope}"
        if self.scope and problems:
            raise ValidationError(problems)

    def period_start(self, day: date) -> date:
        return day if self.period == self.Period.DAY else day.replace(day=1)

    def next_period_start(self, day: date) -> date:
        return self.period_start(
            self.period_start(day) + timedelta(1 if self.period == self.Period.DAY else 31)
        )


class BudgetSpend(models.Model):
    """What is spent or reserved under a budget in one period, in millionths of a dollar."""

    # No constraint: a search may open a period just as its budget is deleted.
    budget = models.ForeignKey(
        Budget, models.CASCADE, related_name="spends", db_constraint=False, db_index=False
    )
    subject = models.BigIntegerField(help_text="The user's id for the scope eachUser, else 0.")
    period_start = models.DateField()
    micros = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["budget", "period_start", "subject"], name="one_spend")
        ]

    def __str__(self) -> str:
        return f"{self.budget}, from {self.period_start}"
