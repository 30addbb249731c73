"""Every change to who may do what is announced to all workers."""

from typing import Any

from django.contrib.auth.models import Group, User
from django.db.models.signals import m2m_changed, post_delete, post_save
from django.dispatch import receiver

from search.memory import announce_change
from search.models import CONFIG_MODELS, ApiKey, Budget, Membership, Policy, Work

ACCESS_MODELS = (*CONFIG_MODELS, ApiKey, Budget, Group, Membership, Policy, User, Work)


@receiver(post_delete, sender=Membership)
def _revoke_bound_keys(instance: Membership, **_: Any) -> None:
    """For good: joining again must not revive a key."""
    ApiKey.objects.filter(user=instance.user_id, work=instance.work_id).delete()


def _changed(update_fields: frozenset[str] | None = None, **_: Any) -> None:
    if update_fields != frozenset({"last_login"}):
        announce_change()


for model in ACCESS_MODELS:
    post_save.connect(_changed, sender=model)
    post_delete.connect(_changed, sender=model)

for relation in (User.groups, User.user_permissions, Group.permissions):
    m2m_changed.connect(_changed, sender=relation.through)
