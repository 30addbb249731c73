"""Search providers: plain Python on `requests`. A provider in another package imports from here."""

from providers.base import Provider
from providers.errors import Outcome, ProviderError
from providers.features import DomainLimits, Features, Paging, Support
from providers.locales import codes
from providers.replies import dig, items, number
from providers.settings import Setting, api_key
from providers.transport import Request, Response
from providers.types import Extracted, Found, Hit, Notice, Page, RateLimit, SearchOptions

__all__ = [
    "DomainLimits",
    "Extracted",
    "Features",
    "Found",
    "Hit",
    "Notice",
    "Outcome",
    "Page",
    "Paging",
    "Provider",
    "ProviderError",
    "RateLimit",
    "Request",
    "Response",
    "SearchOptions",
    "Setting",
    "Support",
    "api_key",
    "codes",
    "dig",
    "items",
    "number",
]
