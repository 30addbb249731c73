import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.doors.mcp.output import MAX_CHARACTERS, pages_of
from search.replies import ExtractedPage
from tests.search.doors.support import urls_in
from tests.search.support import Api


@pytest.fixture
def call(caller):
    def call(name, **arguments):
        params = {"name": name, "arguments": arguments}
        reply = caller.post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        result = reply.json()["result"]
        return result["content"][0]["text"], result.get("structuredContent"), result["isError"]

    return call


def size(data):
    return len(json.dumps(data, ensure_ascii=False, separators=(",", ":")))


def test_every_argument_of_every_tool_is_described(caller):
    tools = caller.post("/mcp/", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).json()["result"][
        "tools"
    ]
    assert [tool["name"] for tool in tools] == ["web_search", "web_search_batch", "fetch_pages"]
    for tool in tools:
        assert all(argument["description"] for argument in tool["inputSchema"]["properties"].values())


def test_a_search_gives_compact_text_and_the_same_as_data(caller, call):
    text, data, _ = call("web_search", query="compost bins", maxResults=3, includeDomains=["example.org"])
    assert urls_in(data) == urls_in(caller.search(maxResults=3, includeDomains=["example.org"]))
    first = data["results"][0]
    assert text.startswith(f"1. {first['title']}\n{first['url']}")
    assert len(text) < size(data)


def test_no_results_is_a_success_that_says_what_to_try(call, sim):
    sim.set_results([])
    assert call("web_search", query="compost") == (
        "No results. Try other words, or fewer filters.",
        {"results": [], "warnings": []},
        False,
    )


def test_a_misspelt_argument_is_pointed_out(call):
    text, _, is_error = call("web_search", query="compost", include_domains=["example.org"])
    assert not is_error
    assert "include_domains is not a known field (did you mean includeDomains?): ignored." in text


def test_a_large_batch_is_cut_to_the_cap_and_says_so(call):
    text, data, _ = call("web_search_batch", queries=[f"topic {n}" for n in range(20)], maxResults=50)
    assert MAX_CHARACTERS * 0.9 < size(data) <= MAX_CHARACTERS
    assert len(text) <= MAX_CHARACTERS
    assert "entries fit" in text


def test_a_long_page_can_be_read_to_its_end_in_pieces(caller, call, sim):
    url = "https://example.com/long"
    sim.set_page(url, "\n".join(f'Line "{number}"' for number in range(8000)))
    whole = caller.post("/api/extract", {"urls": [url], "maxCharacters": 500_000}).json()["results"][0]
    pieces, offset = [], 0
    while offset is not None:
        (page,) = call("fetch_pages", urls=[url], offset=offset)[1]["pages"]
        pieces.append(page["content"])
        offset = page.get("nextOffset")
    assert len(pieces) > 2
    assert "".join(pieces) == whole["content"]


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(st.integers(1, 4000), st.sampled_from('a"\né'), st.integers(1, 60_000)),
        min_size=1,
        max_size=20,
    )
)
def test_pages_fit_the_cap_and_a_cut_is_always_marked(shapes):
    extracted = [
        ExtractedPage("https://a.org/" + "u" * url_length, "Title", character * length, False, "exa")
        for url_length, character, length in shapes
    ]
    output = pages_of(extracted, [], 0, [])
    assert len(msgspec.json.encode(output).decode()) <= MAX_CHARACTERS
    assert len(output.text()) <= MAX_CHARACTERS
    assert bool(output.warnings) == (len(output.pages) < len(extracted))
    for given_page, page in zip(extracted, output.pages, strict=False):
        assert (
            page.content + given_page.content[page.next_offset or len(given_page.content) :]
            == given_page.content
        )
        assert page.content


def test_a_bad_url_fails_alone_unless_nothing_could_be_read(call):
    text, data, is_error = call("fetch_pages", urls=["https://example.com/a", "example.com"])
    assert (len(data["pages"]), is_error) == (1, False)
    assert "example.com could not be read: This is not an absolute http(s) URL." in text
    assert call("fetch_pages", urls=["example.com"])[2]


def test_failures_are_tool_errors_that_say_what_to_do_next(call, sim, settings):
    text, data, is_error = call("web_search", query="compost", timeRange="decade")
    assert (data, is_error) == (None, True)
    assert text.startswith("timeRange must be one of: day,")
    assert text.endswith("Correct the arguments and call again.")
    sim.behave("linkup", fault="down")
    assert "Try once more" in call("web_search", query="compost")[0]
    settings.SEARCHES_PER_MINUTE = 1
    assert "s before calling again" in call("web_search", query="compost")[0]


def test_without_a_key_the_401_is_json_rpc():
    response = Api().post("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response.json()["jsonrpc"] == "2.0"
    assert "Authorization: Bearer" in response.json()["error"]["message"]


@pytest.mark.parametrize(
    "body", [b"{", b'"\xff"', b"[" * 100_000, b"[]"], ids=["cut", "bytes", "deep", "batch"]
)
def test_an_unreadable_message_is_a_json_rpc_400(caller, body):
    response = caller.post("/mcp", body)
    assert (response.status_code, response.json()["jsonrpc"]) == (400, "2.0")


def test_there_is_no_stream_to_get_and_no_way_in_for_another_sites_page(caller):
    assert caller.get("/mcp").status_code == 405
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert caller.request("POST", "/mcp", ping, headers={"Origin": "https://example.net"}).status_code == 403
