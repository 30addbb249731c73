"""Routes for programs. They are written without a trailing slash, and answer with one too."""

from django.urls import include, path

from search.doors import health

urlpatterns = [
    path("api/", include("search.doors.api.urls")),
    path("api/", include("search.discovery.api_urls")),
    path("", include("search.doors.format_urls")),
    path("healthz", health.healthz),
    path("readyz", health.readyz),
    path("metrics", health.Metrics.as_view()),
]
