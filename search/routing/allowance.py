"""The limit of searches per minute."""

from django.conf import settings

from search.errors import RateLimited
from search.state import store


def take(user_id: int, count: int, *, background: bool) -> None:
    """Background work has an allowance of its own, so that it cannot use up its owner's."""
    key = f"minute:{user_id}:{background:d}"
    used, seconds_left = store().increment(key, count, 60)
    if used > settings.SEARCHES_PER_MINUTE:
        # A refused batch must not block the smaller requests that still fit.
        store().increment(key, -count, 0)
        raise RateLimited(
            f"This request would pass the limit of {settings.SEARCHES_PER_MINUTE:,} searches per minute.",
            retry_after=seconds_left,
        )
