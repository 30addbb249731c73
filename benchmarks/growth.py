"""Searchyard against itself: with much data, after many queries, and with each strategy."""

from dataclasses import replace
from statistics import median

from benchmarks import contenders
from benchmarks.comparison import ROUNDS
from benchmarks.load import back_to_back, evenly
from benchmarks.table import Row


def large_database(folder, sim):
    with (
        contenders.searchyard(folder / "empty", sim) as empty,
        contenders.searchyard(folder / "large", sim, before_start=contenders.seed_large_database) as large,
    ):
        busiest_users_key = large.server.manage("apikey", "user0").stdout.strip()
        large.target = replace(large.target, key=busiest_users_key)
        # The first round warms both up.
        _, *rounds = [(large.cpu_per_request(3000), empty.cpu_per_request(3000)) for _ in range(ROUNDS + 1)]
    figures = [f"{median(column) * 1000:.2f} ms" for column in zip(*rounds, strict=True)]
    ratio = median(with_data / without for with_data, without in rounds)
    measure = "CPU per search with a million usage records, against none"
    yield Row(measure, *figures, ratio, 1.15, 1.0, less_is_better=True)


def many_queries(folder, sim):
    with contenders.searchyard(folder / "ours", sim) as ours:
        back_to_back(ours.target, 10_000, clients=8)
        early = ours.megabytes()
        back_to_back(ours.target, 90_000, clients=8)
        late = ours.megabytes()
    measure = "Memory after 100,000 queries, against after 10,000"
    yield Row(measure, f"{late:.0f} MB", f"{early:.0f} MB", late / early, 1.1, 1.0, less_is_better=True)


def fastest(folder, sim):
    """The first provider stalls for 5 s on one call in twenty."""
    p99, calls = {}, {}
    for strategy in ("fastest", "failover"):
        # A server each: resetting the simulator breaks the stalled calls, and that would rest the provider.
        with contenders.searchyard(folder / strategy, sim, ("tavily", "perplexity")) as ours:
            sim.reset()
            sim.behave("tavily", fault="stall", stall_seconds=5, share=0.05)
            target = replace(
                ours.target, body=lambda query, name=strategy: {"query": query, "strategy": name}
            )
            timings = evenly(target, per_second=100, seconds=10)
            p99[strategy], calls[strategy] = (
                float("inf") if timings.errors else timings.percentile(99),
                sim.count(),
            )
    for measure, figures, form, must in (
        ("p99", p99, "{:.2f} s", 0.25),
        ("Vendor calls", calls, "{:,}", 1.15),
    ):
        ratio = figures["fastest"] / figures["failover"]
        shown = map(form.format, figures.values())
        yield Row(f"{measure} of `fastest`, against `failover`", *shown, ratio, must, less_is_better=True)
