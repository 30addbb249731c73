from django.contrib.auth.views import LogoutView
from django.urls import path

from search.doors.pages import accounts, providers, searching, settings, usage, works

urlpatterns = [
    path("", searching.search, name="search"),
    path("accounts/login/", accounts.SignIn.as_view(), name="login"),
    path("accounts/logout/", LogoutView.as_view(), name="logout"),
    path("settings/", settings.settings, name="settings"),
    path("settings/providers/<slug:provider_id>/", providers.user_provider, name="provider"),
    path("settings/keys/<uuid:key_id>/revoke/", settings.revoke_key, name="revoke_key"),
    path("settings/password/", accounts.PasswordChange.as_view(), name="password_change"),
    path("works/", works.work_list, name="works"),
    path("works/<uuid:work_id>/", works.work, name="work"),
    path("works/<uuid:work_id>/delete/", works.delete_work, name="delete_work"),
    path("works/<uuid:work_id>/members/", works.add_member, name="add_member"),
    path("works/<uuid:work_id>/members/<int:user_id>/", works.change_member, name="change_member"),
    path("works/<uuid:work_id>/providers/<slug:provider_id>/", providers.work_provider, name="work_provider"),
    path("usage/", usage.usage, name="usage"),
    path("usage.csv", usage.usage_csv, name="usage_csv"),
]
