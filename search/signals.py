"""Every change to who may do what is announced to all workers, and written to the audit trail."""

from typing import Any

from auditlog.registry import auditlog
from django.contrib.auth.models import Group, User
from django.db.models.signals import m2m_changed, post_delete, post_save

from search.memory import announce_change
from search.models import CONFIG_MODELS, ApiKey, Budget, Membership, Policy, Work


def _changed(update_fields: frozenset[str] | None = None, **_: Any) -> None:
    if update_fields != frozenset({"last_login"}):
        announce_change()


for model in (*CONFIG_MODELS, ApiKey, Budget, Group, Membership, Policy, User, Work):
    post_save.connect(_changed, sender=model)
    post_delete.connect(_changed, sender=model)
    auditlog.register(model, exclude_fields=["encrypted_secrets", "digest", "password", "last_login"])

for relation in (User.groups, User.user_permissions, Group.permissions):
    m2m_changed.connect(_changed, sender=relation.through)
