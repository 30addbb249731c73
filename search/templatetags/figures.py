from datetime import UTC, datetime
from decimal import Decimal

from django import template

from search.models.configs import provider_name

register = template.Library()
register.filter(provider_name)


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
