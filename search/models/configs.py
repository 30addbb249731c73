"""One level's say on one provider. Rows are sparse: what is absent is inherited."""

from typing import Any

from django.conf import settings as django_settings
from django.db import models

from providers.registry import registry
from search.encryption import decrypt
from search.models.works import Work


def provider_name(provider_id: str) -> str:
    """One that was uninstalled goes by its id."""
    provider = registry().get(provider_id)
    return provider.name if provider else provider_id


class ProviderConfig(models.Model):
    provider = models.CharField(max_length=64)
    enabled = models.BooleanField(null=True, blank=True)
    default = models.BooleanField(default=False)
    settings = models.JSONField(default=dict, blank=True)
    encrypted_secrets = models.TextField(blank=True, editable=False)
    # When each secret was saved, so that the audit trail shows a change without its value.
    secrets_saved_at = models.JSONField(default=dict, blank=True, editable=False)

    class Meta:
        abstract = True

    def stored_values(self) -> dict[str, Any]:
        return {**self.settings, **decrypt(self.encrypted_secrets)}


class AdminProviderConfig(ProviderConfig):
    blocked = models.BooleanField(default=False)

    class Meta:
        verbose_name = "provider"
        constraints = [models.UniqueConstraint(fields=["provider"], name="one_admin_config")]

    def __str__(self) -> str:
        return provider_name(self.provider)


class UserProviderConfig(ProviderConfig):
    user = models.ForeignKey(django_settings.AUTH_USER_MODEL, models.CASCADE, related_name="provider_configs")

    class Meta:
        verbose_name = "user override"
        constraints = [models.UniqueConstraint(fields=["user", "provider"], name="one_user_config")]

    def __str__(self) -> str:
        return f"{provider_name(self.provider)} for {self.user}"


class WorkProviderConfig(ProviderConfig):
    work = models.ForeignKey(Work, models.CASCADE, related_name="provider_configs")

    class Meta:
        verbose_name = "work override"
        constraints = [models.UniqueConstraint(fields=["work", "provider"], name="one_work_config")]

    def __str__(self) -> str:
        return f"{provider_name(self.provider)} for {self.work}"


CONFIG_MODELS = (AdminProviderConfig, UserProviderConfig, WorkProviderConfig)
