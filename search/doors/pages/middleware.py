from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from search.errors import SearchyardError


class PagesMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Our own errors are written for people, so a page shows them as they are."""
        if not isinstance(error, SearchyardError):
            return None
        template = {403: "403.html", 404: "404.html"}.get(error.status, "pages/error.html")
        return render(request, template, {"problem": error.message}, status=error.status)

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """Django's own settings make cookies secure always or never; a laptop needs plain HTTP too."""
        if request.is_secure():
            for cookie in response.cookies.values():
                cookie["secure"] = True
        return response
