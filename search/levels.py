"""Reading and changing providers at one level: the admin's, a user's or a work's.

The API, the admin site and the pages all come through here, so they validate alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from rest_framework.serializers import JSONField

from providers import Provider
from providers.registry import registry
from providers.text import plain_line
from search import encryption
from search.cascade.resolution import Resolved, Source
from search.cascade.scope import Scope, site_scope, user_scope, work_scope
from search.errors import InvalidRequest, NotFound
from search.models import CONFIG_MODELS, AdminProviderConfig, UserProviderConfig, Work, WorkProviderConfig
from search.routing import connection_test, pacing, resting
from search.validation import Body, Flag, unknown_name


class AnyJSON(JSONField):
    def run_validation(self, data: Any = None) -> Any:
        return data  # `Level` checks it against the provider's declaration.


class ProviderChangeBody(Body):
    enabled = Flag(required=False, allow_null=True, help_text="Null inherits.")
    default = Flag(required=False)
    settings = AnyJSON(required=False, help_text="Values by name. Null or blank clears one.")


class AdminProviderChangeBody(ProviderChangeBody):
    blocked = Flag(required=False)


@dataclass(frozen=True)
class Level:
    """With no user and no work, the admin's. With a work, the work's, as `user` sees it if there is one."""

    user: User | None = None
    work: Work | None = None

    @property
    def source(self) -> Source:
        return Source.WORK if self.work else Source.USER if self.user else Source.ADMIN

    def scope(self) -> Scope:
        if self.user:
            return user_scope(self.user, self.work.pk if self.work else None)
        return work_scope(self.work) if self.work else site_scope()

    def describe_all(self) -> list[dict[str, Any]]:
        scope = self.scope()
        return [self._describe(scope, resolved) for resolved in scope.providers.values()]

    def describe(self, provider_id: str) -> dict[str, Any]:
        scope = self.scope()
        return self._describe(scope, scope.providers[provider_class(provider_id).id])

    def change(self, provider_id: str, body: object) -> None:
        """What the body leaves out is kept. All of it is saved, or none."""
        provider = provider_class(provider_id)
        is_admin = self.source is Source.ADMIN
        switches = (AdminProviderChangeBody if is_admin else ProviderChangeBody).parse(body)
        values = self._clean(provider, switches.pop("settings", {}))
        secrets = {
            name: values.pop(name) for name in list(values) if provider.declared_settings()[name].secret
        }
        with transaction.atomic():
            if secrets:
                check_encryption_key()
            rows = self._rows()
            row = rows.select_for_update().get_or_create(provider=provider.id, **self._owner())[0]
            if switches.get("default"):
                for other in rows.filter(default=True).exclude(pk=row.pk):
                    other.default = False
                    other.save(update_fields=["default"])
            for name, value in switches.items():
                setattr(row, name, value)
            row.settings = _merged(row.settings, values)
            if secrets:
                row.encrypted_secrets = encryption.encrypt(
                    _merged(encryption.decrypt(row.encrypted_secrets), secrets)
                )
                now = timezone.now().isoformat()
                row.secrets_saved_at = _merged(
                    row.secrets_saved_at, {n: v and now for n, v in secrets.items()}
                )
            row.save()
            if any(secrets.values()):
                transaction.on_commit(lambda: connection_test.wake(self.scope().providers[provider.id]))

    def _rows(self) -> Any:
        model = WorkProviderConfig if self.work else UserProviderConfig if self.user else AdminProviderConfig
        return model.objects.filter(**self._owner())

    def _owner(self) -> dict[str, Any]:
        return {"work": self.work} if self.work else {"user": self.user} if self.user else {}

    def _clean(self, provider: type[Provider], given: object) -> dict[str, Any]:
        if not isinstance(given, Mapping) or len(given) > 100:
            raise InvalidRequest({"settings": "must be an object of values by name"})
        declared = provider.declared_settings()
        values, problems = {}, {}
        for name, value in given.items():
            field = f"settings.{plain_line(name, 80)}"
            if name not in declared:
                problems[field] = unknown_name(name, declared)
            elif declared[name].admin_only and self.source is not Source.ADMIN:
                problems[field] = "can be set only by an admin"
            else:
                try:
                    values[name] = declared[name].clean(value)
                except ValueError as error:
                    problems[field] = str(error)
        describing = [
            name for name, value in values.items() if value is not None and declared[name].describes_key
        ]
        brings_key = any(value and declared[name].secret for name, value in values.items())
        if describing and not brings_key and self.inherits_key(self.scope().providers[provider.id]):
            problems |= {
                f"settings.{name}": "describes a key, so it needs a key of your own" for name in describing
            }
        if problems:
            raise InvalidRequest(problems)
        return values

    def inherits_key(self, resolved: Resolved) -> bool:
        """Whether the key in use is another level's, whose description this level cannot change."""
        if self.source is Source.ADMIN or resolved.key_source is self.source:
            return False
        secrets = [s.name for s in resolved.provider.declared_settings().values() if s.secret]
        return not secrets or resolved.provider.is_trial or resolved.sources[secrets[0]] is not Source.DEFAULT

    def _describe(self, scope: Scope, resolved: Resolved) -> dict[str, Any]:
        provider, own = resolved.provider, resolved.layer(self.source)
        settings = {}
        for name, setting in provider.declared_settings().items():
            value = provider.settings[name]
            hidden = setting.secret or (setting.admin_only and self.source is not Source.ADMIN)
            shown = {"set": value is not None} if hidden else {"value": value}
            settings[name] = shown | {"source": resolved.sources[name].value}
        return {
            "id": provider.id,
            "name": provider.name,
            "enabled": resolved.enabled,
            "enabledHere": own.enabled,
            "blocked": resolved.blocked,
            "configured": resolved.configured,
            "default": own.default,
            "active": bool(scope.usable) and scope.usable[0] is resolved,
            "capabilities": provider.capabilities(),
            "supportedRegions": provider.supported_regions(),
            "supportedLanguages": provider.supported_languages(),
            "rateLimit": pacing.quota(resolved) if resolved.configured else None,
            "health": resting.health(resolved) if resolved.configured else None,
            "testIsFree": connection_test.is_free(resolved),
            "settings": settings,
        }


def provider_class(provider_id: str) -> type[Provider]:
    provider = registry().get(provider_id.lower())
    if provider is None:
        raise NotFound(f"There is no such provider. The providers are: {', '.join(registry())}.")
    return provider


def check_encryption_key() -> None:
    """Raises EncryptionKeyError rather than let new secrets be stored under a key that opens no old ones."""
    for model in CONFIG_MODELS:
        tokens = model.objects.exclude(encrypted_secrets="").values_list("encrypted_secrets", flat=True)
        encryption.decrypt(tokens.first() or "")


def _merged(stored: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in {**stored, **changes}.items() if value is not None}
