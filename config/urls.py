"""Routes for browsers."""

from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("search.doors.pages.urls")),
    path("", include("search.discovery.page_urls")),
    path("", include("search.doors.openapi.urls")),
    path("", include("config.api_urls")),
]
