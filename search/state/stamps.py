"""Tells the processes of one machine that a key has been written, for the price of reading memory."""

import mmap
import time
from pathlib import Path
from zlib import crc32

from config.environment import private_file

_SLOTS = 4096
_BYTES = _SLOTS * 8


class Stamps:
    """A key's stamp changes with each write to it, and with writes to the keys that share its slot."""

    def __init__(self, path: Path) -> None:
        # Appending, so that processes which start together cannot wipe each other's stamps.
        with private_file(path).open("a+b", buffering=0) as file:
            file.write(bytes(max(_BYTES - file.tell(), 0)))
            self._slots = memoryview(mmap.mmap(file.fileno(), _BYTES)).cast("Q")

    def of(self, key: str) -> int:
        return self._slots[crc32(key.encode()) % _SLOTS]

    def renew(self, key: str) -> None:
        # The time, because adding one would need a lock.
        self._slots[crc32(key.encode()) % _SLOTS] = time.monotonic_ns()
