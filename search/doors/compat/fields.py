"""Fields that several formats share."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any
from urllib.parse import unquote

from django.utils import timezone
from rest_framework.serializers import Field, ValidationError

from providers.country_names import COUNTRY_NAMES
from providers.hosts import MAX_URL_LENGTH, path_of
from providers.types import TIME_RANGE_DAYS
from search.domains import DomainSet, parse_domain
from search.doors.compat.translation import Effect
from search.doors.openapi.requests import field_schema
from search.locales import parse_language, parse_region
from search.options import MAX_DOMAINS
from search.replies import Result
from search.validation import ListOf, Parsed, Text

_DAY = timedelta(days=1)
_COUNTRY_CODES = {name: code for code, name in COUNTRY_NAMES.items()}
_ISO_LANGUAGE_NAMES = {
    "greek": "Modern Greek (1453-)",
    **{name: f"{name} (macrolanguage)" for name in ("malay", "nepali", "swahili")},
}
_HOST_AND_PATH = re.compile(r"(?:https?://)?+([^/]*+)/?([^*?]*+)[*/]*", re.IGNORECASE)
_BY_DATE = "Results dated outside this limit were removed, so there may be fewer; undated ones remain."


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


# Dates


def within(age: timedelta) -> Effect:
    if age in map(timedelta, TIME_RANGE_DAYS.values()):
        return Effect(max_age=age)
    return _since(timezone.now() - age)


def first_day(**options: Any) -> Mapped:
    return Mapped(_day(), lambda day: _since(datetime.fromisoformat(day)), **options)


def last_day(**options: Any) -> Mapped:
    def until(day: str) -> Effect:
        last = datetime.fromisoformat(day).date()
        return _by_date(lambda published: published.date() <= last)

    return Mapped(_day(), until, **options)


def _day() -> Parsed:
    def parse(text: str) -> str | None:
        for form in ("%Y-%m-%d", "%m/%d/%Y"):
            with suppress(ValueError):
                return datetime.strptime(text, form).replace(tzinfo=UTC).isoformat()
        return None

    return Parsed(parse, "a date as YYYY-MM-DD or MM/DD/YYYY")


def _since(start: datetime) -> Effect:
    def is_recent(published: datetime) -> bool:
        # Midnight is how a date without a time arrives, so it stands for that whole day.
        return published >= start or (published.time() == time() and start - published < _DAY)

    return _by_date(is_recent, timezone.now() - start)


def _by_date(passes: Callable[[datetime], bool], max_age: timedelta | None = None) -> Effect:
    def keeps(result: Result) -> bool:
        return result.published_date is None or passes(result.published_date)

    return Effect(max_age=max_age, keeps=keeps, warning=_BY_DATE)


# Domains, which these formats let carry a path: example.com/docs


def sites(convert: Callable[[Sequence[str]], Effect], *, signed: bool = False, **options: Any) -> Mapped:
    """Entries reach `convert` as `host/path`, after a `-` if they are `signed` and had one."""

    def parse(entry: str) -> str | None:
        if not entry:
            return ""
        sign = "-" if signed and entry.startswith("-") else ""
        match = _HOST_AND_PATH.fullmatch(entry.removeprefix(sign).strip())
        host = match and parse_domain(match[1])
        return f"{sign}{host}/{_path('://h/' + match[2])}" if match and host else None

    entry = Parsed(parse, "a host, or a host and a plain path such as example.com/docs", allow_blank=True)
    return Mapped(ListOf(entry, 0, MAX_DOMAINS), lambda entries: convert([*filter(None, entries)]), **options)


def site_filter(included: Sequence[str] = (), excluded: Sequence[str] = ()) -> Effect:
    """Hosts go to the gateway. Paths can only be held on its results."""
    effect = Effect()
    if included:
        effect.options["includeDomains"] = [entry.partition("/")[0] for entry in included]
    if excluded:
        effect.options["excludeDomains"] = [entry[:-1] for entry in excluded if entry.endswith("/")]
    if not all(entry.endswith("/") for entry in (*included, *excluded)):
        effect.keeps = lambda result: (
            (not included or _is_in(result, included)) and not _is_in(result, excluded)
        )
        effect.warning = "Paths were applied to the results afterwards, so there may be fewer."
    return effect


def _path(url: str) -> str:
    return unquote(path_of(url)).rstrip("/").lower()


def _is_in(result: Result, entries: Sequence[str]) -> bool:
    place = f"{_path(result.url)}/"
    parts = (entry.partition("/") for entry in entries)
    hosts = DomainSet(host for host, _, path in parts if not path or place.startswith(f"{path}/"))
    return hosts.covers(result.source)
