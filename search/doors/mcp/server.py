"""What all the tools have in common."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse
from django_mcpz.server import MCPServer, ToolError

from providers.text import plain_line
from search.doors.api.exceptions import as_searchyard_error
from search.doors.compat.translation import ClientBody
from search.doors.mcp.output import Hits, Pages
from search.doors.openapi.requests import body_schema
from search.errors import RateLimited, SearchyardError
from search.validation import unknown_name

_TELL_THE_USER = "Retrying will not help: tell the user, and go on without the web if you can."
_NEXT_STEPS = {
    "invalid_request": "Correct the arguments and call again.",
    "provider_error": "Try once more, perhaps with other input. If that fails too, tell the user.",
    "unavailable": "Wait a few seconds and try once more.",
}

Output = TypeVar("Output", Hits, Pages)
# Given the request, on which DRF has left `user` and `auth`, the parsed arguments and notes for the model.
Tool = Callable[[Any, dict[str, Any], list[str]], Output]


class Server(MCPServer):
    def add(
        self, title: str, description: str, arguments: type[ClientBody], output: type[Output]
    ) -> Callable[[Tool[Output]], Tool[Output]]:
        known = dict(arguments().fields)

        def register(tool: Tool[Output]) -> Tool[Output]:
            def call(request: Any, given: dict[str, Any]) -> str:
                # A model that misspells a filter must hear of it.
                unknown = [name for name in given if name not in known][:5]
                notes: list[str] = [
                    f"{plain_line(name, 80)} {unknown_name(name, known)}: ignored." for name in unknown
                ]
                try:
                    result = tool(request, arguments.parse(given), notes)
                except Exception as error:
                    raise ToolError(" ".join([_explain(as_searchyard_error(error)), *notes])) from None
                request.mcp_output = result
                return result.text()

            self.tool(
                name=tool.__name__,
                title=title,
                description=description,
                input_schema=body_schema(arguments, with_nulls=False),
                output_schema=output,
                read_only=True,
                open_world=True,
            )(call)
            return tool

        return register

    def _result(
        self, request: HttpRequest, request_id: str | int, result: dict[str, Any], **options: Any
    ) -> HttpResponse:
        # A django-mcpz tool returns text, or data whose JSON is the text. Ours have each in its own form.
        if output := getattr(request, "mcp_output", None):
            result["structuredContent"] = output
        return super()._result(request, request_id, result, **options)


def _explain(error: SearchyardError) -> str:
    if isinstance(error, RateLimited):
        return f"{error.message} Wait {error.retry_after or 5} s before calling again."
    return f"{error.message.rstrip('.')}. {_NEXT_STEPS.get(error.code, _TELL_THE_USER)}"
