"""Shared state for several nodes. While Redis is down each node carries on with state of its own, and
reads its configuration from the database."""

import logging
import math
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from search.state.base import VERSION_KEY, Store

logger = logging.getLogger(__name__)

PREFIX = "searchyard:"
_RETRY_SECONDS = 1

_SWAP = """
if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3])
return 1
"""
_INCREMENT = """
local count = redis.call('INCRBY', KEYS[1], ARGV[1])
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
return {count, redis.call('PTTL', KEYS[1])}
"""
# Replies are ranked by the sum of the sizes of all before them, so the newest N bytes are a range.
_CACHE = """
local written = redis.call('INCRBY', KEYS[2], #ARGV[1])
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
redis.call('ZADD', KEYS[3], written, KEYS[1])
for _, old in ipairs(redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', written - ARGV[3])) do
    redis.call('DEL', old)
end
redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', written - ARGV[3])
"""

Method = TypeVar("Method", bound=Callable[..., Any])


def _with_fallback(method: Method) -> Method:
    @wraps(method)
    def call(self: "RedisStore", *args: Any, **kwargs: Any) -> Any:
        if not self.is_degraded():
            try:
                return method(self, *args, **kwargs)
            except redis.RedisError as error:
                self.give_up(error)
        return getattr(self.fallback, method.__name__)(*args, **kwargs)

    return cast(Method, call)


class RedisStore(Store):
    def __init__(self, url: str, cache_bytes: int, fallback: Store) -> None:
        self.fallback = fallback
        self._cache_bytes = cache_bytes
        self._down_until = 0.0
        self._pool = redis.BlockingConnectionPool.from_url(
            url,
            max_connections=32,
            timeout=5,
            socket_timeout=1,
            socket_connect_timeout=1,
            retry=Retry(NoBackoff(), 0),
            redis_connect_func=_end_version_on_connect,
        )
        self._redis: Any = redis.Redis(connection_pool=self._pool)
        self._swap, self._increment, self._cache = map(
            self._redis.register_script, (_SWAP, _INCREMENT, _CACHE)
        )

    @_with_fallback
    def get(self, key: str) -> bytes | None:
        return cast(bytes | None, self._redis.get(PREFIX + key))

    @_with_fallback
    def get_many(self, *keys: str) -> list[bytes]:
        return [value for value in self._redis.mget([PREFIX + key for key in keys]) if value is not None]

    @_with_fallback
    def set(self, key: str, value: bytes, ttl: float) -> None:
        self._redis.set(PREFIX + key, value, px=_ms(ttl))

    @_with_fallback
    def swap(self, key: str, old: bytes | None, new: bytes, ttl: float) -> bool:
        return bool(self._swap([PREFIX + key], [old or b"", new, _ms(ttl)]))

    @_with_fallback
    def delete(self, key: str) -> None:
        self._redis.delete(PREFIX + key)

    @_with_fallback
    def increment(self, key: str, amount: int, ttl: float) -> tuple[int, float]:
        count, ms_left = self._increment([PREFIX + key], [amount, _ms(ttl)])
        return count, ms_left / 1000

    @_with_fallback
    def cached(self, key: str) -> bytes | None:
        return cast(bytes | None, self._redis.get(f"{PREFIX}reply:{key}"))

    @_with_fallback
    def cache(self, key: str, value: bytes, ttl: float) -> None:
        keys = [f"{PREFIX}reply:{key}", f"{PREFIX}reply-bytes", f"{PREFIX}reply-order"]
        self._cache(keys, [value, _ms(ttl), self._cache_bytes])

    def version(self) -> bytes | None:
        # Other nodes cannot end a version that lives in the fallback, so it must not be trusted.
        down_until = self._down_until
        token = None if self.is_degraded() else super().version()
        return token if self._down_until == down_until else None

    def end_version(self) -> None:
        # Tried even while degraded: Redis may be back, and other nodes reading it.
        try:
            self._redis.delete(PREFIX + VERSION_KEY)
        except redis.RedisError as error:
            self.give_up(error)

    def is_degraded(self) -> bool:
        return time.monotonic() < self._down_until

    def give_up(self, error: Exception) -> None:
        if not self.is_degraded():
            logger.warning("redis_unreachable", extra={"fields": {"cause": type(error).__name__}})
        self._down_until = time.monotonic() + _RETRY_SECONDS

    def close(self) -> None:
        self._pool.disconnect()
        self.fallback.close()


def _end_version_on_connect(connection: Any) -> None:
    """A Redis that comes back from its disk holds a version from before the changes made in its absence."""
    connection.on_connect()
    connection.send_command("DEL", PREFIX + VERSION_KEY)
    connection.read_response()


def _ms(seconds: float) -> int:
    return max(math.ceil(seconds * 1000), 1)
