import hashlib
import secrets
import uuid
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from search.models.works import Work


class ApiKey(models.Model):
    PREFIX = "sy_"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_keys")
    work = models.ForeignKey(Work, models.CASCADE, null=True, blank=True, related_name="api_keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name = "API key"
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @classmethod
    def issue(
        cls, user: User, name: str, work: Work | None = None, expires_at: datetime | None = None
    ) -> tuple["ApiKey", str]:
        """The row, and the key itself, which cannot be had again."""
        key = cls.PREFIX + secrets.token_hex(24)
        row = cls.objects.create(
            user=user, name=name, work=work, expires_at=expires_at, prefix=key[:9], digest=cls.digest_of(key)
        )
        return row, key

    @staticmethod
    def digest_of(key: str) -> str:
        # A fast hash is enough for 192 random bits.
        return hashlib.sha256(key.encode()).hexdigest()

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
