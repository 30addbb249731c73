"""Installs from a wheel and from a git URL, outside the checkout, and uses each install."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

from tests.server import ROOT, Server
from tests.simulator import Simulator


def pip(environment, *arguments):
    subprocess.run([environment / "bin" / "pip", "-q", *arguments], check=True)


def check(folder, install):
    environment = folder / "venv"
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    install(environment)
    command = [environment / "bin" / "searchyard"]
    [record] = environment.glob("lib/*/site-packages/searchyard-*.dist-info")
    version = record.stem.removeprefix("searchyard-")
    assert subprocess.check_output([*command, "--version"], text=True).startswith(f"Searchyard {version} ")
    with Simulator.start() as sim, Server(folder / "run", sim.env("tavily"), command=command) as server:
        assert len(server.search().json()["results"]) == 10
        for path in ("/accounts/login/", "/admin/login/", "/api/docs"):
            page = requests.get(server.url + path)
            styles = re.findall(r'href="(/static/[^"]+\.css)"', page.text)
            assert page.ok, path
            assert styles, path
            for style in styles:
                assert requests.get(server.url + style).headers["Content-Type"].startswith("text/css"), style


def from_wheel(environment):
    pip(environment, "wheel", "--no-deps", "--wheel-dir", environment / "dist", ROOT)
    [wheel] = (environment / "dist").iterdir()
    pip(environment, "install", "--constraint", ROOT / "requirements.txt", wheel)


def from_git(environment):
    pip(environment, "install", f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    for install in (from_wheel, from_git):
        with tempfile.TemporaryDirectory() as folder:
            check(Path(folder), install)
        print(f"{install.__name__}: it searches, and its pages have their styles.")
