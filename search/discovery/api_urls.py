from django.urls import path

from search.discovery.api import RunViewSet

_RUN = "works/<uuid:workId>/runs/<uuid:runId>"

urlpatterns = [
    path("works/<uuid:workId>/runs", RunViewSet.as_view({"get": "index", "post": "create"})),
    path(_RUN, RunViewSet.as_view({"get": "retrieve"})),
    path(f"{_RUN}/cancel", RunViewSet.as_view({"post": "cancel"})),
    path(f"{_RUN}/pages", RunViewSet.as_view({"get": "pages"})),
    path(f"{_RUN}/items.csv", RunViewSet.as_view({"get": "items_csv"})),
    path(f"{_RUN}/items.json", RunViewSet.as_view({"get": "items_json"})),
]
