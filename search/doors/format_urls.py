"""Routes in other products' formats, and which format a path fails in."""

from django.http import HttpResponse
from django.urls import path

from search.doors.compat.openwebui import OpenWebUIView
from search.doors.compat.perplexity import PerplexityView
from search.doors.compat.tavily import TavilyView
from search.doors.compat.view import FormatView
from search.doors.mcp.view import MCPView
from search.errors import SearchyardError

urlpatterns = [
    path("mcp", MCPView.as_view({"post": "receive"})),
    path("compat/tavily/search", TavilyView.as_view({"post": "search"})),
    path("compat/tavily/extract", TavilyView.as_view({"post": "extract"})),
    path("compat/perplexity/search", PerplexityView.as_view({"post": "search"})),
    path("compat/openwebui/search", OpenWebUIView.as_view({"post": "search"})),
    path("compat/openwebui/load", OpenWebUIView.as_view({"post": "load"})),
]

_OWN_ERRORS = {"/mcp/": MCPView, "/compat/tavily/": TavilyView, "/compat/perplexity/": PerplexityView}


def refusal(route: str, error: SearchyardError) -> HttpResponse:
    """For a request that reaches no view: the error in the shape that the route's clients read."""
    view = next((view for prefix, view in _OWN_ERRORS.items() if f"{route}/".startswith(prefix)), FormatView)
    return view().refuse(error)
