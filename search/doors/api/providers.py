"""Providers at the three levels."""

from typing import Any, NotRequired, TypedDict
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from providers.types import RateLimit
from search import works
from search.cascade.resolution import Source
from search.doors.api.authentication import gateway_for
from search.doors.api.permissions import admin_of, signed_in
from search.doors.openapi.operations import operation
from search.errors import BudgetExceeded, NoProviderError, RateLimited
from search.levels import AdminProviderChangeBody, Level, ProviderChangeBody, provider_class
from search.models import AdminProviderConfig
from search.replies import ConnectionTest
from search.routing.resting import Health


class SettingState(TypedDict):
    """A secret has `set` in place of `value`, as has an admin-only setting for others."""

    source: Source
    value: NotRequired[Any]
    set: NotRequired[bool]


class ProviderState(TypedDict):
    id: str
    name: str
    enabled: bool
    enabledHere: bool | None
    blocked: bool
    configured: bool
    default: bool
    active: bool
    capabilities: list[str]
    supportedRegions: list[str] | None
    supportedLanguages: list[str] | None
    rateLimit: RateLimit | None
    health: Health | None
    testIsFree: bool
    settings: dict[str, SettingState]


class UserProviderViewSet(ViewSet):
    def level(self) -> Level:
        return Level(signed_in(self.request))

    @operation(list[ProviderState])
    def list(self, request: Request, **_: UUID) -> Response:
        """Every provider, with its settings and where each comes from."""
        return Response(self.level().describe_all())

    @operation(ProviderState)
    def retrieve(self, request: Request, id: str, **_: UUID) -> Response:
        """One provider."""
        return Response(self.level().describe(id))

    @operation(ProviderState, body=ProviderChangeBody)
    def partial_update(self, request: Request, id: str, **_: UUID) -> Response:
        """Change a provider at this level. What is left out is kept."""
        level = self.level()
        level.change(id, request.data)
        return Response(level.describe(id))

    @operation(ConnectionTest, errors=(NoProviderError, RateLimited, BudgetExceeded))
    def test(self, request: Request, id: str, **_: UUID) -> Response:
        """Test the connection. Unless `testIsFree`, this costs one search."""
        return Response(gateway_for(request).test_connection(self.level().scope(), provider_class(id).id))


class WorkProviderViewSet(UserProviderViewSet):
    def level(self) -> Level:
        user, writes = signed_in(self.request), self.request.method in ("PATCH", "POST")
        return Level(user, works.membership(user, self.kwargs["workId"], must_manage=writes).work)


class AdminProviderViewSet(UserProviderViewSet):
    permission_classes = [admin_of(AdminProviderConfig, post="change")]

    def level(self) -> Level:
        return Level()

    @operation(ProviderState, body=AdminProviderChangeBody)
    def partial_update(self, request: Request, id: str, **_: UUID) -> Response:
        """Change a provider for everyone. What is left out is kept."""
        return super().partial_update(request, id)
