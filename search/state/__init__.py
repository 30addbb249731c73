"""State that workers share and may lose: the cache, counters, pacing, resting, the configuration version.

The stores offer a few atomic steps. The algorithms are written once, on top of those.
"""

from functools import cache

from django.conf import settings

from search.state.base import Store
from search.state.sqlite import SQLiteStore


@cache
def store() -> Store:
    local = SQLiteStore(settings.STATE_FILE, settings.CACHE_BYTES)
    if not settings.REDIS_URL:
        return local
    from search.state.redis import RedisStore

    return RedisStore(settings.REDIS_URL, settings.CACHE_BYTES, fallback=local)
