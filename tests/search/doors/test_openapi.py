import re

import pytest
from django.urls import URLResolver, get_resolver
from drf_spectacular.validation import validate_schema

from search.options import MAX_QUERY_LENGTH, MAX_RESULTS


@pytest.fixture
def schema(client):
    return client.get("/api/schema").json()


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + re.sub(r"<\w+:(\w+)>", r"{\1}", str(pattern.pattern))
        yield from routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def test_the_schema_is_valid_and_has_every_route(schema, settings):
    validate_schema(schema)
    assert set(schema["paths"]) == set(routes(get_resolver(settings.API_URLCONF).url_patterns))


@pytest.mark.parametrize("path", ["/api/schema", "/api/schema/", "/api/docs", "/api/docs/"])
def test_the_schema_and_its_page_answer_without_a_redirect(client, path):
    assert client.get(path).status_code == 200


def test_requests_are_described_with_their_real_limits(schema):
    search = schema["components"]["schemas"]["SearchBody"]
    assert (search["required"], search["additionalProperties"]) == (["query"], False)
    assert search["properties"]["query"]["maxLength"] == MAX_QUERY_LENGTH
    assert search["properties"]["maxResults"]["anyOf"] == [
        {"type": "integer", "minimum": 1, "maximum": MAX_RESULTS},
        {"type": "null"},
    ]
    assert "additionalProperties" not in schema["components"]["schemas"]["TavilySearchBody"]


def test_a_replys_field_is_required_unless_it_can_be_absent(schema):
    components = schema["components"]["schemas"]
    optional = {
        name: set(components[name]["properties"]) - set(components[name]["required"])
        for name in ("SearchReply", "Result", "Attempt")
    }
    assert optional == {"SearchReply": set(), "Result": {"content"}, "Attempt": {"reason"}}


def test_the_schema_says_where_an_api_key_is_enough(schema):
    paths = schema["paths"]
    assert paths["/api/search"]["post"]["security"] == [{"apiKey": []}, {"token": []}]
    assert paths["/api/keys"]["post"]["security"] == [{"token": []}]
    assert "security" not in paths["/api/auth/token"]["post"]
