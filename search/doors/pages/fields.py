from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib.auth.models import User

from search.models import Work


def menu(label: str, blank: str, choices: Iterable[tuple[str, str]] = (), **options: Any) -> forms.CharField:
    """The API checks the choice, so one that has gone since the page was drawn gets its own message."""
    widget = forms.Select(choices=[("", blank), *choices])
    return forms.CharField(label=label, required=False, widget=widget, **options)


def work_menu(user: User, blank: str, **options: Any) -> forms.CharField:
    mine = Work.objects.filter(memberships__user=user).values_list("pk", "name")
    return menu("Work", blank, [(str(pk), name) for pk, name in mine], **options)
