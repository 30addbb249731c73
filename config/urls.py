"""Routes for browsers."""

from django.contrib import admin
from django.urls import include, path

from search.doors.health import Metrics

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("search.doors.pages.urls")),
    path("", include("search.discovery.page_urls")),
    path("", include("search.doors.openapi.urls")),
    path("", include("config.api_urls")),
    path("metrics/", Metrics.as_view(schema=None)),
]
