"""Vendors' text made plain, printable and short."""

import html
import re
from operator import itemgetter
from typing import Any, Literal

Markup = Literal["text", "html", "markdown"]

LARGEST_NUMBER = 2**63  # Beyond it, encoders and databases overflow
_UNSAFE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*+)\]\((?:[^()\s]++|\([^()\s]*+\))*+(?: \"[^\"()]*\")?\)")
_MARKDOWN_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_MARKDOWN_BOLD = re.compile(r"(?<!\w)\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(?!\w)")


def printable(text: str) -> str:
    """Without control characters and lone surrogates, which JSON encoders and databases refuse."""
    return _UNSAFE.sub("", text)


def plain_line(value: object, limit: int, markup: Markup = "text") -> str:
    """One line of at most `limit` characters. Anything but a string is empty."""
    if not isinstance(value, str):
        return ""
    text = value[: limit * 4]  # Room for the markup that goes, without scanning a whole page
    if markup == "html":
        text = html.unescape(_HTML_TAG.sub("", text))
    elif markup == "markdown":
        text = _strip_markdown(text)
    if not text.isprintable() or "  " in text:
        text = " ".join(text.split())
        if not text.isprintable():
            text = " ".join(printable(text).split())
    text = text.strip()
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def _strip_markdown(text: str) -> str:
    if "]" in text:
        text = _MARKDOWN_LINK.sub(itemgetter(1), text)
    if "#" in text:
        text = _MARKDOWN_HEADING.sub("", text)
    if "*" in text:
        text = _MARKDOWN_BOLD.sub(itemgetter(1), text)
    return text


def printable_json(value: Any, depth: int = 12) -> Any:
    """A block of a vendor's JSON that is safe to pass on."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, dict | list) and depth == 0:
        return None
    if isinstance(value, dict):
        return {printable(key): printable_json(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list):
        return [printable_json(item, depth - 1) for item in value]
    if isinstance(value, int | float) and not -LARGEST_NUMBER < value < LARGEST_NUMBER:
        return None
    return value
