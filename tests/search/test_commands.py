import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.core.management.base import SystemCheckError
from django.db import transaction

from search import facade, works
from search.errors import InvalidRequest, NoProviderError
from search.server.first_run import greeting
from tests.search.support import Api


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_search_prints_results_or_json_and_takes_the_apis_options(admin, user, environment):
    environment("tavily", "brave")
    assert "3 result(s) from Tavily" in run("search", "compost", "bins", "--max-results", "3")
    options = [
        "--user",
        "owner",
        "--provider",
        "brave",
        "--include-domains",
        "gov.uk,example.org",
        "--no-cache",
    ]
    reply = json.loads(run("search", "bins", "--json", *options))
    assert reply["providerId"] == "brave"
    assert {result["source"].rpartition(".")[2] for result in reply["results"]} == {"uk", "org"}
    with pytest.raises(CommandError, match="no active user named nobody"):
        run("search", "bins", "--user", "nobody")


def test_apikey_prints_a_working_key_on_its_last_line(work, outsider, environment):
    environment("tavily")
    assert Api(run("apikey", "teammate", "--work", str(work.pk)).splitlines()[-1]).search()["results"]
    with pytest.raises(CommandError, match="no such work"):
        run("apikey", "outsider", "--work", str(work.pk))


def test_check_providers_searches_and_extracts_and_fails_on_any_failure(admin, environment, sim):
    environment(**sim.env())
    assert run("check_providers").count(" ok ") == 11 + 7
    sim.behave("exa", fault="bad_key")
    with pytest.raises(CommandError, match="2 of 18 checks failed"):
        run("check_providers")


def test_check_providers_does_not_blame_a_provider_for_the_domain_rules(admin, environment):
    environment("tavily")
    works.change_policy({"allowedDomains": ["gov.uk"]})
    assert [line.split()[2] for line in run("check_providers").splitlines()[1:]] == ["ok", "skipped"]


def test_the_greeting_says_when_its_own_address_would_be_refused():
    assert "ALLOWED_HOSTS" not in greeting("http://[::1]:8000", None)
    assert "127.0.0.2 are refused until ALLOWED_HOSTS" in greeting("http://127.0.0.2:8000", None)


def test_a_bad_variable_is_named_at_start_up_and_a_misspelt_one_too(environment, capsys):
    environment(PLUGIN_BRAVE_APIKEY="sim-x")
    call_command("check")
    assert "did you mean PLUGIN_BRAVE_API_KEY?" in capsys.readouterr().err
    environment(PLUGIN_BRAVE_MAX_RESULTS="ten")
    with pytest.raises(SystemCheckError, match="PLUGIN_BRAVE_MAX_RESULTS must be a whole number"):
        call_command("check")


def test_the_facade_does_for_python_what_the_api_does(user, work, environment):
    with pytest.raises(NoProviderError):
        facade.search("bins", user=user)
    environment("tavily")
    assert facade.check_availability(user=user, work=work).active_provider.id == "tavily"
    reply = facade.search("bins", user=user, work=work, max_results=2, include_domains=["gov.uk"])
    assert [result.source.endswith("gov.uk") for result in reply.results] == [True, True]
    [page] = facade.extract([reply.results[0].url], user=user, max_characters=5).results
    assert (len(page.content), page.truncated) == (5, True)
    with pytest.raises(InvalidRequest, match="maxResults"):
        facade.search("bins", user=user, max_results=0)


def test_the_facade_refuses_to_spend_inside_a_transaction(user, environment, sim):
    environment("tavily")
    with transaction.atomic(), pytest.raises(RuntimeError, match="outside a transaction"):
        facade.search("bins", user=user)
    assert sim.count() == 0
