from datetime import datetime
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search.doors.api.permissions import signed_in
from search.doors.openapi.operations import operation
from search.errors import NotFound
from search.keys import NewKeyBody, issue_key, revoke_key
from search.models import ApiKey
from search.replies import Reply


class Key(Reply):
    id: UUID
    name: str
    prefix: str
    work_id: UUID | None
    created_at: datetime
    expires_at: datetime | None

    @classmethod
    def of(cls, row: ApiKey, **more: Any) -> "Key":
        return cls(row.pk, row.name, row.prefix, row.work_id, row.created_at, row.expires_at, **more)


class NewKey(Key):
    key: str


class KeyViewSet(ViewSet):
    @operation(list[Key])
    def list(self, request: Request) -> Response:
        """Your API keys, without the keys themselves."""
        return Response([Key.of(row) for row in signed_in(request).api_keys.all()])

    @operation(NewKey, body=NewKeyBody, status=201, errors=(NotFound,))
    def create(self, request: Request) -> Response:
        """Make an API key. This reply is the only time that it is shown."""
        row, key = issue_key(signed_in(request), request.data)
        return Response(NewKey.of(row, key=key), 201, headers={"Cache-Control": "no-store"})

    @operation(None, status=204)
    def destroy(self, request: Request, id: UUID) -> Response:
        """Revoke an API key. Its usage records are kept."""
        revoke_key(signed_in(request), id)
        return Response(status=204)
