"""Every other way in, on a small and a large input."""

import itertools
import re
import time
from dataclasses import replace
from statistics import median

import requests

from benchmarks import contenders
from benchmarks.load import back_to_back, new_query
from benchmarks.table import Row
from tests.server import ADMIN_PASSWORD
from tests.simulator.vendors import PROVIDERS

MCP_HEADERS = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
DOORS = {
    "/api/search": lambda query, count: {"query": query, "maxResults": count},
    "/mcp": lambda query, count: {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "web_search", "arguments": {"query": query, "maxResults": count}},
    },
    "/compat/tavily/search": lambda query, count: {"query": query, "max_results": count},
    "/compat/perplexity/search": lambda query, count: {"query": query, "max_results": count},
    "/compat/openwebui/search": lambda query, count: {"query": query, "count": count},
}
LONG_ROWS = [
    {
        "url": f"https://site{n}.example/{n}",
        "snippet": "A <b>long</b> [page](https://a.example) &amp;\n" * 400,
    }
    for n in range(60)
]


def _target(ours, path, body):
    return replace(ours.target, url=ours.server.url + path, body=body, headers=MCP_HEADERS, addresses=1)


def _cpu(ours, path, body, count):
    target = _target(ours, path, body)
    back_to_back(target, 8, clients=8)
    return ours.cpu_per_request(count, target=target)


def _ms(seconds):
    return f"{seconds * 1000:.2f} ms"


def doors(folder, sim):
    with contenders.searchyard(folder / "ours", sim) as ours:
        for size in (10, 20):
            rounds = [
                {
                    path: _cpu(ours, path, lambda q, b=body, n=size: b(q, n), 800)
                    for path, body in DOORS.items()
                }
                for _ in range(5)
            ]
            for path in list(DOORS)[1:]:
                figures = [_ms(median(cpu[name] for cpu in rounds)) for name in (path, "/api/search")]
                ratio = median(cpu[path] / cpu["/api/search"] for cpu in rounds)
                yield Row(
                    f"CPU of `{path}` for {size} results, against `/api/search`",
                    *figures,
                    ratio,
                    1.3,
                    less_is_better=True,
                )


def providers(folder, sim):
    with contenders.searchyard(folder / "ours", sim, PROVIDERS) as ours:
        for provider in PROVIDERS:
            sim.reset()
            # Brave's headers pace these at 50 a second, so each finds the processor's caches cold.
            small = _cpu(ours, "/api/search", lambda q, p=provider: {"query": q, "provider": p}, 400)
            sim.set_results(LONG_ROWS)
            large = _cpu(
                ours, "/api/search", lambda q, p=provider: {"query": q, "provider": p, "maxResults": 20}, 60
            )
            yield Row(
                f"CPU on `{provider}`: 10 results; 20 of up to 18,000 characters",
                f"{_ms(small)}; {_ms(large)}",
            )


