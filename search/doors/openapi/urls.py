from django.urls import path

from search.doors.openapi import views

urlpatterns = [
    path("api/schema", views.schema, name="api-schema"),
    path("api/schema/", views.schema),
    path("api/docs", views.docs, name="api-docs"),
    path("api/docs/", views.docs),
]
