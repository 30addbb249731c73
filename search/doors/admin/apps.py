from django.apps import apps
from django.contrib.admin import apps as admin_apps

_SECTION_NAMES = {"auth": "People", "auditlog": "Audit trail", "axes": "Lockouts"}


class AdminConfig(admin_apps.AdminConfig):
    default_site = "search.doors.admin.site.Site"

    def ready(self) -> None:
        super().ready()
        # The index, the breadcrumbs and the list of permissions all read the name from here.
        for label, name in _SECTION_NAMES.items():
            apps.get_app_config(label).verbose_name = name
