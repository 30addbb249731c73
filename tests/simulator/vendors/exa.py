from ..corpus import parse_date
from ..query import Query
from ..rules import COUNTRY, FLAG, MOMENT, TEXT, either, forbid, integer, list_of, object_of, one_of, text
from ..vendor import Reply, Route, Vendor, bearer, present

PRICES = {
    **dict.fromkeys(("lite", "instant"), 0.004),
    **dict.fromkeys(("auto", "fast", "neural", "keyword"), 0.007),
    **dict.fromkeys(("deep", "deep-lite"), 0.012),
    "deep-reasoning": 0.015,
}
CONTENTS = {
    "text": either(FLAG, object_of(maxCharacters=integer(1), includeHtmlTags=FLAG)),
    "highlights": either(FLAG, object_of(maxCharacters=integer(1), query=TEXT)),
    "summary": either(FLAG, object_of(query=TEXT)),
    "maxAgeHours": integer(-1, 720),
    "livecrawl": one_of("never fallback preferred always auto"),
    "livecrawlTimeout": integer(1),
}
SEARCH = {
    "query": TEXT,
    "numResults": integer(1, 100),
    "type": one_of(" ".join(PRICES)),
    "category": one_of("company, news, publication, personal site, financial report, people", ","),
    "userLocation": COUNTRY,
    "moderation": FLAG,
    "startPublishedDate": MOMENT,
    "endPublishedDate": MOMENT,
    "includeDomains": list_of(TEXT, 1200),
    "excludeDomains": list_of(TEXT, 1200),
    "contents": object_of(**CONTENTS),
}
EXTRACT = CONTENTS | {"urls": list_of(text(2048), 100, least=1)}


def check_combinations(get):
    has_dates = get("startPublishedDate") or get("endPublishedDate")
    forbid(get("category") in ("company", "people") and has_dates, "category", "takes no dates")
    if get("category") == "people":
        others = [domain for domain in get("includeDomains", []) if "linkedin.com" not in domain]
        forbid(others or get("excludeDomains"), "category", "people takes LinkedIn domains only")
    costly = get("contents", {}).keys() & {"maxAgeHours", "livecrawl", "summary"}
    forbid(get("type") == "lite" and costly, "contents", "not available with the type lite")


def cut(content, option):
    """Content as a `text` or `highlights` option asks for it; None when it does not."""
    if isinstance(option, dict):
        return content and content[: option.get("maxCharacters")]
    return content if option else None


def result(row, contents):
    highlight = cut(row.snippet, contents.get("highlights"))
    return {"id": row.url, "url": row.url, "title": row.title, "author": None} | present(
        publishedDate=row.dated("%Y-%m-%dT%H:%M:%S.000Z"),
        favicon=row.favicon,
        highlights=None if highlight is None else [highlight],
        text=cut(row.snippet, contents.get("text")),
    )


def search(call):
    get = call.params.get
    check_combinations(get)
    body = {"requestId": call.id, "resolvedSearchType": "", "searchTime": 10.0}
    typed = Query.parse(get("query"))
    query = Query(typed.text, typed.include)
    if query.include and not call.find(query, 1):
        query.include = []
        notice = {"code": "RESTRICTIONS_RELAXED", "path": "/query", "message": "site: was dropped."}
        body["notices"] = [notice]
    dates = parse_date(get("startPublishedDate")), parse_date(get("endPublishedDate"))
    query.narrow(get("includeDomains"), get("excludeDomains"), *dates)
    rows = call.find(query, get("numResults", 10))
    cost = PRICES[get("type", "auto")] + 0.001 * max(0, len(rows) - 10)
    results = [result(row, get("contents", {})) for row in rows]
    return body | {"results": results, "costDollars": {"total": round(cost, 6)}}


def extract(call):
    params = call.params
    forbid("maxAgeHours" in params and "livecrawl" in params, "livecrawl", "not with maxAgeHours")
    pages, failed = call.fetch_all(params["urls"])
    not_found = {"status": "error", "error": {"tag": "CRAWL_NOT_FOUND", "httpStatusCode": 404}}
    return {
        "requestId": call.id,
        "results": [
            present(id=url, url=url, title=page.title, text=cut(page.text, params.get("text")))
            for url, page in pages.items()
        ],
        "statuses": [{"id": url} | not_found for url in failed]
        + [{"id": url, "status": "success", "source": "cached"} for url in pages],
        "costDollars": {"total": round(0.001 * len(pages), 6)},
    }


VENDOR = Vendor(
    "exa",
    routes={
        "POST /exa/search": Route("search", search, SEARCH, ("query",)),
        "POST /exa/contents": Route("extract", extract, EXTRACT, ("urls",)),
    },
    refusals={
        "invalid": (400, "INVALID_REQUEST_BODY"),
        "no_key": (402, "X402_PAYMENT_REQUIRED"),
        "bad_key": (401, "INVALID_API_KEY"),
        "out_of_credit": (402, "NO_MORE_CREDITS"),
        "rate_limited": (429, "RATE_LIMIT_EXCEEDED"),
        "rejected": (403, "PROHIBITED_CONTENT"),
        "down": (503, "SERVICE_OVERLOADED"),
    },
    error=lambda call, status, tag, refusal: Reply(
        {"requestId": call.id, "error": refusal.message, "tag": tag}, status
    ),
    key=lambda headers, params: headers.get("x-api-key") or bearer(headers, params),
)
