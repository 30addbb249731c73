from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

View = Callable[..., HttpResponse]


class SignedInRequest(HttpRequest):
    user: User


def page(*methods: str) -> Callable[[View], View]:
    """For signed-in users, and kept by no cache."""
    allowed = [*methods, "HEAD"] if "GET" in methods else list(methods)

    def decorate(view: Any) -> View:
        guarded: View = login_required(require_http_methods(allowed)(view))
        return sensitive_post_parameters()(never_cache(guarded))

    return decorate


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None
