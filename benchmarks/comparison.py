"""Searchyard beside the LiteLLM proxy. Rounds alternate, so that a noisy moment hits both."""

import itertools
from statistics import median

from benchmarks import contenders
from benchmarks.load import Target, back_to_back, evenly, new_query
from benchmarks.table import Row

ROUNDS = 5
PROVIDER_SECONDS = 2


def speed(folder, sim):
    with (
        contenders.searchyard(folder / "ours", sim) as ours,
        contenders.litellm(folder / "theirs", sim) as theirs,
    ):
        repeated = itertools.cycle([new_query() for _ in range(100)]).__next__
        ours.cpu_per_request(2000)
        ours.cpu_per_request(200, repeated)
        theirs.cpu_per_request(300)
        rounds = []
        for _ in range(ROUNDS):
            calls = sim.count()
            cpu = {
                "new": ours.cpu_per_request(3000),
                "their new": theirs.cpu_per_request(400),
                "cached": ours.cpu_per_request(5000, repeated),
                "their repeated": theirs.cpu_per_request(400, repeated),
            }
            assert sim.count() - calls == 3000 + 400 + 400, "Only our repeated queries may come from a cache."
            delays = {"delay": _added_delay(ours, sim), "their delay": _added_delay(theirs, sim)}
            rounds.append(cpu | delays)

    def compare(measure, mine, other, must, goal):
        figures = [f"{median(r[name] for r in rounds) * 1000:.2f} ms" for name in (mine, other)]
        return Row(measure, *figures, median(r[other] / r[mine] for r in rounds), must, goal)

    yield compare("CPU per search, every query new (times less)", "new", "their new", 6, 10)
    yield compare("CPU per search, repeated queries (times less)", "cached", "their repeated", 12, 20)
    yield compare("Median delay added to a lone search (times less)", "delay", "their delay", 5, 10)


def in_flight(folder, sim):
    sim.behave("tavily", delay=PROVIDER_SECONDS)
    rounds = []
    for number in range(3):  # On fresh servers, because memory is not given back.
        with contenders.litellm(folder / f"theirs-{number}", sim) as theirs:
            loads = {"theirs": _hold(theirs, 500)}
        with contenders.searchyard(folder / f"ours-{number}", sim) as ours:
            rounds.append(loads | {count: _hold(ours, count) for count in (500, 1000)})

    def summary(name):
        p95s, errors, memories = zip(*(loads[name] for loads in rounds), strict=True)
        return median(p95s), sum(errors), median(memories)

    def describe(name):
        return "{:.2f} s, {:,} errors".format(*summary(name))

    for count in (500, 1000):
        p95, errors, _ = summary(count)
        yield Row(
            f"p95 with {count:,} in flight, against the provider's {PROVIDER_SECONDS} s",
            describe(count),
            describe("theirs") if count == 500 else "",
            float("inf") if errors else p95 / PROVIDER_SECONDS,
            must=1.15 if count == 500 else None,
            goal=1.15,
            less_is_better=True,
        )
    memory, their_memory = summary(500)[2], summary("theirs")[2]
    figures = f"{memory:.0f} MB", f"{their_memory:.0f} MB"
    yield Row(
        "Peak memory with 500 in flight", *figures, memory / their_memory, 0.6, 0.4, less_is_better=True
    )


def _added_delay(contender, sim):
    """A search through the gateway, less the gateway's own request sent straight to the simulator."""
    through = _lone_search(contender.target)
    sim.reset()
    back_to_back(contender.target, 1, clients=1)
    [call] = sim.calls()
    direct = Target(
        f"{sim.settings('tavily')['baseUrl']}/search", call.key, lambda q: call.params | {"query": q}
    )
    return through - _lone_search(direct)


def _lone_search(target):
    # The pause lets each search find an idle server.
    return back_to_back(target, 150, clients=1, pause=0.025).median


def _hold(contender, count):
    back_to_back(contender.target, 20, clients=20)
    with contender.watching_memory() as samples:
        timings = evenly(contender.target, count / PROVIDER_SECONDS, seconds=10)
    return timings.percentile(95), timings.errors, max(samples)
