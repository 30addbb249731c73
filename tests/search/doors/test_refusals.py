"""Errors that arise before a format's own code runs."""

import pytest

from tests.search.support import Api

CODE_IN = {
    "/compat/tavily/search": lambda reply: reply["detail"]["code"],
    "/compat/perplexity/search": lambda reply: reply["error"]["type"],
    "/mcp": lambda reply: reply["error"]["data"]["code"],
    "/compat/openwebui/search": lambda reply: reply["code"],
    "/api/search": lambda reply: reply["code"],
}

pytestmark = pytest.mark.parametrize("path", CODE_IN)


def refusal(path, response):
    return response.status_code, CODE_IN[path](response.json())


def test_an_unknown_route_fails_in_the_clients_shape(caller, path):
    assert refusal(path, caller.post(f"{path}/nowhere", {})) == (404, "not_found")


def test_a_wrong_method_fails_in_the_clients_shape(caller, path):
    assert refusal(path, caller.get(path)) == (405, "method_not_allowed")


def test_an_unlisted_host_fails_in_the_clients_shape(caller, path):
    response = caller.request("POST", path, {}, headers={"Host": "unlisted.example"})
    assert refusal(path, response) == (400, "invalid_request")
    assert "ALLOWED_HOSTS" in response.text


def test_a_full_server_fails_in_the_clients_shape(settings, path):
    settings.MAX_IN_FLIGHT = 0
    response = Api().post(path, {})
    assert (refusal(path, response), response["Retry-After"]) == ((503, "unavailable"), "1")
