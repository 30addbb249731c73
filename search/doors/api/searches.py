from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search.doors.api.authentication import gateway_for
from search.doors.openapi.operations import operation
from search.errors import BudgetExceeded, NoProviderError, NotFound, ProviderFailure, RateLimited
from search.options import BatchBody, ExtractBody, SearchBody, WorkChoice
from search.replies import Availability, BatchReply, ExtractReply, SearchReply

SEARCH_ERRORS = (NoProviderError, ProviderFailure, NotFound, RateLimited, BudgetExceeded)


class SearchViewSet(ViewSet):
    permission_classes = [IsAuthenticated]

    @operation(SearchReply, body=SearchBody, errors=SEARCH_ERRORS, example={"query": "compost"})
    def search(self, request: Request) -> Response:
        """Search the web."""
        return Response(gateway_for(request).search(request.data))

    @operation(BatchReply, body=BatchBody, errors=SEARCH_ERRORS, example={"queries": ["compost", "mulch"]})
    def batch(self, request: Request) -> Response:
        """Run several searches side by side."""
        return Response(gateway_for(request).search_batch(request.data))

    @operation(
        ExtractReply, body=ExtractBody, errors=SEARCH_ERRORS, example={"urls": ["https://example.com/"]}
    )
    def extract(self, request: Request) -> Response:
        """Get the text of web pages."""
        return Response(gateway_for(request).extract(request.data))

    @operation(Availability, query=WorkChoice, errors=(NotFound,))
    def check_availability(self, request: Request) -> Response:
        """Say whether a search would find a provider, without calling one."""
        return Response(gateway_for(request).check_availability(query_of(request)))


def query_of(request: Request) -> dict[str, str]:
    """The query string as a body, in which a blank value is one left out."""
    return {name: value for name, value in request.query_params.dict().items() if str(value).strip()}
