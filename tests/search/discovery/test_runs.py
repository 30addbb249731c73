import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import ANY

import pytest
from django.utils import timezone
from django_tasks_db.models import DBTaskResult

from search.cascade.scope import site_scope
from search.discovery import chat, retention, shift, tasks, worker
from search.discovery.models import ModelCalls, Run
from search.discovery.shift import Interrupted, Shift
from search.models import ApiKey, Budget
from search.routing import resting
from tests.search.support import Api, at_once
from tests.server import free_port, wait_until

A, B = "https://example.com/a", "https://example.org/b"


@pytest.fixture
def model(sim, settings, environment):
    environment("tavily")
    for name, value in sim.settings("chat").items():
        setattr(settings, f"LLM_{name}", value)
    sim.set_results([{"url": A}, {"url": B}])
    sim.set_page(A, "Taiga (https://taiga.io/) and =Wekan")
    sim.set_page(B, "TAIGA again")
    sim.script_chat({"items": [{"name": "Taiga", "url": "https://taiga.io"}, "=Wekan", "Invented"]})


@pytest.fixture
def start(api, work):
    def post(caller=api, **body):
        reply = caller.post(f"/api/works/{work.pk}/runs", body or {"queries": ["tools"]}).json()
        return f"/api/works/{work.pk}/runs/{reply['id']}" if "id" in reply else reply

    return post


@pytest.fixture
def finish(api):
    def carry_out(address):
        while DBTaskResult.objects.ready().exists():
            worker.take_task("test")
        return api.get(address).json()

    return carry_out


@pytest.fixture
def turn_ends_in_a_question(monkeypatch, settings):
    """The first run's turn is over just as its first model call leaves."""
    settings.RUN_TURN_SECONDS, settings.LLM_CONCURRENCY = 3600, 1
    send = chat._send

    def end_turn_and_send(shift, body):
        monkeypatch.setattr(chat, "_send", send)
        settings.RUN_TURN_SECONDS = 0
        wait_until(lambda: shift.must_make_way)
        settings.RUN_TURN_SECONDS = 3600
        return send(shift, body)

    monkeypatch.setattr(chat, "_send", end_turn_and_send)


def codes(run):
    return [warning["code"] for warning in run["warnings"]]


def test_a_prompt_becomes_items_that_their_pages_bear_out(model, sim, start, finish, api):
    sim.script_chat('Sure: ```json\n{"queries": ["a", "A", "b", "c"]}```', when="search queries")
    address = start(prompt="Tools", maxQueries=2)
    run = finish(address)
    assert (run["state"], len(run["queries"]), run["warnings"]) == ("done", 2, [])
    assert run["items"] == [
        {"name": "Taiga", "description": "", "url": "https://taiga.io/", "sources": [A, B]},
        {"name": "=Wekan", "description": "", "url": None, "sources": [A]},
    ]
    assert run["costUsd"] == api.get("/api/usage").json()["total"]["costUsd"] > 0
    assert '"\'=Wekan"' in api.get(f"{address}/items.csv").text


def test_without_a_model_only_queries_are_taken(environment, start, finish):
    environment("brave")
    assert "SEARCHYARD_LLM_BASE_URL" in start(prompt="Tools")["message"]
    run = finish(start(queries=["a", "b"], maxPages=3))
    assert (run["state"], len(run["pages"]), run["items"]) == ("done", 3, [])
    assert codes(run) == ["snippets_only", "no_model"]


def test_a_failed_query_and_a_malformed_reply_are_warnings(model, sim, start, finish):
    sim.behave("tavily", fault="rejected", times=1)
    sim.script_chat("I cannot say.", when="again")
    run = finish(start(queries=["a", "b"]))
    assert (run["state"], codes(run), len(run["items"])) == ("done", ["query_failed", "model_failed"], 2)


def test_a_long_page_is_read_to_its_end_by_a_model_that_takes_no_schema(model, sim, start, finish):
    sim.set_page(B, "word " * 3000 + "Redmine")
    sim.script_chat(["Redmine"], when="Redmine", refusing=["response_format"])
    assert "Redmine" in [item["name"] for item in finish(start())["items"]]


def test_the_models_key_is_in_no_reply(model, sim, start, finish, settings):
    sim.behave("chat", fault="rejected")
    run = finish(start())
    assert run["state"] == "failed"
    assert "[secret]" in str(run)
    assert settings.LLM_API_KEY not in str(run)


def test_a_spent_budget_stops_a_run_with_what_it_has(model, start, finish, work):
    Budget.objects.create(scope="work", work=work, limit_usd="0.01")
    run = finish(start(queries=["a", "b", "c"]))
    assert (run["state"], len(run["pages"])) == ("failed", 2)
    assert "budget" in run["reason"]


