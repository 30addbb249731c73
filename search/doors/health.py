"""What an orchestrator and Prometheus ask."""

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.views import APIView

from search import metrics
from search.cascade.scope import site_scope
from search.doors.api.authentication import BearerAuthentication, bearer_token
from search.doors.api.permissions import admin_of
from search.models import UsageRecord
from search.state import store


def healthz(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "success"})


def readyz(request: HttpRequest) -> HttpResponse:
    """Ready when the database answers and its secrets open. Without Redis a node still serves."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    site_scope()
    return JsonResponse({"status": "success", "sharedState": "local" if store().is_degraded() else "shared"})


class Metrics(APIView):
    authentication_classes = [BearerAuthentication, SessionAuthentication]
    permission_classes = [admin_of(UsageRecord)]
    schema = None

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        if not (
            settings.METRICS_TOKEN and constant_time_compare(bearer_token(request), settings.METRICS_TOKEN)
        ):
            super().initial(request, *args, **kwargs)

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(metrics.exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
