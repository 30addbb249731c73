"""Faults in the environment are reported at start-up, not at the first search."""

import os
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from providers.registry import registry
from search import encryption
from search.cascade import environment
from search.validation import unknown_name


@checks.register("searchyard")
def check_environment(**_: Any) -> list[checks.CheckMessage]:
    messages: list[checks.CheckMessage] = []
    try:
        encryption.cipher()
        for provider in registry().values():
            environment.layer(provider)
    except ImproperlyConfigured as error:
        messages.append(checks.Error(str(error), id="search.E001"))
    if connection.vendor == "postgresql" and not settings.REDIS_URL:
        problem = "Without REDIS_URL, only one node may use this database: others would see changes late."
        messages.append(checks.Warning(problem, id="search.W002"))
    known = {name: None for provider in registry().values() for name in environment.variables(provider)}
    for name in os.environ:
        if name.upper().startswith("PLUGIN_") and name not in known:
            messages.append(checks.Warning(f"{name} {unknown_name(name, known)}.", id="search.W001"))
    return messages