@pytest.mark.parametrize("cause", ["left", "deactivated", "revoked"])
def test_a_run_stops_once_its_starter_may_not_search(model, sim, start, finish, teammate, work, cause):
    address = start(Api.with_key(teammate))
    teammate.is_active = cause != "deactivated"
    teammate.save()
    if cause != "deactivated":
        (teammate.memberships if cause == "left" else ApiKey.objects).all().delete()
    run = finish(address)
    assert (run["state"], cause in run["reason"], sim.count()) == ("failed", True, 0)


def test_cancelling_makes_room_under_the_limit_of_runs(model, sim, start, finish, api, settings):
    settings.RUNS_PER_USER = 1
    address = start()
    assert start()["code"] == "rate_limited"
    api.post(f"{address}/cancel")
    assert (finish(address)["state"], sim.count()) == ("cancelled", 0)
    assert finish(start())["state"] == "done"


def test_model_calls_are_limited_by_the_day(model, sim, start, finish, settings):
    settings.LLM_CALLS_PER_DAY = 3
    finish(start())
    Run.objects.all().delete()
    assert "3 model calls a day" in finish(start())["reason"]
    assert sim.count("chat") == 3


def test_a_model_out_of_reach_stops_the_run_and_takes_none_of_the_days_calls(
    model, sim, start, finish, settings, monkeypatch
):
    monkeypatch.setattr(shift, "_OUTAGE_SECONDS", 0)
    settings.LLM_CALLS_PER_DAY = 2
    alive, settings.LLM_BASE_URL = settings.LLM_BASE_URL, f"http://127.0.0.1:{free_port()}"
    assert "could not connect" in finish(start(prompt="Tools"))["reason"]
    assert sim.count() == 0
    settings.LLM_BASE_URL = alive
    assert finish(start())["state"] == "done"


def test_a_run_loses_no_page_while_its_model_restarts(model, start, finish, settings, monkeypatch):
    alive, settings.LLM_BASE_URL = settings.LLM_BASE_URL, f"http://127.0.0.1:{free_port()}"
    monkeypatch.setattr(Shift, "pause", lambda *_: setattr(settings, "LLM_BASE_URL", alive))
    run = finish(start())
    assert (run["state"], run["warnings"], ModelCalls.objects.get().count) == ("done", [], 2)


@pytest.mark.parametrize(("fault", "counted"), [("down", 0), ("drop", 6)])
def test_a_failed_model_call_counts_only_if_the_model_may_have_worked_on_it(
    model, sim, start, finish, monkeypatch, fault, counted
):
    monkeypatch.setattr(Shift, "pause", lambda *_: None)
    sim.behave("chat", fault=fault)
    assert codes(finish(start())) == ["model_failed"] * 2
    assert ModelCalls.objects.get().count == counted


def test_a_key_bound_to_another_work_is_refused(model, start, api, user):
    other = user.memberships.get(work=api.post("/api/works", {"name": "Other"}).json()["id"]).work
    key = Api.with_key(user, other)
    assert start(key)["code"] == key.get(start()).json()["code"] == "forbidden"


def test_a_stalled_worker_that_wakes_stores_nothing(model, start, finish):
    address = start()
    run = Run.objects.get()
    DBTaskResult.objects.get().claim("stalled")
    Run.objects.update(lease_until=timezone.now())
    tasks.requeue_abandoned()
    with pytest.raises(Interrupted):
        Shift(run, run.task_id).warn("late", "Too late.")
    assert finish(address)["state"] == "done"


def test_a_long_run_makes_way_for_a_waiting_one(model, sim, start, finish, turn_ends_in_a_question):
    long, short = start(), start(queries=["a"], maxPages=1)
    worker.take_task("test")
    assert Run.objects.filter(state="done").count() == 0
    assert str(DBTaskResult.objects.ready().first().args_kwargs["args"][0]) in short
    assert (finish(long)["state"], sim.count("chat")) == ("done", 3)


def test_page_text_goes_when_retention_ends_and_items_stay(model, start, finish, api):
    address = start()
    items = finish(address)["items"]
    retention.prune()
    assert api.get(f"{address}/pages", offset=1).json()[0]["content"] == "TAIGA again"
    Run.objects.update(finished_at=timezone.now() - timedelta(days=8))
    retention.prune()
    assert not Run.objects.get().pages.exclude(text="").exists()
    assert api.get(f"{address}/pages").json()[0]["content"] is None
    assert api.get(address).json()["items"] == items


def test_runs_started_together_keep_to_the_limit(model, start, user, monkeypatch):
    create = Run.objects.create
    # Slow, so that every request would count before the first has written.
    monkeypatch.setattr(Run.objects, "create", lambda **fields: time.sleep(0.1) or create(**fields))
    replies = at_once(8, lambda: start(Api.signed_in(user)))
    assert [reply["code"] for reply in replies if isinstance(reply, dict)] == ["rate_limited"] * 5
    assert Run.objects.count() == 3


