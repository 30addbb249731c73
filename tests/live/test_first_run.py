import json
import re
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from providers.registry import BUILT_IN
from tests.server import Server, wait_until


def run_printed_curl(server):
    [line] = re.findall(r"curl .*", server.output)
    return json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)


@pytest.mark.parametrize("provider", [provider.id for provider in BUILT_IN])
def test_the_printed_curl_line_gets_results_from_any_one_provider(serve, provider):
    reply = run_printed_curl(serve(provider))
    assert reply["providerId"] == provider
    assert len(reply["results"]) == 10


def test_the_keyless_trial_needs_no_account_and_is_named(serve):
    server = serve(PLUGIN_TAVILY_KEYLESS="true")
    reply = run_printed_curl(server)
    assert (reply["providerId"], reply["costUsd"]) == ("tavily", 0)
    assert "Tavily (keyless trial)" in server.output


def test_with_no_provider_it_starts_says_what_to_do_and_keeps_its_secrets_out_of_the_output(serve):
    server = serve(SEARCHYARD_ADMIN_PASSWORD="")
    assert "PLUGIN_BRAVE_API_KEY" in server.output
    assert run_printed_curl(server)["code"] == "no_provider"
    password = (server.data_dir / "admin_password").read_text().strip()
    assert server.token(password=password)
    assert password not in server.output
    assert server.key not in server.output
    for path in [server.data_dir, *server.data_dir.iterdir()]:
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
    assert requests.get(f"{server.url}/static/admin/css/base.css").ok


def test_sigterm_lets_a_search_in_flight_finish_and_a_restart_keeps_the_key(serve, sim):
    server = serve("tavily")
    sim.behave("tavily", delay=1.5)
    with ThreadPoolExecutor() as pool:
        search = pool.submit(server.search)
        wait_until(lambda: sim.count("tavily"))
        assert server.stop() == 0
        assert search.result().json()["results"]
    sim.reset()
    assert server.start().search("another").ok


def test_a_killed_servers_metrics_are_cleared_by_its_restart_and_not_by_its_neighbour(serve, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    server = serve("tavily", TMPDIR=str(scratch), SEARCHYARD_METRICS_TOKEN="scrape-me")

    def has_counted_a_call():
        return "provider_call_seconds_count" in server.request("GET", "/metrics", token="scrape-me").text

    assert server.search().ok
    with Server(server.folder, server.env, arguments=["--no-worker"]) as neighbour:
        assert neighbour.stop() == 0
    assert has_counted_a_call()
    server.kill()
    server.start()
    assert not has_counted_a_call()
    assert server.stop() == 0
    assert [*server.data_dir.glob("metrics*"), *scratch.iterdir()] == []


def test_a_port_in_use_is_one_clear_line(serve):
    server = serve()
    second = server.manage("serve", "--port", str(server.port))
    assert (second.returncode, len(second.stderr.splitlines())) == (1, 1)
    assert "Cannot listen" in second.stderr


def test_bodies_over_the_limit_are_refused_and_chunked_ones_are_read(serve):
    server = serve("tavily")
    url, headers = f"{server.url}/api/search", {"Authorization": f"Bearer {server.key}"}
    large = json.dumps({"query": "x" * 2**20}).encode()
    assert requests.post(url, large, headers=headers).json()["code"] == "too_large"
    assert requests.post(url, iter([large]), headers=headers).json()["code"] == "too_large"
    odd = headers | {"Content-Type": "application/json; b*=bogus'y'%41"}
    assert requests.post(url, b'{"query": "bins"}', headers=odd).ok
    assert requests.post(url, iter([b'{"query":', b' "bins"}']), headers=headers).json()["results"]
