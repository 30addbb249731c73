"""Fields that several formats share."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from rest_framework.serializers import Field, ValidationError

from providers.country_names import COUNTRY_NAMES
from providers.hosts import MAX_URL_LENGTH
from search.doors.compat.translation import Effect
from search.doors.openapi.requests import field_schema
from search.locales import parse_language, parse_region
from search.validation import ListOf, Parsed, Text

_COUNTRY_CODES = {name: code for code, name in COUNTRY_NAMES.items()}
_ISO_LANGUAGE_NAMES = {
    "greek": "Modern Greek (1453-)",
    **{name: f"{name} (macrolanguage)" for name in ("malay", "nepali", "swahili")},
}


class Mapped(Field[Any, Any, Any, Any]):
    """An optional field that is checked by `inner`, and then passed through `convert`."""

    def __init__(self, inner: Any, convert: Callable[[Any], Any], **options: Any) -> None:
        super().__init__(required=False, **options)
        self.inner, self.convert = inner, convert
        self.json_schema = field_schema(inner)

    def run_validation(self, data: Any = None) -> Any:
        return self.convert(self.inner.run_validation(data))


class Ignored(Field[Any, Any, Any, Any]):
    """An option that we know and cannot honour. Any value but the `harmless` ones earns a warning."""

    json_schema: dict[str, Any] = {}

    def __init__(self, warning: str, harmless: Sequence[object] = (False,)) -> None:
        super().__init__(required=False, help_text=f"Ignored, with a warning: {warning}")
        self.warning, self.harmless = warning, harmless

    def run_validation(self, data: Any = None) -> Effect:
        value = data.strip().lower() if isinstance(data, str) else data
        return Effect() if value in self.harmless else Effect(warning=self.warning, code="option_ignored")


class Count(Field[Any, Any, Any, Any]):
    """A whole number from 1, lowered to `most` if there is one."""

    json_schema = {"type": "integer", "minimum": 1}

    def __init__(self, most: int | None = None, **options: Any) -> None:
        super().__init__(required=False, **options)
        self.most = most

    def run_validation(self, data: Any = None) -> Any:
        if type(data) not in (int, float) or not 1 <= data < math.inf or data != int(data):
            raise ValidationError("must be a whole number, 1 or more")
        if self.most and data > self.most:
            warning = f"At most {self.most} results are given."
            return Effect(options={str(self.source): self.most}, warning=warning, code="limit_reached")
        return int(data)


class OneOrMany(ListOf):
    """A list, or its only entry."""

    @property
    def json_schema(self) -> dict[str, Any]:
        entry = field_schema(self.child)
        return {"anyOf": [entry, {"type": "array", "items": entry, "minItems": 1, "maxItems": self.most}]}

    def run_validation(self, data: Any = None) -> tuple[Any, ...]:
        return super().run_validation(data) if isinstance(data, list) else (self.child.run_validation(data),)


def any_url() -> Text:
    """Taken as it is: a bad URL fails alone, and each is repeated as it was requested."""
    return Text(MAX_URL_LENGTH * 4, allow_blank=True, trim_whitespace=False)


def country() -> Parsed:
    def parse(text: str) -> str | None:
        import pycountry  # Slow to import.

        name = " ".join(text.lower().split())
        with suppress(LookupError):
            return _COUNTRY_CODES.get(name) or parse_region(name) or pycountry.countries.lookup(name).alpha_2
        return None

    takes = "a country's English name or two-letter code"
    return Parsed(parse, takes, required=False, source="region", help_text="Such as germany or DE.")


def language(**options: Any) -> Parsed:
    def parse(text: str) -> str | None:
        import pycountry  # Slow to import.

        name = _ISO_LANGUAGE_NAMES.get(text.lower(), text)
        named = None if len(text) <= 3 else pycountry.languages.get(name=name)
        return parse_language(named.alpha_3 if named else text)

    return Parsed(parse, "a language's English name or a tag such as de", **options)
