"""Open WebUI's external search engine and page loader. It reads no error body, so errors keep our shape."""

from msgspec import Struct
from rest_framework.request import Request
from rest_framework.response import Response

from search.doors.api.authentication import gateway_for
from search.doors.api.searches import SEARCH_ERRORS
from search.doors.compat.extraction import extract_each
from search.doors.compat.fields import Count, any_url
from search.doors.compat.translation import ClientBody
from search.doors.compat.view import FormatView, search_gateway
from search.doors.openapi.operations import operation
from search.options import MAX_QUERY_LENGTH, MAX_RESULTS, MAX_URLS
from search.validation import ListOf, Text


class OpenWebUISearchBody(ClientBody):
    query = Text(MAX_QUERY_LENGTH)
    count = Count(MAX_RESULTS, source="maxResults")


class OpenWebUILoadBody(ClientBody):
    urls = ListOf(any_url(), 0, MAX_URLS)


class OpenWebUIResult(Struct):
    link: str
    title: str
    snippet: str


class OpenWebUISource(Struct):
    source: str
    title: str


class OpenWebUIPage(Struct):
    page_content: str
    metadata: OpenWebUISource


class OpenWebUIView(FormatView):
    @operation(
        list[OpenWebUIResult], body=OpenWebUISearchBody, errors=SEARCH_ERRORS, example={"query": "compost"}
    )
    def search(self, request: Request) -> Response:
        """Search, as Open WebUI's external engine."""
        reply = search_gateway(request).search(OpenWebUISearchBody.translate(request.data).body)
        return Response([OpenWebUIResult(r.url, r.title, r.snippet) for r in reply.results])

    @operation(
        list[OpenWebUIPage],
        body=OpenWebUILoadBody,
        errors=SEARCH_ERRORS,
        example={"urls": ["https://example.com/"]},
    )
    def load(self, request: Request) -> Response:
        """Get the text of web pages, as Open WebUI's external loader. Pages that fail are left out."""
        pages, _ = extract_each(gateway_for(request), **OpenWebUILoadBody.parse(request.data))
        return Response(
            [OpenWebUIPage(page.content, OpenWebUISource(page.url, page.title or page.url)) for page in pages]
        )
