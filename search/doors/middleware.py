import ipaddress
import logging
import random
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

from django.conf import settings
from django.core.exceptions import DisallowedHost, MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.urls import Resolver404, get_resolver
from rest_framework.response import Response

from search import metrics
from search.doors.api.exceptions import as_searchyard_error
from search.doors.format_urls import refusal
from search.errors import InvalidRequest, NotFound, Unavailable
from search.logs import request_id

logger = logging.getLogger("search.request")

Handler = Callable[[HttpRequest], HttpResponse]

_API_PATH = re.compile(r"/(?!api/(?:docs|schema)/?$)(api|compat|mcp|healthz|readyz)(/|$)")
_PROBES = ("/healthz", "/readyz")
_REQUEST_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)


def trust_proxies(get_response: Handler) -> Handler:
    """Take the client's address and scheme from the proxies in front, and from nobody else."""
    if not settings.TRUSTED_PROXIES:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        # Each proxy appends what it saw; whatever stands before that is the client's own claim.
        addresses = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")[-settings.TRUSTED_PROXIES :]
        with suppress(ValueError):
            request.META["REMOTE_ADDR"] = str(ipaddress.ip_address(addresses[0].strip()))
        schemes = request.META.get("HTTP_X_FORWARDED_PROTO", "").split(",")[-settings.TRUSTED_PROXIES :]
        if schemes[0].strip().lower() == "https":
            request.META["wsgi.url_scheme"] = "https"
        return get_response(request)

    return middleware


def log_requests(get_response: Handler) -> Handler:
    """One line and one measurement a request. They name the route, because a path may hold anything."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        name = given if _REQUEST_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        request_id.set(name)
        response = get_response(request)
        response["X-Request-ID"] = name
        if not response.streaming and response.status_code not in (204, 304):
            response.setdefault("Content-Length", str(len(response.content)))  # Or it is sent in chunks.
        # Once the reply has left, so that the caller does not wait for the log.
        response._resource_closers.append(partial(_log, request, response.status_code, started))  # type: ignore[attr-defined]
        return response

    return middleware


def _log(request: HttpRequest, status: int, started: float) -> None:
    seconds = time.monotonic() - started
    route = request.resolver_match.route if request.resolver_match else "other"
    metrics.count_request(route, status, seconds)
    if request.path_info not in _PROBES:
        fields = {
            "method": request.method,
            "route": route,
            "status": status,
            "duration": round(seconds * 1000),
        }
        logger.info("request", extra={"fields": fields})


def shed_load(get_response: Handler) -> Handler:
    """Beyond capacity, refuse at once rather than let every request wait. Liveness probes are let through."""
    places = threading.Semaphore(settings.MAX_IN_FLIGHT)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.rstrip("/") == "/healthz":
            return get_response(request)
        if not places.acquire(blocking=False):
            error = Unavailable("The server is at capacity. Try again shortly.", retry_after=1)
            return refusal(request.path_info, error)
        try:
            return get_response(request)
        finally:
            places.release()

    return middleware


def serve_api(get_response: Handler) -> Handler:
    """API routes skip the browsers' middleware, ignore a trailing slash, and fail only in JSON."""
    resolve = lru_cache(maxsize=256)(get_resolver(settings.API_URLCONF).resolve)

    def middleware(request: HttpRequest) -> HttpResponse:
        if not _API_PATH.match(request.path_info):
            return get_response(request)
        path = request.path_info.replace("//", "/").rstrip("/")
        try:
            if path not in _PROBES:  # Probes come by whatever address reaches the node.
                request.get_host()
            request.resolver_match = match = resolve(path)
            response: HttpResponse = match.func(request, *match.args, **match.kwargs)
            return _rendered(response) if isinstance(response, Response) else response
        except DisallowedHost:
            return refusal(path, InvalidRequest({"Host": "is not listed in the server's ALLOWED_HOSTS"}))
        except Resolver404:
            return refusal(path, NotFound("There is no such route."))
        except Exception as error:
            return refusal(path, as_searchyard_error(error))

    return middleware


def _rendered(response: Response) -> Response:
    response.render()
    # DRF's view, request and response hold each other, so each reply would wait for the garbage collector.
    context = response.renderer_context  # type: ignore[attr-defined]
    context["request"].parser_context.clear()
    vars(context["view"]).clear()
    context.clear()
    return response
