SEARCH = "/compat/openwebui/search"
LOAD = "/compat/openwebui/load"


def test_a_search_is_a_bare_list_of_links(caller):
    native = caller.search(maxResults=3)["results"]
    assert caller.post(SEARCH, {"query": "compost bins", "count": 3}).json() == [
        {"link": r["url"], "title": r["title"], "snippet": r["snippet"]} for r in native
    ]


def test_a_count_above_the_limit_is_lowered(caller):
    assert len(caller.post(SEARCH, {"query": "compost", "count": 500}).json()) == 50


def test_the_loader_omits_bad_pages_and_keeps_each_source_as_requested(caller, admin_api, sim):
    admin_api.patch("/api/admin/policy", {"blockedDomains": ["example.net"]})
    sim.set_page("https://example.com/a?b=1", "The whole page.")
    response = caller.post(
        LOAD, {"urls": ["file:///a", "https://example.net/", "https://example.com/a?b=1", ""]}
    )
    (page,) = response.json()
    assert (response.status_code, page["metadata"]["source"]) == (200, "https://example.com/a?b=1")
    assert "The whole page." in page["page_content"]


def test_the_loader_calls_nobody_when_there_is_nothing_to_load(caller, sim):
    assert [caller.post(LOAD, {"urls": urls}).json() for urls in ([], ["nonsense"])] == [[], []]
    assert sim.count() == 0


def test_a_failure_is_not_reported_as_no_results(caller, spent_budget):
    assert caller.post(SEARCH, {"query": "compost"}).status_code == 429
    assert caller.post(LOAD, {"urls": ["https://example.com/"]}).status_code == 429
