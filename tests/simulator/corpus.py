"""The simulated web: a ranked list for each query and a page for each URL."""

import re
import zlib
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

ROWS_PER_QUERY = 120
HOSTS = (
    "example.com",
    "papers.example.org",
    "www.gov.uk",
    "news.example.com",
    "notgov.uk",
    "example.net",
    "www.example.com",
    "gov.uk",
    "blog.example.org",
    "notexample.com",
    "library.example.edu",
    "data.example.gov",
    "example.com.example.net",
)
# Clear of the edges of a day, week, month and year, so that vendors who round agree.
AGES_IN_DAYS = (0.05, 200, 3, None, 500, 12, 90, 725, 5, None, 25)
PROSE = (
    "The opening section sets out the terms & explains why they matter to a reader who's new to "
    "the subject. A worked example follows, with each step shown and the usual mistakes pointed "
    "out along the way. Later sections compare the common approaches by cost, effort and how well "
    "they hold up over time, and say when each is the better choice. The page closes with a short "
    "checklist, answers to frequent questions and a list of places to read further."
)


class Row(NamedTuple):
    url: str
    title: str
    snippet: str
    date: datetime | None

    @classmethod
    def given(cls, url, title="A simulated page", snippet=PROSE, date=None):
        return cls(url, title, snippet, parse_date(date))

    @property
    def host(self):
        match = re.match(r"\w+://(?:[^/?#]*@)?([^/:?#]*)", self.url or "")
        return match[1].lower() if match else ""

    @property
    def favicon(self):
        return f"https://{self.host}/favicon.ico"

    def dated(self, form):
        return self.date and self.date.strftime(form)


class Page(NamedTuple):
    title: str
    text: str


def parse_date(text):
    if not text:
        return None
    moment = datetime.fromisoformat(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def relevance(index):
    return round(0.95 * 0.98**index, 4)


class Corpus:
    def __init__(self):
        self.rows = {}  # by vendor; under None for all of them
        self.pages = {}
        self.chat = []  # scripted replies of the chat endpoint
        now = datetime.now(UTC).replace(second=0, microsecond=0)
        self._dates = [age and now - timedelta(days=age) for age in AGES_IN_DAYS]

    def ranked(self, text, vendor=None):
        rows = self.rows.get(vendor, self.rows.get(None))
        return self._generate(text) if rows is None else rows

    def page(self, url):
        """The page at a URL, or None where there is none."""
        if url in self.pages:
            return self.pages[url]
        if "missing" in url:
            return None
        title = f"Page {checksum(url):08x}"
        return Page(title, f"# {title}\n\nFetched from {url}\n\n{PROSE}\n\n## Details\n\n{PROSE}")

    def _generate(self, text):
        # Lazy, because most calls want ten rows and benchmarks never repeat a query.
        seed = checksum(text.casefold())
        topic = " ".join(re.findall(r"[^\W_]{1,20}", text.lower())[:6]).capitalize() or "Untitled"
        for rank in range(1, ROWS_PER_QUERY + 1):
            host = HOSTS[(seed + rank) % len(HOSTS)]
            ending = "" if rank % 6 else ".pdf"
            yield Row(
                f"https://{host}/{seed:08x}/{rank}{ending}",
                f"{topic}, part {rank}",
                f"{topic} is the subject of part {rank}. {PROSE}",
                self._dates[(seed + rank) % len(self._dates)],
            )


def checksum(text):
    return zlib.crc32(text.encode(errors="replace"))
