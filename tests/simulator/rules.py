"""Parameter validation. A rule pairs a test with the words for what it takes."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import pycountry


class RefusalError(Exception):
    """Ends a call with the vendor's own reply for `reason`, a key of `Vendor.refusals`."""

    def __init__(self, reason, message, field=None):
        super().__init__(message)
        self.reason, self.message, self.field = reason, message, field


class Rule(NamedTuple):
    takes: str
    test: Callable


def forbid(condition, field, message):
    if condition:
        raise RefusalError("invalid", f"{field}: {message}", field)


def check(params, schema, required=()):
    for name in required:
        if name not in params:
            raise RefusalError("malformed", f"{name}: a value is required", name)
    for name, value in params.items():
        forbid(name not in schema, name, "unknown parameter")
        forbid(value is None, name, "null is not allowed")
        forbid(not schema[name].test(value), name, f"takes {schema[name].takes}")


def text(longest=math.inf):
    return Rule(
        "text that is not blank" + (f", up to {longest} characters" if longest < math.inf else ""),
        lambda value: isinstance(value, str) and value.strip() and len(value) <= longest,
    )


def integer(low, high=math.inf):
    return Rule(f"an integer in {low}..{high}", lambda v: type(v) is int and low <= v <= high)


def number(low, high=math.inf):
    return Rule(f"a number in {low}..{high}", lambda v: type(v) in (int, float) and low <= v <= high)


def digits(low, high=math.inf):
    """An integer as a query string carries it."""
    rule = integer(low, high)
    return Rule(rule.takes, lambda v: isinstance(v, str) and v.isdecimal() and rule.test(int(v)))


def one_of(choices, separator=None):
    allowed = [choice.strip() for choice in choices.split(separator)]
    return Rule(f"one of {', '.join(allowed)}", allowed.__contains__)


def matching(pattern, takes=None):
    compiled = re.compile(pattern)
    return Rule(takes or f"the form {pattern}", lambda v: type(v) is str and compiled.fullmatch(v))


def list_of(rule, most=math.inf, least=0):
    return Rule(
        f"a list of {least}..{most} entries, each {rule.takes}",
        lambda v: isinstance(v, list) and least <= len(v) <= most and all(map(rule.test, v)),
    )


def object_of(**schema):
    return Rule(
        f"an object with any of {', '.join(schema)}",
        lambda value: (
            isinstance(value, dict)
            and all(name in schema and schema[name].test(item) for name, item in value.items())
        ),
    )


def either(*rules):
    return Rule(
        " or ".join(rule.takes for rule in rules),
        lambda value: any(rule.test(value) for rule in rules),
    )


def one_or_many(rule, most=math.inf):
    return either(rule, list_of(rule, most, least=1))


def date(takes, parse):
    def test(value):
        try:
            return parse(value)
        except (TypeError, ValueError):
            return False

    return Rule(takes, test)


def _is_country(value):
    return isinstance(value, str) and pycountry.countries.get(alpha_2=value) is not None


TEXT = text()
STRING = Rule("text", lambda value: isinstance(value, str))
FLAG = Rule("true or false", lambda value: isinstance(value, bool))
FLAG_WORD = matching("(?i)true|false|0|1", "true or false")
URL = matching(r"(?i)https?://\S+", "an http(s) URL")
COUNTRY = Rule("an ISO 3166-1 alpha-2 code", _is_country)
DAY = date("YYYY-MM-DD", lambda value: len(value) == 10 and datetime.fromisoformat(value))
MOMENT = date("an ISO 8601 date or time", datetime.fromisoformat)
RECENCY = matching("qdr:[hdwmy]")
# The markets of Bing, which Brave and Valyu also list.
MARKETS = (
    "AR AU AT BE BR CA CL DK FI FR DE HK IN ID IT JP KR MY MX NL NZ NO CN PL PT PH RU SA ZA ES SE "
    "CH TW TR GB US"
)
