"""Real clients, unmodified, against a server whose only provider is another vendor."""

import asyncio
import os

import httpx2
import perplexity
import pytest
import tavily
from langchain_tavily import TavilyExtract, TavilySearch
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.search.doors.support import loopback_only

PAGE = "https://example.com/guide"
WRONG_KEY = "sy_wrong"


@pytest.fixture
def server(serve, sim, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("LANGSMITH_", "LANGCHAIN_", "TAVILY_", "PERPLEXITY_")):
            monkeypatch.delenv(name)
    for name, value in loopback_only().items():
        monkeypatch.setenv(name, value)
    sim.set_page(PAGE, "Turn the heap weekly.")
    return serve("firecrawl")


def spend_the_budget(server):
    budget = {"scope": "site", "period": "day", "limitUsd": 0}
    server.request("POST", "/api/admin/budgets", budget, server.token()).raise_for_status()


def top_urls(sim, query, count=3):
    return [row["url"] for row in sim.results(query)[:count]]


def test_tavily_python(server, sim):
    def client(key):
        return tavily.TavilyClient(key, api_base_url=f"{server.url}/compat/tavily/")

    reply = client(server.key).search("compost", max_results=3, include_raw_content=True, include_answer=True)
    assert [result["url"] for result in reply["results"]] == top_urls(sim, "compost")
    assert all(result["raw_content"] for result in reply["results"])
    assert (reply["answer"], reply["warnings"][0]["option"]) == (None, "include_answer")
    assert "Turn the heap weekly." in client(server.key).extract(PAGE)["results"][0]["raw_content"]

    with pytest.raises(tavily.InvalidAPIKeyError, match="unknown or has been revoked"):
        client(WRONG_KEY).search("compost")
    with pytest.raises(tavily.BadRequestError, match="time_range must be one of"):
        client(server.key).search("compost", time_range="decade")
    spend_the_budget(server)
    with pytest.raises(tavily.UsageLimitExceededError, match="daily budget"):
        client(server.key).search("mulch")


def test_langchain_tavily(server, sim):
    def tool(kind, key, **options):
        return kind(tavily_api_key=key, api_base_url=f"{server.url}/compat/tavily", **options)

    reply = tool(TavilySearch, server.key, max_results=3).invoke({"query": "compost"})
    assert ([result["url"] for result in reply["results"]], reply["warnings"]) == (
        top_urls(sim, "compost"),
        [],
    )
    pages = tool(TavilyExtract, server.key).invoke({"urls": [PAGE]})
    assert "Turn the heap weekly." in pages["results"][0]["raw_content"]

    assert "unknown or has been revoked" in str(tool(TavilySearch, WRONG_KEY).invoke("compost")["error"])
    spend_the_budget(server)
    assert "daily budget" in str(tool(TavilySearch, server.key).invoke("mulch")["error"])


def test_perplexityai(server, sim):
    def search(key, **fields):
        with perplexity.Perplexity(api_key=key, base_url=f"{server.url}/compat/perplexity") as client:
            return client.search.create(**fields)

    reply = search(server.key, query="compost", max_results=3)
    assert [result.url for result in reply.results] == top_urls(sim, "compost")
    merged = search(server.key, query=["compost", "mulch"], max_results=3)
    assert {result.url for result in merged.results} == {*top_urls(sim, "compost"), *top_urls(sim, "mulch")}

    with pytest.raises(perplexity.AuthenticationError, match="unknown or has been revoked"):
        search(WRONG_KEY, query="compost")
    spend_the_budget(server)
    with pytest.raises(perplexity.RateLimitError, match="daily budget") as refusal:
        search(server.key, query=["hay", "straw"])
    assert refusal.value.response.request.headers["x-stainless-retry-count"] == "0"


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_mcp(server, sim, mode, version):
    def call(key, name, **arguments):
        async def session():
            async with (
                httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60) as http,
                Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
            ):
                assert client.protocol_version == version
                # Having listed the tools, the client checks each result against its output schema.
                assert name in [tool.name for tool in (await client.list_tools()).tools]
                return await client.call_tool(name, arguments)

        return asyncio.run(session())

    found = call(server.key, "web_search", query="compost", maxResults=3)
    assert [result["url"] for result in found.structured_content["results"]] == top_urls(sim, "compost")
    assert top_urls(sim, "compost")[0] in found.content[0].text
    merged = call(server.key, "web_search_batch", queries=["compost", "mulch"], maxResults=3)
    assert len(merged.structured_content["results"]) == 6
    assert "Turn the heap weekly." in call(server.key, "fetch_pages", urls=[PAGE]).content[0].text

    with pytest.raises(ExceptionGroup) as refusal:
        call(WRONG_KEY, "web_search", query="compost")
    assert refusal.group_contains(MCPError, match="unknown or has been revoked")
    spend_the_budget(server)
    refused = call(server.key, "web_search", query="hay")
    assert refused.is_error
    assert "daily budget" in refused.content[0].text
    assert "Retrying will not help" in refused.content[0].text