def other_requests(folder, sim):
    urls = [f"https://example.com/{n}" for n in range(20)]
    with contenders.searchyard(folder / "ours", sim, ("tavily", "exa")) as ours:
        small = _cpu(ours, "/api/extract", lambda _: {"urls": urls[:1]}, 1000)
        for url in urls:
            sim.set_page(url, "A line of a long page.\n" * 9000)
        large = _cpu(ours, "/api/extract", lambda _: {"urls": urls}, 40)
        yield Row("CPU to extract: a short page; 20 of 200,000 characters", f"{_ms(small)}; {_ms(large)}")

        def batch(size):
            return lambda _: {"queries": [new_query() for _ in range(size)]}

        small, large = (_cpu(ours, "/api/search/batch", batch(size), 1200 // size) for size in (2, 20))
        yield Row("CPU for a batch: 2 queries; 20", f"{_ms(small)}; {_ms(large)}")
        sim.behave("tavily", delay=0.5)
        seconds = back_to_back(_target(ours, "/api/search/batch", batch(20)), 5, clients=1).median
        yield Row(
            "A batch of 20, against the provider's 0.5 s",
            f"{seconds:.2f} s",
            "",
            seconds / 0.5,
            3,
            less_is_better=True,
        )
        yield _filtering(ours, sim)


def _filtering(ours, sim):
    sim.reset()
    sim.set_results([{"url": f"https://news.site{n}.example/"} for n in range(50)])
    sim.behave("exa", ignore_filters=True)
    body = {"provider": "exa", "maxResults": 50, "includeDomains": [f"site{n}.example" for n in range(500)]}
    figures = []
    for rules in (10_000, 2000):
        policy = {
            "allowedDomains": [f"site{n}.example" for n in range(rules // 2)],
            "blockedDomains": [f"spam{n}.example" for n in range(rules // 2)],
        }
        ours.server.request("PATCH", "/api/admin/policy", policy, ours.server.token()).raise_for_status()
        figures.append(_cpu(ours, "/api/search", lambda query: body | {"query": query}, 300))
    measure = "CPU for 50 results and 500 domains: 10,000 rules, against 2,000"
    return Row(measure, *map(_ms, figures), figures[0] / figures[1])


def pages(folder, sim):
    """The slowest five of the pages and admin lists that a signed-in admin can reach by one link."""
    with (
        contenders.searchyard(folder / "empty", sim) as empty,
        contenders.searchyard(folder / "large", sim, before_start=contenders.seed_large_database) as large,
    ):
        small, big = _time_pages(empty.server), _time_pages(large.server)
    for path in sorted(small.keys() & big.keys(), key=big.get, reverse=True)[:5]:
        yield Row(f"`{path}` with a million usage records, against none", _ms(big[path]), _ms(small[path]))


def _time_pages(server):
    browser = requests.Session()
    browser.get(f"{server.url}/accounts/login/")
    form = {
        "username": "admin",
        "password": ADMIN_PASSWORD,
        "csrfmiddlewaretoken": browser.cookies["csrftoken"],
    }
    browser.post(f"{server.url}/accounts/login/", form).raise_for_status()
    html = "".join(browser.get(server.url + path).text for path in ("/", "/settings/", "/usage/", "/admin/"))
    paths = {"/usage/?whose=everyone"} | set(re.findall(r'<a [^>]*href="(/(?!static)[^"#]*)"', html))
    return {
        path: _median_time(lambda p=path: browser.get(server.url + p).raise_for_status()) for path in paths
    }


def discovery(folder, sim):
    count, per_second = 200, 20
    sim.behave("tavily", rate_limit=per_second)
    with contenders.searchyard(folder / "ours", sim) as ours:
        server, token = ours.server, ours.server.token()
        server.request(
            "PATCH", "/api/admin/providers/tavily", {"settings": {"requestsPerSecond": per_second}}, token
        )
        runs = f"/api/works/{server.request('POST', '/api/works', {'name': 'Bins'}, token).json()['id']}/runs"

        def run(size):
            body = {"queries": [new_query() for _ in range(size)]}
            server.request("POST", runs, body).raise_for_status()
            while (state := server.request("GET", runs).json()[0]["state"]) in ("queued", "running"):
                time.sleep(0.1)
            assert state == "done", state

        run(1)  # The worker starts a moment after the server.
        seconds = _median_time(lambda: run(count))
    refusals = sum(call.status == 429 for call in sim.calls())
    ratio = float("inf") if refusals else seconds / (count / per_second)
    measure = f"A run of {count} queries at {per_second} a second, against the least time"
    yield Row(
        measure,
        f"{seconds:.1f} s, {refusals} refused",
        f"{count // per_second} s",
        ratio,
        1.2,
        less_is_better=True,
    )


def commands(folder, sim):
    with contenders.searchyard(folder / "ours", sim) as ours:
        for arguments in (["search", "bins", "--no-cache"], ["apikey", "admin"], ["check_providers"]):
            seconds = _median_time(lambda a=arguments: ours.server.manage(*a).check_returncode())
            yield Row(f"The command `{arguments[0]}`, from start to end", f"{seconds:.2f} s")


def _median_time(action):
    times = [time.perf_counter()]
    for _ in range(5):
        action()
        times.append(time.perf_counter())
    return median(after - before for before, after in itertools.pairwise(times))
