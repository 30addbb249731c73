"""Routes in other products' formats."""

from django.urls import path

from search.doors.compat.openwebui import OpenWebUIView
from search.doors.compat.perplexity import PerplexityView
from search.doors.compat.tavily import TavilyView
from search.doors.mcp.view import MCPView

urlpatterns = [
    path("mcp", MCPView.as_view({"post": "receive"})),
    path("compat/tavily/search", TavilyView.as_view({"post": "search"})),
    path("compat/tavily/extract", TavilyView.as_view({"post": "extract"})),
    path("compat/perplexity/search", PerplexityView.as_view({"post": "search"})),
    path("compat/openwebui/search", OpenWebUIView.as_view({"post": "search"})),
    path("compat/openwebui/load", OpenWebUIView.as_view({"post": "load"})),
]
