"""Users, groups, API keys and lockouts."""

from collections.abc import Iterable
from typing import Any, cast

import axes.admin  # noqa: F401
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from search import works
from search.doors.admin.base import Admin, ChangesOnlyForm, NoChanging
from search.models import ApiKey, Membership, Work

# Importing Django's and axes' own admin modules registered these.
admin.site.unregister([User, Group, AccessAttempt, AccessFailureLog, AccessLog])


class UserForm(ChangesOnlyForm, UserChangeForm):  # type: ignore[type-arg]
    pass


class RightsAdmin(Admin):
    """Only a superuser hands out rights: whoever else could would be able to take them all."""

    rights: list[str]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self.readonly_fields, *([] if request.user.is_superuser else self.rights)]


@admin.register(User)
class UserAdmin(RightsAdmin, auth_admin.UserAdmin):  # type: ignore[type-arg]
    """A work whose last manager is deleted passes to the admin who does it."""

    form = UserForm
    list_display = ["username", "email", "is_active", "is_staff", "last_login"]
    readonly_fields = ["last_login", "date_joined"]
    rights = ["is_staff", "is_superuser", "groups", "user_permissions"]

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and _is_within_reach(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_delete_permission(request, obj) and _is_within_reach(request, obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        if request.user in objs:
            protected.append("Your own account. Another admin can delete it.")
        if not request.user.has_perm("search.change_work"):
            protected += [
                f"The work {work}, which needs another manager first." for work in _orphaned_by(objs)
            ]
        return listed, counts, lacking, protected

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        self.delete_queryset(request, User.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        heir = {"username": cast(User, request.user).username, "role": Membership.Role.MANAGER}
        for work in _orphaned_by(queryset):
            works.set_member(work, heir)
            messages.warning(request, f"{work} had no other manager, so you manage it now.")
        queryset.delete()


def _is_within_reach(request: HttpRequest, account: User | None) -> bool:
    """To set an admin's password is to have that admin's rights."""
    return request.user.is_superuser or account is None or not (account.is_staff or account.is_superuser)


def _orphaned_by(users: Iterable[User]) -> list[Work]:
    managers = Membership.objects.filter(role=Membership.Role.MANAGER)
    managed = Work.objects.filter(pk__in=managers.filter(user__in=users).values("work"))
    return list(managed.exclude(pk__in=managers.exclude(user__in=users).values("work")))


@admin.register(Group)
class GroupAdmin(RightsAdmin, auth_admin.GroupAdmin):
    form = ChangesOnlyForm
    rights = ["permissions"]


@admin.register(ApiKey)
class ApiKeyAdmin(NoChanging):
    """Keys are made by their owners, who alone get to see them."""

    actions = ["revoke"]
    fields = list_display = ("name", "prefix", "user", "work", "created_at", "expires_at")
    list_select_related = ["user", "work"]
    search_fields = ["name", "prefix", "user__username"]
    search_help_text = "By name, owner, or the key's first nine characters."

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request)
        actions.pop("delete_selected", None)
        return actions

    @admin.action(description="Revoke selected API keys", permissions=["delete"])
    def revoke(self, request: HttpRequest, keys: QuerySet[ApiKey]) -> None:
        revoked = keys.delete()[1].get(ApiKey._meta.label, 0)
        messages.success(request, f"Keys revoked: {revoked:,}. Their usage records are kept.")


@admin.register(AccessAttempt)
class LockoutAdmin(NoChanging):
    """Deleting a row lifts its lockout."""

    fields = list_display = ("username", "ip_address", "failures_since_start", "attempt_time")
    ordering = ["-attempt_time"]
    search_fields = ["username", "ip_address"]
