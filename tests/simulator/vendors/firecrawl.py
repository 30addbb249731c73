import math

from ..query import Query, ago
from ..rules import (
    FLAG,
    RECENCY,
    TEXT,
    URL,
    either,
    forbid,
    integer,
    list_of,
    matching,
    object_of,
    one_of,
    text,
)
from ..vendor import Reply, Route, Vendor, present


def named(choices, **options):
    """A list whose entries are a name, or an object with that name as its `type`."""
    return list_of(either(one_of(choices), object_of(type=one_of(choices), **options)))


HOSTS = list_of(matching(r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*", "a bare ASCII host name"))
SCRAPE_OPTIONS = {
    "formats": named("markdown html rawHtml links summary"),
    "onlyMainContent": FLAG,
    "timeout": integer(1000, 300_000),
    "maxAge": integer(0),
    "parsers": named("pdf", maxPages=integer(1, 10_000), mode=one_of("fast auto ocr")),
}
SEARCH = {
    "query": text(500),
    "limit": integer(1, 100),
    "lang": TEXT,
    "country": TEXT,
    "location": TEXT,
    "safe": FLAG,
    "tbs": RECENCY,
    "includeDomains": HOSTS,
    "excludeDomains": HOSTS,
    "highlights": FLAG,
    "sources": named("web news images"),
    "categories": named("pdf research developer gov"),
    "timeout": integer(1, 300_000),
    "scrapeOptions": object_of(**SCRAPE_OPTIONS),
}


def search(call):
    get = call.params.get
    include, exclude = get("includeDomains"), get("excludeDomains")
    forbid(include and exclude, "excludeDomains", "cannot be sent with includeDomains")
    since = ago(get("tbs", "").removeprefix("qdr:"))
    rows = call.find(Query.parse(get("query")).narrow(include, exclude, since), get("limit", 10))
    web = [
        present(url=row.url, title=row.title, description=row.snippet, position=position)
        for position, row in enumerate(rows, 1)
    ]
    spent = 2 * math.ceil(len(web) / 10)
    return {"success": True, "data": present(web=web or None), "creditsUsed": spent, "id": call.id}


def scrape(call):
    url = call.params["url"]
    if page := call.corpus.page(url):
        markdown, metadata = page.text, {"title": page.title, "statusCode": 200}
    else:
        markdown, metadata = "# Not found", {"statusCode": 404, "error": "Not Found"}
    metadata |= {"sourceURL": url, "url": url, "creditsUsed": 1}
    return {"success": True, "data": {"markdown": markdown, "metadata": metadata}}


def credit_usage(call):
    period = {"billingPeriodStart": None, "billingPeriodEnd": None}
    amounts = {"remainingCredits": call.balance(2500), "planCredits": 3000}
    return {"success": True, "data": amounts | period}


def error(_call, status, _code, refusal):
    body = {"success": False, "error": refusal.message}
    if refusal.field:
        body["details"] = [{"code": "custom", "path": [refusal.field], "message": refusal.message}]
    return Reply(body, status)


VENDOR = Vendor(
    "firecrawl",
    routes={
        "POST /firecrawl/v2/search": Route("search", search, SEARCH, ("query",)),
        "POST /firecrawl/v2/scrape": Route("extract", scrape, SCRAPE_OPTIONS | {"url": URL}, ("url",)),
        "GET /firecrawl/v2/team/credit-usage": Route("account", credit_usage, {}),
    },
    refusals={
        "invalid": (400, None),
        "bad_key": (401, None),
        "out_of_credit": (402, None),
        "rate_limited": (429, None),
        "down": (503, None),
    },
    error=error,
    keyless=lambda call: call.kind != "account" and "Authorization" not in call.headers,
)
