"""Items: kept only as far as their page bears them out, and merged across pages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from providers.hosts import host_of_url, page_identity
from providers.text import plain_line
from search.replies import Reply

_NAME_LENGTH = 200
_DESCRIPTION_LENGTH = 500
_WIDE_PUNCTUATION = r"\u2018-\u201f\u3001\u3002\u3008-\u3011\uff01\uff08\uff09\uff0c\uff1a\uff1b\uff1f«»"
_URL = re.compile(rf"""https?://(?:[^\s<>"`()\[\]|{_WIDE_PUNCTUATION}]|\([^\s<>"()]*+\))++""", re.IGNORECASE)
# Scripts that put spaces between words, where a name must not be a piece of a longer word.
_SPACED_LETTER = re.compile(r"[0-9a-z\u00df-\u00f6\u00f8-\u052f]")
_SIGNS = re.compile(r"(?<=\b[a-z])#|\+\+")  # C# and C++ are not C

Finding = Sequence[str]  # Name, description and URL; the last two may be empty


class Item(Reply):
    name: str
    description: str
    url: str | None
    sources: list[str]


def supported(entries: Iterable[object], page_url: str, text: str) -> list[Finding]:
    """Of what the model says a page lists, the names and URLs that are really there."""
    folded = _folded(text)
    stated = [url.rstrip(".,;:!?*'") for url in _URL.findall(text)]
    urls = {_link_identity(url): url for url in [*stated, page_url] if host_of_url(url)}
    findings: list[Finding] = []
    for entry in entries:
        fields = entry if isinstance(entry, dict) else {"name": entry}
        name = plain_line(fields.get("name"), _NAME_LENGTH, "markdown")
        if any(map(str.isalnum, name)) and _occurs(_folded(name), folded):
            claimed = fields.get("url")
            url = urls.get(_link_identity(claimed.strip()), "") if isinstance(claimed, str) else ""
            findings.append([name, plain_line(fields.get("description"), _DESCRIPTION_LENGTH), url])
    return findings


def merged(pages: Iterable[tuple[str, Sequence[Finding]]]) -> list[Item]:
    """One item for each name. Those that most pages name come first."""
    by_name: dict[str, Item] = {}
    for page_url, findings in pages:
        for name, description, url in findings:
            item = by_name.setdefault(_folded(name).replace(" ", ""), Item(name, "", None, []))
            if item.sources[-1:] != [page_url]:
                item.sources.append(page_url)
            item.description = item.description or description
            # A link to the item says more than the address of a page that mentions it.
            if url and (item.url is None or (url != page_url and item.url in item.sources)):
                item.url = url
    return sorted(by_name.values(), key=lambda item: -len(item.sources))


def _link_identity(url: str) -> tuple[str, str]:
    """With the fragment, by which a catalogue may tell its items apart."""
    return page_identity(url), url.partition("#")[2]


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


def _occurs(name: str, text: str) -> bool:
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not (_splits_a_word(text, start) or _splits_a_word(text, end) or _SIGNS.match(text, end)):
            return True
        start = text.find(name, start + 1)
    return False


def _splits_a_word(text: str, position: int) -> bool:
    return bool(
        position and _SPACED_LETTER.match(text, position - 1) and _SPACED_LETTER.match(text, position)
    )
