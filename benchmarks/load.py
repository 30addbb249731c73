"""Sends bounded loads to a server on loopback."""

import asyncio
import itertools
import re
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import aiohttp

_ADDRESS = re.compile(rb'"(?:url|link)": ?"(https?://[^"]+)')
_numbers = itertools.count()


def new_query():
    return f"garden compost bins {next(_numbers)}"


@dataclass(frozen=True)
class Target:
    url: str
    key: str
    body: Callable[[str], dict]
    addresses: int = 10  # How many a good reply holds, at the least
    headers: dict = field(default_factory=dict)


@dataclass
class Timings:
    seconds: list = field(default_factory=list)
    errors: int = 0

    @property
    def median(self):
        return statistics.median(self.seconds)

    def percentile(self, rank):
        return statistics.quantiles(self.seconds, n=100)[rank - 1]


def back_to_back(target, count, clients, query=new_query, pause=0):
    """Each client sends its next request when the last is answered. Any failure ends the benchmark."""

    async def load(send):
        turns = iter(range(count))

        async def client():
            for _ in turns:
                await send(query())
                await asyncio.sleep(pause)

        await asyncio.gather(*(client() for _ in range(clients)))

    timings = asyncio.run(_run(target, load))
    if timings.errors:
        raise SystemExit(f"{timings.errors} of {count} requests to {target.url} failed.")
    return timings


def evenly(target, per_second, seconds):
    """Requests leave on schedule, however the server is doing."""

    async def load(send):
        started, sent = time.perf_counter(), []
        for number in range(int(per_second * seconds)):
            due = started + number / per_second
            await asyncio.sleep(due - time.perf_counter())
            sent.append(asyncio.create_task(send(new_query(), due)))
        await asyncio.gather(*sent)

    return asyncio.run(_run(target, load))


async def _run(target, load):
    timings = Timings()
    headers = {"Authorization": f"Bearer {target.key}", **target.headers}
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(60)
    async with aiohttp.ClientSession(connector=connector, headers=headers, timeout=timeout) as session:

        async def send(query, due=None):
            started = due or time.perf_counter()
            try:
                async with session.post(target.url, json=target.body(query)) as response:
                    status, body = response.status, await response.read()
            except (aiohttp.ClientError, TimeoutError):
                status, body = None, b""
            timings.seconds.append(time.perf_counter() - started)
            timings.errors += status != 200 or len(set(_ADDRESS.findall(body))) < target.addresses

        await load(send)
    return timings
