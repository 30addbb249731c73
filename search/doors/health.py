"""What an orchestrator and Prometheus ask."""

from typing import Literal

from django.conf import settings
from django.db import connection
from django.http import HttpResponse
from django.utils.crypto import constant_time_compare
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import ViewSet

from search import metrics
from search.cascade.scope import site_scope
from search.doors.api.authentication import BearerAuthentication, bearer_token
from search.doors.api.permissions import admin_of
from search.doors.openapi.operations import operation
from search.models import UsageRecord
from search.replies import Reply
from search.state import store


class Alive(Reply, kw_only=True):
    status: Literal["success"] = "success"


class Ready(Alive):
    shared_state: Literal["shared", "local"]


class Probes(ViewSet):
    authentication_classes = ()
    permission_classes = ()

    @operation(Alive)
    def alive(self, request: Request) -> Response:
        """Answers while the process runs."""
        return Response(Alive())

    @operation(Ready)
    def ready(self, request: Request) -> Response:
        """Ready when the database answers and its secrets open. Without Redis a node still serves."""
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        site_scope()
        return Response(Ready(shared_state="local" if store().is_degraded() else "shared"))


healthz = Probes.as_view({"get": "alive"})
readyz = Probes.as_view({"get": "ready"})


class Metrics(APIView):
    authentication_classes = [BearerAuthentication, SessionAuthentication]
    permission_classes = [admin_of(UsageRecord)]

    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        if not (
            settings.METRICS_TOKEN and constant_time_compare(bearer_token(request), settings.METRICS_TOKEN)
        ):
            super().initial(request, *args, **kwargs)

    @operation(str, media_type="text/plain")
    def get(self, request: Request) -> HttpResponse:
        """Prometheus metrics, for an admin or the holder of SEARCHYARD_METRICS_TOKEN."""
        return HttpResponse(metrics.exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
