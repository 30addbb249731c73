from ..corpus import parse_date
from ..query import Query
from ..rules import FLAG, MOMENT, TEXT, URL, RefusalError, integer, list_of, one_of
from ..vendor import Reply, Route, Vendor, present

SEARCH = {
    "q": TEXT,
    "depth": one_of("flash fast standard deep"),
    "outputType": one_of("searchResults"),
    "maxResults": integer(1),
    "fromDate": MOMENT,
    "toDate": MOMENT,
    "includeDomains": list_of(TEXT, 100),
    "excludeDomains": list_of(TEXT),
    "includeImages": FLAG,
}
FETCH = {
    "url": URL,
    "mode": one_of("standard pro"),
    **dict.fromkeys(("renderJs", "extractImages", "includeRawContent", "includeRawHtml"), FLAG),
}


def search(call):
    get = call.params.get
    dates = parse_date(get("fromDate")), parse_date(get("toDate"))
    query = Query.plain(get("q")).narrow(get("includeDomains"), get("excludeDomains"), *dates)
    results = [
        present(
            type="text",
            name=row.title,
            url=row.url,
            content=row.snippet,
            favicon=row.favicon,
            publishedAt=row.dated("%Y-%m-%d"),
        )
        for row in call.find(query, get("maxResults", 10))
    ]
    if not results:
        raise RefusalError("no_results", "The query did not yield any result.")
    return {"results": results}


def fetch(call):
    if not (page := call.corpus.page(call.params["url"])):
        raise RefusalError("no_page", "The page was not found.")
    return {"markdown": page.text, "favicon": "https://example.com/favicon.ico"}


def error(_call, status, code, refusal):
    details = [{"field": refusal.field, "message": refusal.message}] if refusal.field else []
    problem = {"code": code, "message": refusal.message, "details": details}
    return Reply({"statusCode": status, "error": problem}, status)


VENDOR = Vendor(
    "linkup",
    routes={
        "POST /linkup/v1/search": Route("search", search, SEARCH, ("q", "depth", "outputType")),
        "POST /linkup/v1/fetch": Route("extract", fetch, FETCH, ("url",)),
        "GET /linkup/v1/credits/balance": Route("account", lambda call: {"balance": call.balance(12.5)}, {}),
    },
    refusals={
        "invalid": (400, "VALIDATION_ERROR"),
        "no_results": (400, "SEARCH_QUERY_NO_RESULT"),
        "no_page": (400, "FETCH_TARGET_NOT_FOUND"),
        "bad_key": (401, "UNAUTHORIZED"),
        "out_of_credit": (429, "INSUFFICIENT_FUNDS_CREDITS"),
        "rate_limited": (429, "TOO_MANY_REQUESTS"),
        "down": (503, "SERVICE_UNAVAILABLE"),
    },
    error=error,
)
