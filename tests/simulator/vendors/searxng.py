import re

from ..query import Query, ago
from ..rules import STRING, digits, matching, one_of
from ..vendor import Reply, Route, Vendor

# A page is whatever the engines returned, so its size says nothing about the next one.
FIRST_PAGE, LATER_PAGES = 22, 17
HTML = {"Content-Type": "text/html; charset=utf-8"}
COMMAND = re.compile(r"!!|!\w+|:[A-Za-z]{2,3}([-_][A-Za-z]{2})?|<\d+")
SEARCH = {
    "q": STRING,
    "format": STRING,
    "pageno": digits(1),
    "language": matching("[a-z]{2,3}(-[A-Za-z]{2})?|auto"),
    "safesearch": one_of("0 1 2"),
    "time_range": matching("day|week|month|year|"),
    "categories": STRING,
    "engines": STRING,
    "timeout_limit": matching(r"\d+(\.\d+)?", "seconds"),
}


def result(position, row):
    return {
        "url": row.url,
        "title": row.title,
        "content": row.snippet or "",
        "publishedDate": row.dated("%Y-%m-%dT%H:%M:%S"),
        "engine": "duckduckgo",
        "engines": ["duckduckgo"],
        "positions": [position],
        "score": 4 / position,
        "category": "general",
        "template": "default.html",
    }


def search(call):
    get = call.params.get
    if get("format") != "json":
        return Reply("<!doctype html><title>SearXNG</title>", headers=HTML)
    if not (words := get("q", "").split()):
        return Reply({"error": "No query"}, 400)
    if any(re.fullmatch(r"!!\w+", word) for word in words):
        # The real one leaves for another site; a client that follows this one stays on loopback.
        return Reply("", 302, {"Location": "/searxng/elsewhere"})
    text = " ".join(word for word in words if not COMMAND.fullmatch(word))
    query = Query.parse(text).narrow(since=ago(get("time_range")))
    page = int(get("pageno", 1))
    if page == 1:
        rows = call.find(query, FIRST_PAGE)
    else:
        rows = call.find(query, LATER_PAGES, FIRST_PAGE + (page - 2) * LATER_PAGES)
    return {
        "query": text,
        "results": [result(position, row) for position, row in enumerate(rows, 1)],
        "suggestions": [f"{query.text} guide"] if rows else [],
        **{name: [] for name in ("answers", "corrections", "infoboxes", "unresponsive_engines")},
    }


def config(_call):
    engine = {"name": "duckduckgo", "enabled": True, "categories": ["general"]}
    engine |= {"paging": True, "safesearch": True, "time_range_support": True}
    return {"version": "2026.8.22", "categories": ["general"], "engines": [engine]}


def kind(params):
    """Without a query no engine is contacted, which makes it the connection test."""
    return "search" if params.get("q") else "account"


def error(_call, status, _code, refusal):
    if status == 403:
        return Reply("<!doctype html><title>403 Forbidden</title>", status, HTML)
    return Reply("Too Many Requests" if status == 429 else {"error": refusal.message}, status)


VENDOR = Vendor(
    "searxng",
    routes={
        "GET /searxng/search": Route(kind, search, SEARCH),
        "POST /searxng/search": Route(kind, search, SEARCH, form=True),
        "GET /searxng/healthz": Route("account", lambda _call: "OK"),
        "GET /searxng/config": Route("account", config),
    },
    # It has no keys or credit. The nearest things are JSON being off, and the bot limiter.
    refusals={
        "invalid": (400, None),
        "bad_key": (403, None),
        "out_of_credit": (429, None),
        "rate_limited": (429, None),
        "down": (503, None),
    },
    error=error,
    key=lambda _headers, _params: None,
    keyless=lambda _call: True,
    settings={"baseUrl": "{url}/{id}"},
)
