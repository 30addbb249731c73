import math

from ..query import Query
from ..rules import (
    COUNTRY,
    STRING,
    TEXT,
    URL,
    RefusalError,
    check,
    digits,
    integer,
    matching,
    one_of,
    one_or_many,
)
from ..vendor import KEY_AND_URL, Reply, Route, Vendor, present

CHARACTERS_PER_TOKEN = 4
BACKEND = one_of("google bing reader")
SEARCH = {
    "q": STRING,
    "num": integer(0, 20),
    "count": integer(0, 20),
    "page": integer(1),
    "hl": matching("(?!(zh|he|nb|jv)$)[a-z]{2}|zh-cn|zh-tw|pt-br|pt-pt|es-419", "a listed language"),
    "gl": COUNTRY,
    "location": TEXT,
    "site": one_or_many(TEXT),
    "filetype": one_or_many(TEXT),
    "type": one_of("web news images"),
    "provider": BACKEND,
    "engine": BACKEND,
}
HEADERS = {"X-Timeout": digits(1, 180), "X-Max-Tokens": digits(1), "X-Token-Budget": digits(1)}


def check_headers(call):
    check({name: call.headers[name] for name in HEADERS if name in call.headers}, HEADERS)


def listed(call, name):
    value = call.params.get(name) or call.headers.get(f"X-{name}") or []
    return value.split(", ") if isinstance(value, str) else value


def tokens_in(text):
    return math.ceil(len(text) / CHARACTERS_PER_TOKEN)


def success(call, data, tokens):
    headers = {"X-Usage-Tokens": str(tokens)}
    if call.headers.get("Accept") == "application/json":
        body = {"code": 200, "status": 20000, "data": data, "meta": {"usage": {"tokens": tokens}}}
        return Reply(body, headers=headers)
    items = data if isinstance(data, list) else [data]
    lines = (f"{name.title()}: {value}" for item in items for name, value in item.items())
    return Reply("\n".join(lines), headers=headers)


def search(call):
    check_headers(call)
    get = call.params.get
    if not get("q"):
        return success(call, {"usage": "Send the query as q."}, 0)
    query = Query.parse(get("q")).narrow(listed(call, "site"))
    query.file_types += listed(call, "filetype")
    size = get("num") or get("count") or 10
    rows = call.find(query, size, (get("page", 1) - 1) * size)
    if not rows:
        raise RefusalError("no_results", f"No search results available for query {get('q')}")
    crawl = call.headers.get("X-Respond-With") != "no-content"
    data = [
        present(
            title=row.title,
            url=row.url,
            description=row.snippet,
            date=row.dated("%b %d, %Y"),
            content=page.text if crawl and (page := call.corpus.page(row.url)) else "",
        )
        for row in rows
    ]
    crawled = sum(tokens_in(item["content"]) for item in data)
    return success(call, data, 10_000 * math.ceil(len(data) / 10) + crawled)


def read(call):
    check_headers(call)
    url = call.params["url"]
    if page := call.corpus.page(url):
        longest = int(call.headers.get("X-Max-Tokens", 0)) * CHARACTERS_PER_TOKEN or None
        data = {"title": page.title, "content": page.text[:longest]}
    else:
        warning = "Target URL returned error 404: Not Found"
        data = {"title": "Not found", "content": "# Not found", "warning": warning}
    tokens = tokens_in(data["content"])
    if tokens > int(call.headers.get("X-Token-Budget", tokens)):
        raise RefusalError("over_budget", "The page exceeds the token budget.")
    return success(call, data | {"url": url, "description": "", "usage": {"tokens": tokens}}, tokens)


def error(call, status, code, refusal):
    number, name = code
    wait = call.behaviour.retry_after if status == 429 else None
    body = present(
        code=status,
        name=name,
        status=number,
        path=refusal.field,
        message=refusal.message,
        readableMessage=f"{name}: {refusal.message}",
        retryAfter=wait,
    )
    return Reply({"data": None} | body, status)


VENDOR = Vendor(
    "jina",
    routes={
        "POST /jina/": Route("search", search, SEARCH),
        "POST /jina-reader/": Route("extract", read, {"url": URL}, ("url",)),
    },
    refusals={
        "invalid": (400, (40001, "ParamValidationError")),
        "no_key": (401, (40103, "AuthenticationRequiredError")),
        "bad_key": (401, (40102, "AuthenticationFailedError")),
        "out_of_credit": (402, (40203, "InsufficientBalanceError")),
        "over_budget": (409, (40904, "BudgetExceededError")),
        "no_results": (422, (42206, "AssertionFailureError")),
        "rate_limited": (429, (42903, "RateLimitTriggeredError")),
        "down": (503, (50301, "ServiceUnavailableError")),
    },
    error=error,
    keyless=lambda call: call.kind == "extract",
    settings=KEY_AND_URL | {"readerBaseUrl": "{url}/jina-reader"},
)
