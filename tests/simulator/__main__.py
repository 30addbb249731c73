"""Run the simulator alone, or around a command that is pointed at it."""

import argparse
import os
import signal
import subprocess
import sys

from . import Simulator
from .server import serve


def run_command(command, port):
    with Simulator.start(port) as sim, subprocess.Popen(command, env=os.environ | sim.env()) as job:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _frame: job.send_signal(received))
        status = job.wait()
    return status if status >= 0 else 128 - status


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulator", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--until-eof", action="store_true", help="stop when standard input closes")
    parser.add_argument("command", nargs="*", help="after --: run it with the PLUGIN_* variables")
    options = parser.parse_args()
    try:
        if options.command:
            return run_command(options.command, options.port)
        return serve(options.port, options.until_eof)
    except OSError as error:
        return f"{parser.prog}: {error}"


if __name__ == "__main__":
    sys.exit(main())
