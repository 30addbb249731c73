"""The OpenAPI schema, held against a real server."""

import re

import pytest
import requests
import schemathesis
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.live.browser import page  # noqa: F401
from tests.search.doors.support import loopback_only
from tests.server import ADMIN_PASSWORD
from tests.simulator.vendors import PROVIDERS

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = 30


@pytest.fixture
def server(serve, sim, monkeypatch):
    guard = loopback_only()
    for name, value in guard.items():
        monkeypatch.setenv(name, value)
    sim.behave("tavily", fault="bad_key")  # So that replies hold failed attempts, and a provider's health.
    return serve(*PROVIDERS, SEARCHYARD_SEARCHES_PER_MINUTE="100000", **guard)


class Site:
    """Real objects and bodies that name them, without which most routes could only be seen to refuse."""

    def __init__(self, server):
        self.server = server
        credentials = {"username": "admin", "password": ADMIN_PASSWORD}
        tokens = server.request("POST", "/api/auth/token", credentials).json()
        self.token = tokens["access"]
        server.add_user("teammate")
        self.bodies = {
            "/api/auth/token": credentials,
            "/api/auth/token/refresh": {"refresh": tokens["refresh"]},
            "/api/keys": {"name": "Spare"},
            "/api/works": {"name": "Research"},
            "/api/works/{workId}/members": {"username": "teammate"},
            "/api/works/{workId}/runs": {"prompt": "Compost", "queries": ["compost"], "maxPages": 2},
            "/api/admin/budgets": {"scope": "site", "period": "day", "limitUsd": 1000},
        }
        self.ids = {}

    def parameters(self, path):
        return {match[1]: self._one_of(path[: match.start()]) for match in re.finditer(r"/{(\w+)}", path)}

    def good_case(self, operation):
        case = operation.Case(path_parameters=self.parameters(operation.path))
        if declared := operation.definition.raw.get("requestBody"):
            example = declared["content"]["application/json"].get("example", {})
            case.body, case.media_type = self.bodies.get(operation.path, example), "application/json"
        if operation.path.endswith("/usage"):
            case.query = {"groupBy": "day,provider,credential,user,workId,keyId"}
        return case

    def send(self, case, token=None):
        if isinstance(case.body, dict) and isinstance(values := case.body.get("settings"), dict):
            # Whatever is generated, every provider's address stays at the simulator.
            case.body["settings"] = {name: v for name, v in values.items() if "url" not in name.lower()}
        response = case.call(self.server.url, headers={"Authorization": f"Bearer {token or self.token}"})
        case.validate_response(response, checks=CHECKS)
        return response.status_code

    def _one_of(self, collection):
        if name := {"providers": "brave", "members": "teammate"}.get(collection.rpartition("/")[2]):
            return name
        if collection not in self.ids:
            address = collection.format(**self.parameters(collection))
            created = self.server.request("POST", address, self.bodies[collection], self.token)
            self.ids[collection] = created.json()["id"]
        return self.ids[collection]


def closed(document):
    """With no room for a field that a reply has and the schema does not."""
    for component in document["components"]["schemas"].values():
        if "properties" in component and "title" in component:  # Only replies have titles.
            component["additionalProperties"] = False
    return document


def harm(operation):
    """What can switch providers off, spend budgets or remove objects goes last; the innermost first."""
    method, path = operation.method.upper(), operation.path
    return method == "DELETE", method == "PATCH" or path.endswith("/budgets"), -len(path)


def fuzz(site, operation):
    @seed(1)
    @settings(max_examples=EXAMPLES, phases=[Phase.generate])
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in GenerationMode), st.booleans())
    def run(case, names_nothing):
        if not names_nothing:
            case.path_parameters = site.parameters(operation.path)
        site.send(case)

    run()


def test_every_route_answers_within_the_schema_whatever_it_is_sent(server, sim):
    site = Site(server)
    document = requests.get(f"{server.url}/api/schema", timeout=30).json()
    schema = schemathesis.openapi.from_dict(closed(document))
    for operation in sorted((result.ok() for result in schema.get_all_operations()), key=harm):
        if "security" in operation.definition.raw:
            assert site.send(site.good_case(operation), "sy_wrong") == 401, operation.label
        assert 200 <= site.send(site.good_case(operation)) < 300, operation.label
        fuzz(site, operation)

    providers = server.request("GET", "/api/admin/providers", token=site.token).json()
    assert all(provider["settings"]["baseUrl"]["value"].startswith(sim.url) for provider in providers)


def test_a_search_can_be_tried_from_swagger_ui(serve, sim, page):  # noqa: F811
    server = serve("brave")
    page.goto(f"{server.url}/api/docs")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").first.fill(server.key)
    page.get_by_role("button", name="Apply credentials").first.click()
    page.get_by_role("button", name="Close").first.click()
    page.get_by_text("Search the web.", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    assert sim.results("compost")[0]["url"] in page.locator(".live-responses-table").inner_text()
