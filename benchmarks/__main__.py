"""`make bench`, or `make bench ARGS="speed fastest"` for some parts. Needs Linux and two cores."""

import os
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks import comparison, contenders, growth, interfaces
from benchmarks.table import HEADER
from tests.simulator import Simulator

HEADLINE = [
    comparison.speed,
    comparison.in_flight,
    growth.large_database,
    growth.many_queries,
    growth.fastest,
]
INTERFACES = [
    interfaces.doors,
    interfaces.providers,
    interfaces.other_requests,
    interfaces.pages,
    interfaces.discovery,
    interfaces.commands,
]
PARTS = {part.__name__: part for part in HEADLINE + INTERFACES}


def main(names):
    if not contenders.OTHER_CORES or not set(names) <= set(PARTS):
        sys.exit(f"{__doc__}\nThe parts are: {', '.join(PARTS)}.")
    os.sched_setaffinity(0, contenders.OTHER_CORES)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(f"LiteLLM {contenders.litellm_version()}, Python {sys.version.split()[0]}\n\n{HEADER}")
    missed = False
    for name in names or PARTS:
        with tempfile.TemporaryDirectory() as folder, Simulator.start() as sim:
            for row in PARTS[name](Path(folder), sim):
                print(row, flush=True)
                missed |= row.falls_short
    sys.exit(missed)


main(sys.argv[1:])
