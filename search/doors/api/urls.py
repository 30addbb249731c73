from django.urls import URLPattern, path

from search.doors.api.budgets import BudgetViewSet
from search.doors.api.keys import KeyViewSet
from search.doors.api.providers import AdminProviderViewSet, UserProviderViewSet, WorkProviderViewSet
from search.doors.api.searches import SearchViewSet
from search.doors.api.tokens import TokenViewSet
from search.doors.api.usage import AdminUsageViewSet, UsageViewSet
from search.doors.api.works import PolicyViewSet, WorkViewSet

_COLLECTION = {"get": "list", "post": "create"}
_EDITABLE = {"get": "retrieve", "patch": "partial_update"}
_DELETABLE = {"delete": "destroy"}


def _providers(prefix: str, viewset: type[UserProviderViewSet]) -> list[URLPattern]:
    return [
        path(f"{prefix}providers", viewset.as_view({"get": "list"})),
        path(f"{prefix}providers/<str:id>", viewset.as_view({**_EDITABLE})),
        path(f"{prefix}providers/<str:id>/test", viewset.as_view({"post": "test"})),
    ]


urlpatterns = [
    path("search", SearchViewSet.as_view({"post": "search"})),
    path("search/batch", SearchViewSet.as_view({"post": "batch"})),
    path("search/check-availability", SearchViewSet.as_view({"get": "check_availability"})),
    path("extract", SearchViewSet.as_view({"post": "extract"})),
    path("auth/token", TokenViewSet.as_view({"post": "obtain"})),
    path("auth/token/refresh", TokenViewSet.as_view({"post": "refresh"})),
    *_providers("", UserProviderViewSet),
    *_providers("works/<uuid:workId>/", WorkProviderViewSet),
    *_providers("admin/", AdminProviderViewSet),
    path("works", WorkViewSet.as_view({**_COLLECTION})),
    path("works/<uuid:workId>", WorkViewSet.as_view({**_EDITABLE, **_DELETABLE})),
    path("works/<uuid:workId>/members", WorkViewSet.as_view({"post": "set_member"})),
    path("works/<uuid:workId>/members/<str:username>", WorkViewSet.as_view({"delete": "remove_member"})),
    path("keys", KeyViewSet.as_view({**_COLLECTION})),
    path("keys/<uuid:id>", KeyViewSet.as_view({**_DELETABLE})),
    path("usage", UsageViewSet.as_view({"get": "list"})),
    path("admin/usage", AdminUsageViewSet.as_view({"get": "list"})),
    path("admin/policy", PolicyViewSet.as_view({**_EDITABLE})),
    path("admin/budgets", BudgetViewSet.as_view({**_COLLECTION})),
    path("admin/budgets/<int:id>", BudgetViewSet.as_view({**_EDITABLE, **_DELETABLE})),
]
