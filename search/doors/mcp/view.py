from typing import Any, Literal

from django.http import HttpResponse
from django_mcpz import jsonrpc
from msgspec import UNSET, Struct, UnsetType
from rest_framework.request import Request
from rest_framework.serializers import JSONField

from search.doors.compat.translation import ClientBody
from search.doors.compat.view import FormatView
from search.doors.mcp.tools import server
from search.doors.openapi.operations import operation
from search.errors import InvalidRequest, NotFound, SearchyardError
from search.validation import Choice, Text


class MessageId(JSONField):
    json_schema = {"type": ["string", "integer"]}


class JSONRPCRequest(ClientBody):
    """For the schema: django-mcpz reads the message itself."""

    jsonrpc = Choice(["2.0"])
    method = Text(100)
    id = MessageId(required=False, help_text="Left out in a notification, which is answered with 202.")
    params = JSONField(required=False)


class JSONRPCError(Struct):
    code: int
    message: str
    data: Any = UNSET


class JSONRPCReply(Struct, kw_only=True):
    jsonrpc: Literal["2.0"] = "2.0"
    id: str | int | None = None
    result: dict[str, Any] | UnsetType = UNSET
    error: JSONRPCError | UnsetType = UNSET


class MCPView(FormatView):
    error_reply = JSONRPCReply

    def error_body(self, error: SearchyardError) -> JSONRPCReply:
        # Clients show the message of an HTTP error only if it is JSON-RPC.
        code = jsonrpc.INVALID_REQUEST if error.status < 500 else -32603
        return JSONRPCReply(error=JSONRPCError(code, error.message, {"code": error.code}))

    @operation(
        JSONRPCReply,
        body=JSONRPCRequest,
        other_replies={202: None},
        errors=(NotFound,),
        example={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
    )
    def receive(self, request: Request) -> HttpResponse:
        """The Model Context Protocol, over stateless streamable HTTP.

        The tools are `web_search`, `web_search_batch` and `fetch_pages`.
        """
        try:
            return server(request._request)
        except (UnicodeDecodeError, RecursionError):
            raise InvalidRequest({"body": "is not UTF-8, or is nested too deeply"}) from None
