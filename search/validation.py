"""DRF fields with strict types: `123` is no text and `"10"` no number. Each problem completes a sentence
that starts with the field's name."""

import difflib
import re
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from rest_framework import serializers
from rest_framework.serializers import ValidationError

from providers.hosts import host_of_url
from providers.text import plain_line
from search.domains import parse_domain
from search.errors import InvalidRequest
from search.locales import parse_language, parse_region

_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")
_MOST_PROBLEMS = 10


def quoted(value: object) -> str:
    return f'"{plain_line(value, 80)}"'


class Text(serializers.CharField):
    def __init__(self, max_length: int, **options: Any) -> None:
        super().__init__(**options)
        self.max_length = max_length

    def run_validation(self, data: Any = None) -> Any:
        if not isinstance(data, str):
            raise ValidationError("must be text")
        text = data.strip() if self.trim_whitespace else data
        if not text and not self.allow_blank:
            raise ValidationError("must not be blank")
        if self.max_length and len(text) > self.max_length:
            raise ValidationError(f"must be at most {self.max_length:,} characters")
        if _NOT_TEXT.search(text):
            raise ValidationError("must not contain NUL or lone surrogate characters")
        return text


class Parsed(Text):
    """Text that `parse` turns into its canonical form, or refuses with None."""

    def __init__(self, parse: Callable[[str], str | None], takes: str, **options: Any) -> None:
        super().__init__(4096, **options)
        self.parse, self.takes = parse, takes

    def run_validation(self, data: Any = None) -> Any:
        parsed = self.parse(super().run_validation(data))
        if parsed is None:
            raise ValidationError(f"must be {self.takes}, which {quoted(data)} is not")
        return parsed


def domain(**options: Any) -> Parsed:
    return Parsed(parse_domain, "a host such as example.com, without a path or port", **options)


def language(**options: Any) -> Parsed:
    return Parsed(parse_language, "a language tag such as de or pt-BR", **options)


def region(**options: Any) -> Parsed:
    return Parsed(parse_region, "a two-letter ISO country code such as DE", **options)


def web_url(**options: Any) -> Parsed:
    return Parsed(lambda url: url if host_of_url(url) else None, "an absolute http(s) URL", **options)


class Whole(serializers.IntegerField):
    def __init__(self, least: int, most: int, **options: Any) -> None:
        super().__init__(min_value=least, max_value=most, **options)
        self.least, self.most = least, most

    def run_validation(self, data: Any = None) -> int:
        if type(data) not in (int, float) or not self.least <= data <= self.most or data != int(data):
            raise ValidationError(f"must be a whole number from {self.least:,} to {self.most:,}")
        return int(data)


class Number(serializers.FloatField):
    def __init__(self, least: float, most: float, **options: Any) -> None:
        super().__init__(min_value=least, max_value=most, **options)
        self.least, self.most = least, most

    def run_validation(self, data: Any = None) -> float:
        if type(data) not in (int, float) or not self.least <= data <= self.most:
            raise ValidationError(f"must be a number from {self.least:,} to {self.most:,}")
        return float(data)


class Flag(serializers.BooleanField):
    def run_validation(self, data: Any = None) -> bool:
        if not isinstance(data, bool):
            raise ValidationError("must be true or false")
        return data


class Choice(serializers.ChoiceField):
    def __init__(self, choices: Sequence[str], **options: Any) -> None:
        super().__init__(choices, **options)
        self._by_lower_case = {choice.lower(): choice for choice in choices}

    def run_validation(self, data: Any = None) -> str:
        choice = self._by_lower_case.get(data.strip().lower()) if isinstance(data, str) else None
        if choice is None:
            raise ValidationError(f"must be one of: {', '.join(self._by_lower_case.values())}")
        return choice


class Id(serializers.UUIDField):
    def run_validation(self, data: Any = None) -> uuid.UUID:
        try:
            return data if isinstance(data, uuid.UUID) else uuid.UUID(data.strip())
        except (ValueError, AttributeError, TypeError):
            raise ValidationError("must be a UUID") from None


class ListOf(serializers.ListField):
    def __init__(self, child: Any, least: int, most: int, **options: Any) -> None:
        super().__init__(child=child, min_length=least, max_length=most, **options)
        self.least, self.most = least, most

    def run_validation(self, data: Any = None) -> tuple[Any, ...]:
        if not isinstance(data, list | tuple) or not self.least <= len(data) <= self.most:
            raise ValidationError(f"must be a list of {self.least:,} to {self.most:,} entries")
        entries = []
        for number, entry in enumerate(data, 1):
            try:
                entries.append(self.child.run_validation(entry))
            except ValidationError as error:
                raise ValidationError(f"entry {number} {_problem(error)}") from None
        return tuple(entries)


class Body(serializers.Serializer[Any]):
    """A JSON object. Null is the same as leaving a field out, unless the field allows null."""

    ignores_unknown_fields = False

    @classmethod
    def parse(cls, data: object) -> dict[str, Any]:
        """The given fields by their `source`, or InvalidRequest."""
        return cls._instance().clean(data)

    @classmethod
    @cache
    def _instance(cls) -> "Body":
        # Building a serializer's fields costs more than validating with them, and `clean` keeps no state.
        return cls()

    def clean(self, data: object) -> dict[str, Any]:
        if not isinstance(data, Mapping):
            raise InvalidRequest({"body": "must be a JSON object"})
        values: dict[str, Any] = {}
        problems = {name: "is required" for name in self._required if data.get(name) is None}
        for name, value in data.items():
            field = self._fields.get(name)
            if field is None:
                if not self.ignores_unknown_fields and len(problems) < _MOST_PROBLEMS:
                    problems[plain_line(name, 80)] = unknown_name(name, self._fields)
            elif value is not None or field.allow_null:
                try:
                    values[str(field.source)] = None if value is None else field.run_validation(value)
                except ValidationError as error:
                    problems[name] = _problem(error)
        if problems:
            raise InvalidRequest(problems)
        return values

    @cached_property
    def _fields(self) -> dict[str, Any]:
        return dict(self.fields)

    @cached_property
    def _required(self) -> list[str]:
        return [name for name, field in self._fields.items() if field.required]


def unknown_name(name: str, known: Mapping[str, object]) -> str:
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:80].lower().replace("_", ""), by_lower_case, n=1)
    return (
        f"is not a known field (did you mean {by_lower_case[close[0]]}?)" if close else "is not a known field"
    )


def _problem(error: ValidationError) -> str:
    return str(next(iter(error.detail))).rstrip(".")
