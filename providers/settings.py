"""A provider's settings. Forms, the API and environment variables all validate through `Setting.clean`."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from providers.hosts import host_of_url

MAX_TEXT_LENGTH = 4000
_HEADER_SAFE = re.compile(r"[!-~]+")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    kind: Literal["text", "lines", "secret", "url", "choice", "integer", "number", "boolean"] = "text"
    default: Any = None
    help: str = ""
    required: bool = False
    admin_only: bool = False
    describes_key: bool = False  # No level nearer than the key's own may change it
    choices: tuple[str, ...] = ()
    minimum: float = 0
    maximum: float = 1_000_000

    @property
    def secret(self) -> bool:
        return self.kind == "secret"

    def variable(self, provider_id: str) -> str:
        """The environment variable: PLUGIN_BRAVE_API_KEY for Brave's apiKey."""
        words = re.sub("(?=[A-Z])", "_", self.name)
        return f"plugin_{provider_id}_{words}".replace("-", "_").upper()

    def clean(self, value: object) -> Any:
        """Return the value to use, or None for "not set". A ValueError never quotes the value."""
        if isinstance(value, str):
            value = value.strip().replace("\r\n", "\n")
        if value is None or value == "":
            return None
        if self.kind == "boolean":
            if not isinstance(value, bool):
                raise ValueError("must be true or false")
            return value
        if self.kind in ("integer", "number"):
            return self._clean_number(value)
        return self._clean_text(value)

    def _clean_number(self, value: object) -> float:
        whole = self.kind == "integer"
        if (
            isinstance(value, bool)
            or not isinstance(value, int | float)
            or not self.minimum <= value <= self.maximum
            or (whole and value != int(value))
        ):
            noun = "a whole number" if whole else "a number"
            raise ValueError(f"must be {noun} from {self.minimum:g} to {self.maximum:,.0f}")
        return int(value) if value == int(value) else value

    def _clean_text(self, value: object) -> str:
        if not isinstance(value, str):
            raise ValueError("must be text")
        if len(value) > MAX_TEXT_LENGTH:
            raise ValueError(f"must be at most {MAX_TEXT_LENGTH:,} characters")
        if _UNPRINTABLE.search(value) or ("\n" in value and self.kind != "lines"):
            raise ValueError("must not contain line breaks or control characters")
        if self.secret and not _HEADER_SAFE.fullmatch(value):
            raise ValueError("must be plain ASCII without spaces; copy it from the vendor again")
        if self.kind == "url":
            if not host_of_url(value) or not _HEADER_SAFE.fullmatch(value) or re.search("[?#@]", value):
                raise ValueError("must be an http(s) address in ASCII, without a password, query or fragment")
            return value.rstrip("/")
        if self.kind == "choice":
            choice = {choice.lower(): choice for choice in self.choices}.get(value.lower())
            if choice is None:
                raise ValueError(f"must be one of: {', '.join(self.choices)}")
            return choice
        return value


def api_key(name: str = "apiKey", label: str = "API key") -> Setting:
    return Setting(name, label, "secret", required=True)


def common_settings(
    *, base_url: str | None, cost_per_search: float, timeout_seconds: float, cache_seconds: int
) -> tuple[Setting, ...]:
    return (
        Setting(
            "maxResults",
            "Results per search",
            "integer",
            10,
            "Used when a request does not say.",
            minimum=1,
            maximum=50,
        ),
        Setting(
            "timeoutSeconds",
            "Timeout in seconds",
            "number",
            timeout_seconds,
            "How long one call may take.",
            minimum=0.1,
            maximum=120,
        ),
        Setting(
            "requestsPerSecond",
            "Requests per second",
            "number",
            help="The key's rate limit. When unset, only the vendor's replies set the pace.",
            describes_key=True,
            minimum=0.01,
        ),
        Setting(
            "baseUrl",
            "Base URL",
            "url",
            base_url,
            "The scheme and host to call, with a path prefix if need be.",
            required=base_url is None,
            admin_only=True,
        ),
        Setting(
            "costPerSearch",
            "Cost per search in USD",
            "number",
            cost_per_search,
            "The price of the ordinary tier. Other tiers and extraction scale from it.",
            admin_only=True,
            maximum=100,
        ),
        Setting(
            "cacheSeconds",
            "Cache time in seconds",
            "integer",
            cache_seconds,
            "How long a reply may be reused. 0 stores nothing.",
            admin_only=True,
            maximum=604_800,
        ),
    )
