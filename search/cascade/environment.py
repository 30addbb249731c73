"""The environment's level: PLUGIN_<ID>_<SETTING>."""

import os
from contextlib import suppress
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from config.environment import BOOLEANS
from providers import Provider, Setting
from search.cascade.resolution import Layer, Source

_ENABLED = Setting("enabled", "Enabled", "boolean")


def variables(provider: type[Provider]) -> dict[str, Setting]:
    return {
        setting.variable(provider.id): setting
        for setting in (*provider.declared_settings().values(), _ENABLED)
    }


def layer(provider: type[Provider]) -> Layer:
    values = {}
    for name, setting in variables(provider).items():
        try:
            value = setting.clean(_typed(setting, os.environ.get(name, "")))
        except ValueError as error:
            raise ImproperlyConfigured(f"{name} {error}.") from None
        if value is not None:
            values[setting.name] = value
    enabled = values.pop(_ENABLED.name, None)
    return Layer(Source.ENVIRONMENT, values, enabled)


def _typed(setting: Setting, text: str) -> Any:
    """What does not convert stays text, for `Setting.clean` to refuse."""
    if setting.kind == "boolean":
        return BOOLEANS.get(text.strip().lower(), text)
    if setting.kind in ("integer", "number"):
        with suppress(ValueError):
            return float(text)
    return text
