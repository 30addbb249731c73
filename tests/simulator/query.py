"""A query's text and the restrictions on its results."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

OPERATOR = re.compile(r"\(*(-?)(site|filetype|ext|mime):([^\s()]+)\)*")
PERIOD_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 31, "y": 365}


def ago(period, count=1):
    """The start of a period named by its first letter: `d` or `day`, `w` or `week`."""
    return datetime.now(UTC) - count * timedelta(days=PERIOD_DAYS[period[0]]) if period else None


def under(row, domain):
    """Whether a row is under a host, an ending such as `.gov` or `*.com`, or a host and path."""
    host, _, path = domain.split("://")[-1].lstrip("*.").partition("/")
    return f".{row.host}".endswith(f".{host.lower()}") and (not path or f"/{path}" in row.url)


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

    def admits(self, row):
        return (
            all(any(under(row, domain) for domain in domains) for domains in self.include)
            and not any(under(row, domain) for domain in self.exclude)
            and (not self.file_types or str(row.url).rpartition(".")[2].lower() in self.file_types)
            and self._in_time(row.date)
        )

    def _in_time(self, date):
        if date is None:
            return self.keep_undated or not (self.since or self.until)
        return (self.since or date) <= date and date.date() <= (self.until or date).date()
