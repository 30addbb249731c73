from functools import cache

import msgspec
from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe


@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), content_type="application/json")


@require_safe
@csp_update({"img-src": ["data:"]})  # Swagger UI draws its icons from data URLs.
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "openapi/docs.html")


@cache
def _document() -> bytes:
    from drf_spectacular.generators import SchemaGenerator  # Slow to import, and seldom needed.

    generator = SchemaGenerator(urlconf=settings.API_URLCONF)  # type: ignore[no-untyped-call]
    return msgspec.json.encode(generator.get_schema(public=True))  # type: ignore[no-untyped-call]
