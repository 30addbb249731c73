from django.urls import path

from search.discovery import pages

_RUN = "works/<uuid:work_id>/runs/<uuid:run_id>"

urlpatterns = [
    path("works/<uuid:work_id>/runs/", pages.run_list, name="runs"),
    path(f"{_RUN}/", pages.run, name="run"),
    path(f"{_RUN}/cancel/", pages.cancel, name="cancel_run"),
    path(f"{_RUN}/items.csv", pages.items_csv, name="run_csv"),
    path(f"{_RUN}/items.json", pages.items_json, name="run_json"),
]