def test_runs_side_by_side_share_the_days_model_calls(model, sim, start, api, settings):
    settings.LLM_CALLS_PER_DAY, settings.LLM_CONCURRENCY = 7, 10
    sim.set_results({"url": f"{A}{number}"} for number in range(10))
    addresses = [start() for _ in range(3)]
    at_once(3, lambda: worker.take_task("test"))
    assert all("7 model calls a day" in api.get(address).json()["reason"] for address in addresses)
    assert sim.count("chat") == 7


def test_only_members_read_a_run_and_only_its_starter_or_a_manager_cancels(
    model, start, api, teammate, outsider
):
    member, stranger = Api.signed_in(teammate), Api.signed_in(outsider)
    address = start()
    for path in (address, f"{address}/pages", f"{address}/items.csv", f"{address}/items.json"):
        assert (member.get(path).status_code, stranger.get(path).status_code) == (200, 404)
    assert [caller.post(f"{address}/cancel").status_code for caller in (member, stranger)] == [403, 404]
    for canceller in (member, api):
        assert canceller.post(f"{start(member)}/cancel").json()["state"] == "cancelled"


def test_an_interactive_search_goes_ahead_of_a_runs_queue(environment, sim, start, api):
    environment("brave", PLUGIN_BRAVE_REQUESTS_PER_SECOND="4")
    address = start(queries=[f"topic {number}" for number in range(25)])
    with ThreadPoolExecutor() as pool:
        pool.submit(at_once, 1, lambda: worker.take_task("test"))
        before = wait_until(lambda: (count := sim.count()) >= 3 and count)
        api.search("urgent")
        queries = [call.params["q"] for call in sim.calls()]
        api.post(f"{address}/cancel")
    assert queries.index("urgent") - before < 8  # Twenty of the run's are waiting.


def test_cancelling_drops_the_searches_that_wait_for_the_keys_rate_limit(environment, sim, start, api):
    environment("brave", PLUGIN_BRAVE_REQUESTS_PER_SECOND="3")
    address = start(queries=[f"topic {number}" for number in range(25)])
    with ThreadPoolExecutor() as pool:
        pool.submit(at_once, 1, lambda: worker.take_task("test"))
        wait_until(lambda: sim.count() >= 2)
        api.post(f"{address}/cancel")
        before = sim.count()
    assert sim.count() - before < 12  # Twenty were waiting.
    run = api.get(address).json()
    assert (run["state"], run["warnings"]) == ("cancelled", [])
    assert run["costUsd"] == pytest.approx(0.005 * sim.count())


def test_a_run_waits_out_a_short_outage_however_it_is_worded(
    environment, sim, start, finish, api, monkeypatch
):
    environment("brave")
    monkeypatch.setattr(resting, "FIRST_REST_SECONDS", 300)
    monkeypatch.setattr(resting.Resting, "__str__", lambda _: "Not now.")
    monkeypatch.setattr(Shift, "pause", lambda *_: resting.end_rest(site_scope().providers["brave"]))
    sim.behave("brave", fault="down", times=3)
    for number in range(3):
        api.search(f"fails {number}")
    assert api.search() == {
        "status": "error",
        "code": "provider_error",
        "message": "Not now.",
        "attempts": [{"provider": "brave", "outcome": "skipped", "duration": ANY, "reason": "Not now."}],
    }
    run = finish(start(queries=["a", "b", "c"]))
    assert [query["state"] for query in run["queries"]] == ["done"] * 3


def test_a_run_gives_up_on_a_long_outage(environment, sim, start, finish, monkeypatch):
    environment("brave")
    monkeypatch.setattr(shift, "_OUTAGE_SECONDS", 1)
    monkeypatch.setattr(shift, "_PAUSE_SECONDS", 0.2)
    sim.behave("brave", fault="down")
    assert "Every search failed" in finish(start(queries=[f"topic {n}" for n in range(50)]))["reason"]


def test_a_run_does_not_wait_for_a_refused_key(environment, sim, start, finish, monkeypatch):
    environment("brave")
    monkeypatch.delattr(Shift, "pause")
    sim.behave("brave", fault="bad_key")
    assert "Every search failed" in finish(start(queries=["a", "b"]))["reason"]
    assert sim.count() == 1


def test_a_question_is_seen_through_before_its_run_makes_way(
    model, sim, start, finish, turn_ends_in_a_question
):
    sim.script_chat("")  # As from a model that spends every token on thinking
    slow = start(queries=["a"], maxPages=1)
    start(queries=["b"], maxPages=1)
    finish(slow)
    assert sim.count("chat") == 4  # Each run asks once with a schema and once without.
