import uuid

from django.conf import settings
from django.db import models


class Rules(models.Model):
    """The domain lists hold what `search.domains.parse_domain` returns."""

    allowed_domains = models.JSONField(default=list, blank=True)
    blocked_domains = models.JSONField(default=list, blank=True)
    failover = models.BooleanField(
        default=True,
        help_text="When off, only the active provider sees a query, unless a request names another.",
    )

    class Meta:
        abstract = True


class Policy(Rules):
    """The admin's rules for everyone: one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)

    class Meta:
        verbose_name_plural = "policy"

    def __str__(self) -> str:
        return "Policy"

    @classmethod
    def load(cls) -> "Policy":
        return cls.objects.first() or cls()


class Work(Rules):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    class Role(models.TextChoices):
        MANAGER = "manager"
        MEMBER = "member"

    work = models.ForeignKey(Work, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["work", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.work}"

    @property
    def is_manager(self) -> bool:
        return self.role == self.Role.MANAGER
