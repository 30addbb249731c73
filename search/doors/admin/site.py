from typing import Any

from django.contrib import admin
from django.http import HttpRequest

_FIRST_APPS = ["search", "auth", "auditlog", "axes"]
_FIRST_MODELS = ["AdminProviderConfig", "Policy", "Budget", "UsageRecord", "Work", "ApiKey", "User"]


class Site(admin.AdminSite):
    site_header = site_title = "Searchyard admin"
    index_title = "Overview"
    enable_nav_sidebar = False  # The lists need the width.

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """The task queue's table is plumbing, which would only puzzle an admin."""
        if not getattr(admin_class, "__module__", "").startswith("django_tasks_db."):
            super().register(model_or_iterable, admin_class, **options)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        """What an admin needs most comes first."""
        apps = super().get_app_list(request, app_label)
        for app in apps:
            app["models"].sort(key=lambda model: _place(model["object_name"], _FIRST_MODELS))
        return sorted(apps, key=lambda app: _place(app["app_label"], _FIRST_APPS))


def _place(name: str, first: list[str]) -> int:
    return first.index(name) if name in first else len(first)
