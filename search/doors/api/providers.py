"""Providers at the three levels."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search import works
from search.doors.api.authentication import gateway_for
from search.doors.api.permissions import admin_of, signed_in
from search.levels import Level, provider_class
from search.models import AdminProviderConfig


class UserProviderViewSet(ViewSet):
    def level(self) -> Level:
        return Level(signed_in(self.request))

    def list(self, request: Request, **_: UUID) -> Response:
        """Every provider, with its settings and where each comes from."""
        return Response(self.level().describe_all())

    def retrieve(self, request: Request, id: str, **_: UUID) -> Response:
        """One provider."""
        return Response(self.level().describe(id))

    def partial_update(self, request: Request, id: str, **_: UUID) -> Response:
        """Change a provider at this level. What is left out is kept."""
        level = self.level()
        level.change(id, request.data)
        return Response(level.describe(id))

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
