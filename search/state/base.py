import secrets
from abc import ABC, abstractmethod

VERSION_KEY = "version"
# Bounds the harm of a change that nobody announced: SQL by hand, or a crash just after a commit.
VERSION_SECONDS = 60


class Store(ABC):
    """Keys expire after `ttl` seconds. Each method is atomic across processes."""

    @abstractmethod
    def get(self, key: str) -> bytes | None: ...

    @abstractmethod
    def get_many(self, *keys: str) -> list[bytes]:
        """The values that are there, in any order."""

    @abstractmethod
    def set(self, key: str, value: bytes, ttl: float) -> None: ...

    @abstractmethod
    def swap(self, key: str, old: bytes | None, new: bytes, ttl: float) -> bool:
        """Set the key only if it holds `old`, where None is a key that is absent."""

    @abstractmethod
    def delete(self, key: str) -> None: ...

    @abstractmethod
    def increment(self, key: str, amount: int, ttl: float) -> tuple[int, float]:
        """The new count and the seconds that it has left. The first increment starts the clock.

        A counter is read only through this.
        """

    @abstractmethod
    def cached(self, key: str) -> bytes | None: ...

    @abstractmethod
    def cache(self, key: str, value: bytes, ttl: float) -> None:
        """Store a reply, evicting the oldest when all together pass the size limit."""

    @abstractmethod
    def close(self) -> None:
        """Drop the connections; the next call opens new ones."""

    def version(self) -> bytes | None:
        """A token that changes whenever the configuration does. None when that cannot be known."""
        if token := self.get(VERSION_KEY):
            return token
        self.swap(VERSION_KEY, None, secrets.token_bytes(16), VERSION_SECONDS)
        return self.get(VERSION_KEY)

    def end_version(self) -> None:
        self.delete(VERSION_KEY)

    def is_degraded(self) -> bool:
        """Whether this node is making do with state of its own."""
        return False
