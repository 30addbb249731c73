"""Charts by day and provider, as rectangles for an SVG whose view box is 100 by 100."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from html import escape
from typing import Any, NamedTuple

from django.utils.safestring import SafeString

_BAR_SHARE = 0.76
_MARK_HEIGHT = 2.5
_RECTANGLE = '<rect x="{}" y="{}" width="{}" height="{}" class="series-{}"><title>{}</title></rect>'


@dataclass(frozen=True)
class Series:
    name: str
    colour: int


class Shape(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: int
    label: str


@dataclass(frozen=True)
class Chart:
    title: str
    top: str
    shapes: list[Shape]

    def rectangles(self) -> str:
        # A year has thousands of these, which a template or format_html draws several times slower.
        drawn = (_RECTANGLE.format(*numbers, escape(label)) for *numbers, label in self.shapes)
        return SafeString("".join(drawn))


@dataclass(frozen=True)
class Plot:
    """`rows` are a report's, by day and provider."""

    rows: Sequence[Mapping[str, Any]]
    series: Mapping[str, Series]
    first: date
    days: int

    def chart(self, title: str, figure: str, show: Callable[[float], str], *, stacked: bool = True) -> Chart:
        """Stacked bars for figures that add up; for the others, a mark at each provider's value."""
        totals: dict[date, float] = defaultdict(float)
        peaks = []
        for row in self.rows:
            if row[figure]:
                totals[row["day"]] += row[figure]
                peaks.append((row, totals[row["day"]] if stacked else row[figure]))
        top = max((peak for _, peak in peaks), default=0)
        step = 100 / self.days
        shapes = [
            Shape(
                x=round(((row["day"] - self.first).days + (1 - _BAR_SHARE) / 2) * step, 2),
                y=round((1 - peak / top) * (100 if stacked else 100 - _MARK_HEIGHT), 2),
                width=round(step * _BAR_SHARE, 2),
                height=round(row[figure] / top * 100, 2) if stacked else _MARK_HEIGHT,
                colour=self.series[row["provider"]].colour,
                label=f"{self.series[row['provider']].name}, {row['day']}: {show(row[figure])}",
            )
            for row, peak in peaks
        ]
        return Chart(title, show(top), shapes)
