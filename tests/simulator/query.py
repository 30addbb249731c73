"""A query's text and the restrictions on its results."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import filterfalse

OPERATOR = re.compile(r"\(*(-?)(site|filetype|ext|mime):([^\s()]+)\)*")
PERIOD_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 31, "y": 365}


def ago(period, count=1):
    """The start of a period named by its first letter: `d` or `day`, `w` or `week`."""
    return datetime.now(UTC) - count * timedelta(days=PERIOD_DAYS[period[0]]) if period else None


def under(domains):
    """A test for rows under any of these: hosts, endings such as `.gov` or `*.com`, hosts with a path."""
    paths = defaultdict(list)
    for domain in domains:
        host, _, path = domain.split("://")[-1].lstrip("*.").partition("/")
        paths[host.lower()].append(f"/{path}")

    def test(row):
        labels = row.host.split(".")
        endings = (".".join(labels[start:]) for start in range(len(labels)))
        return any(path in row.url for ending in endings for path in paths.get(ending, ()))

    return test


@dataclass
class Query:
    text: str
    include: list = field(default_factory=list)  # lists of domains; a row must be in each list
    exclude: list = field(default_factory=list)
    file_types: list = field(default_factory=list)
    since: datetime | None = None
    until: datetime | None = None
    keep_undated: bool = False

    @classmethod
    def parse(cls, typed):
        """Read `site:`, `-site:`, `NOT site:` and `filetype:`. Only OR makes sites alternatives."""
        query, words, joiner = cls(""), [], None
        for word in typed.split():
            if not (operator := OPERATOR.fullmatch(word)):
                joiner = word if word in ("OR", "AND", "NOT") else None
                if word.strip("()"):
                    words.append(word)
                continue
            minus, name, value = operator.groups()
            if joiner:
                words.pop()
            if name != "site":
                query.file_types.append(value)
            elif minus or joiner == "NOT":
                query.exclude.append(value)
            elif joiner == "OR" and query.include:
                query.include[-1].append(value)
            else:
                query.include.append([value])
            joiner = None
        query.text = " ".join(words)
        return query

    @classmethod
    def plain(cls, typed):
        """For a vendor on which operators have no effect."""
        return cls(cls.parse(typed).text)

    def narrow(self, include=None, exclude=None, since=None, until=None):
        if include:
            self.include.append(include)
        self.exclude += exclude or []
        self.since, self.until = since or self.since, until or self.until
        return self

    def select(self, rows):
        for domains in self.include:
            rows = filter(under(domains), rows)
        if self.exclude:
            rows = filterfalse(under(self.exclude), rows)
        if self.file_types:
            rows = (row for row in rows if str(row.url).rpartition(".")[2].lower() in self.file_types)
        return (row for row in rows if self._in_time(row.date))

    def _in_time(self, date):
        if date is None:
            return self.keep_undated or not (self.since or self.until)
        return (self.since or date) <= date and date.date() <= (self.until or date).date()
