"""Host names as a browser would read them, in lower-case ASCII."""

import ipaddress
import re
from functools import lru_cache

import idna

MAX_URL_LENGTH = 4096
_HOST = re.compile(r"(?:[a-z0-9_][a-z0-9_-]{0,62}\.)*[a-z0-9_][a-z0-9_-]{0,62}")
# No backslash before the path: a browser reads it as a slash, and would go to another host than we judged.
_URL = re.compile(
    r"https?://(?:[^/?#\\@]*+@)?(\[[0-9a-f:.]+\]|[^/?#\\@:]+)(?::([0-9]{0,5}))?(?:[/?#]|\Z)",
    re.IGNORECASE | re.ASCII,
)


def ascii_host(name: str) -> str | None:
    if len(name) > 254:
        return None
    if not name.isascii():
        try:
            name = idna.encode(name, uts46=True).decode()
        except UnicodeError:
            return None
    name = name.lower().removesuffix(".")
    return name if _HOST.fullmatch(name) else None


def host_of_url(url: str) -> str | None:
    """The host of an absolute http(s) URL; None for anything else."""
    match = _URL.match(url)
    if not match or len(url) > MAX_URL_LENGTH or not url.isprintable():
        return None
    return _host(*match.groups())


@lru_cache(maxsize=2048)
def _host(name: str, port: str | None) -> str | None:
    if port and int(port) > 65535:
        return None
    if not name.startswith("["):
        return ascii_host(name)
    try:
        return f"[{ipaddress.IPv6Address(name[1:-1])}]"
    except ValueError:
        return None


def page_identity(url: str) -> str:
    """Equal for URLs that differ only in scheme, `www.`, host case, fragment or a trailing slash."""
    address, _, query = url.partition("://")[2].partition("#")[0].partition("?")
    host, _, path = address.partition("/")
    return f"{host.lower().removeprefix('www.')}/{path.rstrip('/')}?{query}"


def path_of(url: str) -> str:
    """Without the leading slash."""
    return url.partition("#")[0].partition("?")[0].partition("://")[2].partition("/")[2]
