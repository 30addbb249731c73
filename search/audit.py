"""The audit trail: who changed what, without the secrets."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from auditlog.models import LogEntry
from auditlog.registry import auditlog
from django.contrib.auth.models import User
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse

from search.signals import ACCESS_MODELS

_NOT_AUDITED = ("encrypted_secrets", "digest", "last_login")
_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def remember_request(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Middleware. auditlog's own reads the user before the API has authenticated one, connects a signal for
    each request, and believes X-Forwarded-For."""

    def middleware(request: HttpRequest) -> HttpResponse:
        token = _request.set(request)
        try:
            return get_response(request)
        finally:
            _request.reset(token)

    return middleware


@receiver(pre_save, sender=LogEntry)
def _name_the_actor(instance: LogEntry, **_: Any) -> None:
    if request := _request.get():
        user = getattr(request, "user", None)
        instance.remote_addr = request.META.get("REMOTE_ADDR") or None
        instance.actor = user if isinstance(user, User) else None
        # The name as well, because the link is lost when that user is deleted.
        instance.additional_data = {"actor": instance.actor.username if instance.actor else "Not signed in"}


def hidden(value: str) -> str:
    return "(hidden)"


for model in ACCESS_MODELS:
    auditlog.register(
        model,
        include_fields=[field.name for field in model._meta.fields if field.name not in _NOT_AUDITED],
        m2m_fields={field.name for field in model._meta.many_to_many},
        mask_fields=["password"],
        mask_callable="search.audit.hidden",
    )
