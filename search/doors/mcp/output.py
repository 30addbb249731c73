"""What a tool returns: as data, and as compact text. Either fits within `MAX_CHARACTERS`."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from providers.text import plain_line
from search.replies import ExtractedPage, FailedPage, Result

MAX_CHARACTERS = 40_000  # About 10,000 tokens

_NOTE_CHARACTERS = 300
_MOST_NOTES = 25
_FRAME = 200  # Room for the text around the entries, and for a note that some were left out


class Hit(Struct, omit_defaults=True):
    title: str
    url: str
    snippet: str
    published: str | None = None


class Hits(Struct):
    results: list[Hit]
    warnings: list[str]

    def text(self) -> str:
        entries = [
            f"{number}. {hit.title}\n{hit.url}{f' ({hit.published})' if hit.published else ''}\n{hit.snippet}"
            for number, hit in enumerate(self.results, 1)
        ]
        return _joined(entries or ["No results. Try other words, or fewer filters."], self.warnings)


class Page(Struct, omit_defaults=True, rename="camel"):
    title: str
    url: str
    content: str
    next_offset: int | None = None


class Pages(Struct):
    pages: list[Page]
    warnings: list[str]

    def text(self) -> str:
        entries = [
            f"# {page.title}\n{page.url}\n\n{page.content}"
            + (f"\n[Cut. Read on with offset {page.next_offset}.]" if page.next_offset else "")
            for page in self.pages
        ]
        return _joined(entries, self.warnings)


def hits_of(results: Sequence[Result], notes: Sequence[str]) -> Hits:
    entries = [
        Hit(r.title, r.url, r.snippet, r.published_date.date().isoformat() if r.published_date else None)
        for r in results
    ]
    hits = Hits(entries, _brief(notes))
    if _size(hits) > MAX_CHARACTERS - _FRAME:
        snippets = [hit.snippet for hit in entries]
        for hit in entries:
            hit.snippet = ""
        for hit, snippet in zip(entries, _fit(hits, entries, snippets), strict=False):
            hit.snippet = snippet
        hits.warnings.append("Snippets were shortened to fit. Ask for fewer results to see more of each.")
    return hits


def pages_of(
    extracted: Sequence[ExtractedPage], failed: Sequence[FailedPage], offset: int, notes: Sequence[str]
) -> Pages:
    failures = [f"{plain_line(page.url, 150)} could not be read: {page.message}" for page in failed]
    ended = [
        f"{page.url} has no text to give at this offset."
        for page in extracted
        if offset and not page.content[offset:]
    ]
    # The offset is a stand-in that keeps room for the real one.
    entries = [Page(plain_line(page.title, 200), page.url, "", next_offset=10**20) for page in extracted]
    pages = Pages(entries, _brief([*failures, *ended, *notes]))
    contents = _fit(pages, entries, [page.content[offset:] for page in extracted])
    for entry, page, content in zip(entries, extracted, contents, strict=False):
        end = offset + len(content)
        entry.content = content
        entry.next_offset = end if content and (page.truncated or end < len(page.content)) else None
    return pages


def _fit(output: Hits | Pages, entries: list[Hit] | list[Page], texts: list[str]) -> list[str]:
    """The texts, cut to the room that `output` has left. Short ones leave their share to the others."""
    while len(entries) > 1 and _size(output) > MAX_CHARACTERS * 3 // 4:
        entries.pop()
    if len(entries) < len(texts):
        output.warnings.append(f"Only the first {len(entries)} of {len(texts)} entries fit.")
    room = MAX_CHARACTERS - _FRAME - _size(output)
    fitted = texts[: len(entries)]
    for done, index in enumerate(sorted(range(len(fitted)), key=lambda index: len(texts[index]))):
        fitted[index] = _cut(texts[index], room // (len(fitted) - done))
        room -= _size(fitted[index])
    return fitted


def _cut(text: str, size: int) -> str:
    text = text[:size]
    while text and (encoded := _size(text)) > size:  # JSON spends two characters on a line end or a quote.
        text = text[: len(text) * size // encoded]
    return text


def _size(value: object) -> int:
    """As JSON, which is longer than the same as text."""
    return len(msgspec.json.encode(value).decode())


def _brief(notes: Sequence[str]) -> list[str]:
    return [plain_line(note, _NOTE_CHARACTERS) for note in dict.fromkeys(notes)][:_MOST_NOTES]


def _joined(entries: list[str], warnings: list[str]) -> str:
    return "\n\n".join(entries + [f"Note: {warning}" for warning in warnings])
