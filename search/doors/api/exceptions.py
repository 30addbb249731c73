"""Whatever goes wrong in the API leaves in one envelope."""

import logging
from typing import Any

import msgspec
from django.core.exceptions import ImproperlyConfigured, RequestDataTooBig, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpResponse, UnreadablePostError
from rest_framework import exceptions

from search import errors

logger = logging.getLogger(__name__)


def as_searchyard_error(error: Exception) -> errors.SearchyardError:
    match error:
        case errors.SearchyardError():
            return error
        case exceptions.NotAuthenticated():
            return errors.Unauthenticated("Send an API key or a token as `Authorization: Bearer <key>`.")
        case exceptions.PermissionDenied():
            return errors.Forbidden(str(error.detail))
        case exceptions.MethodNotAllowed():
            return errors.MethodNotAllowed(str(error.detail))
        case Http404():
            return errors.NotFound("There is no such object.")
        case RequestDataTooBig():
            return errors.TooLarge("The request body is over the limit of 1 MB.")
        case SuspiciousOperation() | UnreadablePostError():
            return errors.InvalidRequest({"request": "could not be read, or has too many parameters"})
    logger.error("request_failed", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError):
        return errors.Unavailable("The database is unavailable. Try again shortly.", retry_after=2)
    if isinstance(error, ImproperlyConfigured):
        return errors.Unavailable("The server is misconfigured. Its admin can run `check` to see how.")
    return errors.InternalError("Something went wrong on the server. Its log has the details.")


def error_response(
    error: errors.SearchyardError, body: object = None, status: int | None = None
) -> HttpResponse:
    """Another format passes its own `body`, and perhaps `status`."""
    content = msgspec.json.encode(body or error.reply())
    response = HttpResponse(content, status=status or error.status, content_type="application/json")
    if error.retry_after:
        response["Retry-After"] = error.retry_after
    if error.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def handle_exception(error: Exception, context: dict[str, Any]) -> HttpResponse:
    return error_response(as_searchyard_error(error))
