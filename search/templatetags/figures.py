from datetime import UTC, datetime
from decimal import Decimal

from django import template

from providers.registry import registry

register = template.Library()


@register.filter
def usd(amount: float | Decimal) -> str:
    """Cents, and below a dollar the fractions of a cent that a search costs."""
    if amount >= 1:
        return f"${amount:,.2f}"
    return "$" + f"{amount:.6f}".rstrip("0").ljust(4, "0")


@register.filter
def count(number: float) -> str:
    return f"{number:,.2f}".removesuffix(".00")


@register.filter
def milliseconds(duration: float | None) -> str:
    return "–" if duration is None else f"{duration:,.0f} ms"


@register.filter
def moment(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)


@register.filter
def words(identifier: str) -> str:
    return identifier.replace("_", " ")


@register.filter
def provider_name(provider_id: str) -> str:
    """One that was uninstalled goes by its id."""
    provider = registry().get(provider_id)
    return provider.name if provider else provider_id
