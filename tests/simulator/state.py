"""What a simulator remembers. `Simulator` calls the methods marked as commands over HTTP."""

from collections import Counter, deque

from .behaviour import Behaviour
from .corpus import Corpus, Page, Row
from .query import Query
from .vendors import VENDORS

CALLS_KEPT = 20_000
USUAL = Behaviour()
COMMANDS = {}


def command(method):
    COMMANDS[method.__name__] = method
    return method


def known(vendor):
    if vendor is not None and vendor not in VENDORS:
        raise ValueError(f"Unknown vendor {vendor!r}; use one of {', '.join(VENDORS)}.")
    return vendor


class State:
    def __init__(self):
        self.held = set()  # connections whose reply is still to come
        self.reset()

    def behaviour(self, vendor, key):
        return self.behaviours.get((vendor, key)) or self.behaviours.get((vendor, None), USUAL)

    def record(self, **call):
        self.log.append(call)
        self.totals[call["vendor"], call["kind"]] += 1
        return call

    @command
    def reset(self):
        self.behaviours = {}
        self.corpus = Corpus()
        self.log = deque(maxlen=CALLS_KEPT)
        self.totals = Counter()
        for transport in self.held:
            transport.abort()

    @command
    def behave(self, vendor, key, **options):
        self.behaviours[known(vendor), key] = Behaviour(**options)

    @command
    def set_results(self, rows, vendor):
        self.corpus.rows[known(vendor)] = [Row.given(**row) for row in rows]

    @command
    def set_page(self, url, text, title):
        self.corpus.pages[url] = Page(title or "A simulated page", text)

    @command
    def script_chat(self, **script):
        self.corpus.chat.append(script)

    @command
    def results(self, query):
        rows = self.corpus.ranked(Query.parse(query).text)
        return [row._asdict() | {"date": row.dated("%Y-%m-%dT%H:%M:%SZ")} for row in rows]

    @command
    def calls(self, vendor, kind):
        known(vendor)
        return [
            call | {"headers": dict(call["headers"])}
            for call in self.log
            if vendor in (None, call["vendor"]) and kind in (None, call["kind"])
        ]

    @command
    def count(self, vendor, kind):
        known(vendor)
        return sum(
            total
            for (called, called_kind), total in self.totals.items()
            if vendor in (None, called) and kind in (None, called_kind)
        )
