from django.urls import path
from django.views.generic import TemplateView

urlpatterns = [
    path("works/", TemplateView.as_view(template_name="base.html"), name="works"),
    path("works/<uuid:work_id>/", TemplateView.as_view(template_name="base.html"), name="work"),
]
