from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search.doors.api.permissions import signed_in
from search.errors import NotFound
from search.keys import issue_key
from search.models import ApiKey


class KeyViewSet(ViewSet):
    def list(self, request: Request) -> Response:
        """Your API keys, without the keys themselves."""
        return Response([_describe(row) for row in signed_in(request).api_keys.all()])

    def create(self, request: Request) -> Response:
        """Make an API key. This reply is the only time that it is shown."""
        row, key = issue_key(signed_in(request), request.data)
        return Response(_describe(row) | {"key": key}, 201, headers={"Cache-Control": "no-store"})

    def destroy(self, request: Request, id: UUID) -> Response:
        """Revoke an API key. Its usage records are kept."""
        if not signed_in(request).api_keys.filter(pk=id).delete()[0]:
            raise NotFound("There is no such API key.")
        return Response(status=204)


def _describe(row: ApiKey) -> dict[str, Any]:
    return {
        "id": row.pk,
        "name": row.name,
        "prefix": row.prefix,
        "workId": row.work_id,
        "createdAt": row.created_at,
        "expiresAt": row.expires_at,
    }
