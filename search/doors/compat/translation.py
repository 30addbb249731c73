"""From another product's request to ours, and back.

A field's `source` is the native option that it becomes. One with no such counterpart yields an `Effect`.
"""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import cached_property
from itertools import permutations
from typing import Any

from msgspec import Struct

from providers import Notice
from providers.types import TIME_RANGE_DAYS
from search.errors import InvalidRequest
from search.replies import Result
from search.validation import Body


class Effect(Struct, kw_only=True):
    options: dict[str, Any] = {}
    max_age: timedelta | None = None  # Narrows `timeRange`
    first_day: date | None = None
    last_day: date | None = None
    keeps: Callable[[Result], bool] | None = None
    warning: str | None = None
    code: str = "option_partial"


class ClientBody(Body):
    """SDKs send fields of their own, and empty values for what was not set."""

    ignores_unknown_fields = True

    def clean(self, data: object) -> dict[str, Any]:
        if isinstance(data, Mapping):
            data = {
                name: value for name, value in data.items() if name in self._required or not _is_empty(value)
            }
        return super().clean(data)

    @classmethod
    def translate(cls, data: object) -> "Translation":
        body = cls._instance()
        assert isinstance(body, ClientBody)
        return Translation(body.clean(data), body.names)

    @cached_property
    def names(self) -> dict[str, str]:
        """The client's name for each source."""
        return {str(field.source): name for name, field in self.fields.items()}


class Translation:
    """A native `body`, and what is left to do once it is answered."""

    def __init__(self, values: dict[str, Any], names: Mapping[str, str]) -> None:
        self.body: dict[str, Any] = {}
        self._names = names
        effects = {}
        for source, value in values.items():
            if isinstance(value, Effect):
                effects[source] = value
            self.body |= value.options if isinstance(value, Effect) else {source: value}
        self._check_order_of_days(effects)
        self._notices = [Notice(e.code, e.warning, source) for source, e in effects.items() if e.warning]
        self._checks = [effect.keeps for effect in effects.values() if effect.keeps]
        if ages := [effect.max_age for effect in effects.values() if effect.max_age is not None]:
            self._narrow_time_range(min(ages))

    def kept(self, results: list[Result]) -> list[Result]:
        for check in self._checks:
            results = list(filter(check, results))
        return results

    def warnings(self, notices: list[Notice]) -> list[Notice]:
        """Ours and the reply's, each naming the client's field."""
        return [
            Notice(notice.code, notice.message, self._names.get(notice.option or "", notice.option))
            for notice in dict.fromkeys(self._notices + notices)
        ]

    def _check_order_of_days(self, effects: Mapping[str, Effect]) -> None:
        for (start, since), (end, until) in permutations(effects.items(), 2):
            if since.first_day and until.last_day and since.first_day > until.last_day:
                raise InvalidRequest({self._names[start]: f"must not be after {self._names[end]}"})

    def _narrow_time_range(self, age: timedelta) -> None:
        """To the shortest range that holds `age`, so that few results have to be removed afterwards."""
        for name, days in TIME_RANGE_DAYS.items():
            if age <= timedelta(days) or name == self.body.get("timeRange"):
                self.body["timeRange"] = name
                return


def _is_empty(value: object) -> bool:
    return value == [] or (isinstance(value, str) and not value.strip())
