from collections.abc import Mapping
from typing import Any

from django.http import HttpResponse
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.viewsets import ViewSet

from search.doors.api.authentication import gateway_for
from search.doors.api.exceptions import as_searchyard_error, error_response
from search.errors import SearchyardError
from search.facade import Gateway
from search.replies import ErrorReply


def search_gateway(request: Request) -> Gateway:
    """Other products' clients give up on a search sooner than our own deadline would."""
    return gateway_for(request, default_timeout_ms=12_000)


class FormatView(ViewSet):
    """A door in another product's format, which fails in that format too."""

    permission_classes = [IsAuthenticated]
    error_reply: type = ErrorReply
    error_statuses: Mapping[int, int] = {}  # Ours to theirs, where they differ

    def error_body(self, error: SearchyardError) -> object:
        return error.reply()

    def handle_exception(self, exc: Exception) -> Any:
        return self.refuse(as_searchyard_error(exc))

    def refuse(self, error: SearchyardError) -> HttpResponse:
        return error_response(error, self.error_body(error), self.error_statuses.get(error.status))
