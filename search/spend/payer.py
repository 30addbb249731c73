import math
from uuid import UUID

from msgspec import Struct

MICROS_PER_USD = 1_000_000


class Payer(Struct, frozen=True):
    """On whose account a call is made."""

    user_id: int
    work_id: UUID | None
    api_key_id: UUID | None


def to_micros(usd: float) -> int:
    """Rounded up, once the float's own noise is gone: 0.1 + 0.2 must not cost an extra millionth."""
    return math.ceil(round(usd * MICROS_PER_USD, 3))


def to_usd(micros: int) -> float:
    return micros / MICROS_PER_USD
