"""Runs on a real server, with real workers to pace, kill and stop."""

import os
import signal
import subprocess
from collections import Counter

from tests.live.browser import page, sign_in  # noqa: F401
from tests.server import wait_until


def new_work(server):
    return server.request("POST", "/api/works", {"name": "Tools"}, server.token()).json()["id"]


def start(server, **body):
    runs = f"/api/works/{new_work(server)}/runs"
    return f"{runs}/{server.request('POST', runs, body).json()['id']}"


def ended(server, run):
    wait_until(lambda: server.request("GET", run).json()["finishedAt"], 90)
    return server.request("GET", run).json()


def script_pages(sim, count):
    urls = [f"https://example.com/{number}" for number in range(count)]
    sim.set_results({"url": url} for url in urls)
    for number, url in enumerate(urls):
        sim.set_page(url, f"Tool{number} is like Taiga.")
        items = [{"name": f"Tool{number}", "description": "<b>Plans</b>"}, {"name": "Taiga"}]
        sim.script_chat({"items": items}, when=f"Tool{number} ")
    return urls


def workers_of(server):
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,pgid=,args="], text=True)
    rows = (line.split(None, 2) for line in listing.splitlines())
    return [int(pid) for pid, group, args in rows if int(group) == server.process.pid and "-eof" in args]


def test_200_queries_on_a_limited_key_meet_no_429(serve, sim):
    sim.behave("brave", rate_limit=20, delay=0.2)
    server = serve("brave", worker=True, PLUGIN_BRAVE_REQUESTS_PER_SECOND="20")
    run = ended(server, start(server, queries=[f"topic {number}" for number in range(200)]))
    assert (run["state"], run["progress"]["search"]) == ("done", {"done": 200, "total": 200})
    assert Counter(call.status for call in sim.calls("brave")) == {200: 200}


def test_a_run_whose_worker_is_killed_loses_and_doubles_nothing(serve, sim):
    urls = script_pages(sim, 10)
    sim.behave("chat", delay=0.4)
    server = serve("tavily", worker=True, SEARCHYARD_RUN_LEASE_SECONDS="3", **sim.chat_env())
    address = start(server, queries=["tools"])
    wait_until(lambda: sim.count("chat") >= 5, 60)
    os.kill(*workers_of(server), signal.SIGKILL)
    assert server.request("GET", address).json()["state"] == "running"

    run = ended(server, address)
    found = [(item["name"], item["sources"]) for item in run["items"]]
    assert found == [("Taiga", urls), *((f"Tool{number}", [url]) for number, url in enumerate(urls))]
    assert (sim.count("tavily", "search"), sim.count("tavily", "extract")) == (1, 1)
    assert sim.count("chat") <= 12  # The two that were in flight are asked again.
    assert "run_resumed" in server.output
    assert "Taiga" not in server.output


def test_a_stopped_server_hands_its_run_back_and_a_killed_one_leaves_no_worker(serve, sim):
    script_pages(sim, 2)
    sim.behave("chat", fault="stall")
    server = serve("tavily", worker=True, SEARCHYARD_RUN_LEASE_SECONDS="600", **sim.chat_env())
    address = start(server, queries=["tools"])
    wait_until(lambda: sim.count("chat") == 2, 60)
    assert server.stop() == 0
    assert workers_of(server) == []

    sim.behave("chat")
    assert len(ended(server.start(), address)["items"]) == 3
    assert workers_of(server)
    server.process.kill()
    wait_until(lambda: not workers_of(server))


def test_a_run_is_followed_from_its_form_to_its_table(serve, sim, page):  # noqa: F811
    urls = script_pages(sim, 2)
    sim.script_chat({"queries": ["kanban", "gantt"]}, when="search queries")
    server = serve("tavily", worker=True, **sim.chat_env())
    sign_in(page, server)
    page.goto(f"{server.url}/works/{new_work(server)}/")
    page.get_by_label("Prompt").fill("Planning tools")
    page.get_by_label("Most queries").fill("2")
    page.get_by_role("button", name="Update estimate").click()
    page.get_by_text("for 2 queries").wait_for()
    page.get_by_role("button", name="Start run").click()
    page.get_by_role("heading", name="Planning tools Done").wait_for(timeout=60_000)

    rows = page.locator("#items tbody tr")
    assert rows.locator("th").all_inner_texts() == ["Taiga", "Tool0", "Tool1"]
    assert [link.get_attribute("href") for link in rows.first.get_by_role("link").all()] == urls
    assert "<b>Plans</b>" in rows.last.inner_text()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert '"Tool1","<b>Plans</b>"' in download.value.path().read_text()
