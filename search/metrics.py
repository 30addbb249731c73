"""Prometheus metrics. Labels come from closed sets: never a user, a query or a key."""

import os
import threading
from functools import cache
from typing import Any

_BUCKETS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_first_use = threading.Lock()


@cache
def _families() -> dict[str, Any]:
    # Imported late: the library chooses its multi-process mode on import, and `serve` switches that on.
    from prometheus_client import Counter, Histogram

    return {
        "requests": Histogram(
            "searchyard_request_seconds", "HTTP requests", ["route", "status"], buckets=_BUCKETS
        ),
        "calls": Histogram(
            "searchyard_provider_call_seconds",
            "Calls to providers",
            ["provider", "kind", "outcome"],
            buckets=_BUCKETS,
        ),
        "cost": Counter("searchyard_cost_usd", "What the calls cost", ["provider"]),
        "skips": Counter("searchyard_provider_skips", "Calls that were not made", ["provider", "cause"]),
        "cache_hits": Counter("searchyard_cache_hits", "Searches answered without a call", ["provider"]),
    }


@cache
def _series(family: str, *labels: object) -> Any:
    with _first_use:  # A family may be registered only once, and `cache` lets threads race.
        return _families()[family].labels(*labels)


def count_request(route: str, status: int, seconds: float) -> None:
    _series("requests", route, status).observe(seconds)


def count_call(provider: str, kind: str, outcome: str, seconds: float, cost_usd: float) -> None:
    _series("calls", provider, kind, outcome).observe(seconds)
    _series("cost", provider).inc(cost_usd)


def count_skip(provider: str, cause: str) -> None:
    _series("skips", provider, cause).inc()


def count_cache_hit(provider: str) -> None:
    _series("cache_hits", provider).inc()


def exposition() -> bytes:
    from prometheus_client import REGISTRY, CollectorRegistry, generate_latest, multiprocess

    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    workers = CollectorRegistry()
    multiprocess.MultiProcessCollector(workers)  # type: ignore[no-untyped-call]
    return generate_latest(workers)
