import html
import json
import re
import shlex

from search.levels import Level
from search.options import SearchBody
from tests.search.pages.tab import Tab


def curl_body(tab):
    command = html.unescape(re.search(r'id="curl">(.*?)</pre>', tab.html, re.DOTALL)[1])
    return json.loads(shlex.split(command)[-1])


def test_a_search_shows_who_answered_the_attempts_and_the_cost(user, environment, sim):
    environment("tavily", "brave")
    sim.behave("tavily", fault="out_of_credit")
    tab = Tab.open(user, "/").press("Search", {"query": "compost bins"})
    assert "Answered by Brave Search Results 10" in tab.text
    assert "Cost $0.005" in tab.text
    assert "Tavily out of credit" in tab.text
    assert curl_body(tab) == {"query": "compost bins"}


def test_every_option_of_the_api_can_be_set_and_is_in_the_curl_line(user, environment, work, api):
    environment("tavily")
    body = {
        "query": 'it\'s "$HOME" `id` über',
        "workId": str(work.pk),
        "provider": "tavily",
        "strategy": "fastest",
        "timeRange": "year",
        "safeSearch": "moderate",
        "language": "de",
        "region": "DE",
        "site": "example.com",
        "fileType": "pdf",
        "maxResults": 2,
        "page": 1,
        "timeoutMs": 9000,
        "includeDomains": ["example.com", "example.org"],
        "excludeDomains": ["news.example.com"],
        "includeContent": True,
        "cache": False,
    }
    assert set(body) == set(SearchBody().fields)
    typed = {"includeDomains": "example.com,\r\n\r\n example.org", "excludeDomains": "news.example.com"}
    assert curl_body(Tab.open(user, "/").press("Search", body | typed)) == body
    assert api.search(**body)["status"] == "success"


def test_warnings_are_shown(user, environment, api):
    environment("linkup")
    [warning] = api.search(region="DE")["warnings"]
    assert warning["message"] in Tab.open(user, "/").press("Search", {"query": "a", "region": "DE"}).text


def test_the_next_page_follows_and_a_new_query_starts_at_the_top(user, environment):
    environment("brave")
    second = Tab.open(user, "/").press("Search", {"query": "compost bins"}).press("Next page")
    assert second.response.context["reply"].results[0].position == 11
    assert curl_body(second.press("Previous page"))["page"] == 1
    assert curl_body(second.press("Search", {"query": "worms"})) == {"query": "worms"}


def test_a_bad_option_is_named_beside_its_field_and_nothing_is_called(user, environment, sim):
    environment("brave")
    tab = Tab.open(user, "/").press("Search", {"query": "compost", "region": "Germany"})
    assert "two-letter ISO country code" in tab.error("region")
    assert tab.value("query") == "compost"
    assert sim.count() == 0


def test_a_failure_shows_the_vendors_message_and_the_attempts(user, environment, sim):
    environment("brave")
    sim.behave("brave", fault="bad_key")
    text = Tab.open(user, "/").press("Search", {"query": "compost"}).text
    assert "refused the key" in text
    assert "Attempts Brave Search bad key" in text
    assert "found nothing" not in text


def test_no_results_has_its_own_message(user, environment, sim):
    environment("tavily")
    sim.set_results([])
    assert "Tavily found nothing" in Tab.open(user, "/").press("Search", {"query": "compost"}).text


def test_markup_from_a_vendor_or_a_user_stays_text(user, environment, sim):
    environment("exa")
    markup = "<img src=x onerror=alert(1)>"
    sim.set_results([{"url": 'https://example.com/"onclick="x', "title": markup, "snippet": markup}])
    tab = Tab.open(user, "/").press("Search", {"query": f'">{markup}'})
    assert f"{markup} {markup}" in tab.text
    assert not [name for _, attributes in tab.tags for name in attributes if name.startswith("on")]


def test_a_work_is_preselected_by_its_link_and_closed_to_outsiders(teammate, outsider, work, sim):
    Level(work=work).change("brave", {"settings": {"apiKey": "sim-the-works-key"}})
    path, query = f"/?workId={work.pk}", {"query": "compost"}
    assert "Answered by Brave Search" in Tab.open(teammate, path).press("Search", query).text
    assert Tab.open(outsider, path).status == 404
    refused = Tab.open(outsider, "/").press("Search", query | {"workId": str(work.pk)})
    assert "There is no such work" in refused.text
    assert sim.count() == 1


def test_a_works_link_shows_its_next_step_and_holds_in_any_letter_case(teammate, work):
    tab = Tab.open(teammate, f"/?workId={str(work.pk).upper()}")
    assert tab.value("workId") == str(work.pk)
    assert "Ask a manager to add a key" in tab.text
    assert tab.go("/?workId=research").status == 400
