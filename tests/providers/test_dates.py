from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from providers.dates import parse_date

from .strategies import seeded

MOMENTS = st.integers(0, 4_000_000_000).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))
PIECES = [
    "Tue, ",
    "31 ",
    "Feb ",
    "Abc ",
    "2026",
    "0001",
    "-01",
    " 25:00:00",
    " 09:30:00",
    " GMT",
    "+2359",
    "9999",
]


@seeded()
@given(MOMENTS, st.integers(-12, 14))
def test_every_written_form_of_a_moment_reads_back(moment, hours):
    local = moment.astimezone(timezone(timedelta(hours=hours)))
    naive = f"{moment:%Y-%m-%dT%H:%M:%S}.250"
    for text in (local.isoformat(), naive, format_datetime(local), format_datetime(moment, usegmt=True)):
        assert parse_date(text).isoformat() == moment.isoformat()
    for form in ("%Y-%m-%d", "%b %d, %Y", " %d %B %Y "):
        assert parse_date(moment.strftime(form)) == moment.replace(hour=0, minute=0, second=0)


@pytest.mark.parametrize(("text", "hours"), [("3 days ago", 72), ("An hour ago", 1), ("Yesterday", 24)])
def test_an_age_counts_back_from_now(text, hours):
    assert abs(datetime.now(UTC) - timedelta(hours=hours) - parse_date(text)) < timedelta(minutes=1)


@pytest.mark.parametrize(
    "value", ["01/02/2026", "", "soon", "Abc 3, 2026", "9999 years ago", None, 1798880000]
)
def test_what_is_unreadable_or_ambiguous_is_no_date(value):
    assert parse_date(value) is None


@seeded(500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text())
def test_any_text_gives_a_moment_in_utc_or_none(text):
    moment = parse_date(text)
    assert moment is None or moment.utcoffset() == timedelta(0)
