from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from search.models import ApiKey

_ACTIONS = {"POST": "add", "PATCH": "change", "DELETE": "delete"}


class SignedInWithPassword(BasePermission):
    """The default: a route is closed to API keys unless it says otherwise."""

    message = "An API key cannot do this. Use a token from /api/auth/token."

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_authenticated and not isinstance(request.auth, ApiKey)


def is_admin_of(user: User, model: type[Model], action: str = "view") -> bool:
    """A superuser, or staff with the model's permission for the action, as in the admin site."""
    return user.is_staff and any(
        user.has_perm(f"{model._meta.app_label}.{verb}_{model._meta.model_name}")
        for verb in (["view", "change"] if action == "view" else [action])
    )


def admin_of(model: type[Model], *, post: str = "add") -> type[BasePermission]:
    class IsAdmin(SignedInWithPassword):
        def has_permission(self, request: Request, view: Any) -> bool:
            if not super().has_permission(request, view):
                return False
            self.message = "Only an admin can do this."
            action = (_ACTIONS | {"POST": post}).get(request.method or "", "view")
            return is_admin_of(signed_in(request), model, action)

    return IsAdmin


def signed_in(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user
