from ..corpus import parse_date, relevance
from ..query import Query
from ..rules import DAY, FLAG, MARKETS, TEXT, URL, either, forbid, integer, list_of, matching, number, one_of
from ..vendor import Reply, Route, Vendor

PRICE_PER_RESULT = 0.0015
PRICE_PER_PAGE = 0.001
LENGTHS = {"short": 25_000, "medium": 50_000, "large": 100_000, "max": None}
LENGTH = either(one_of(" ".join(LENGTHS)), integer(1))
SOURCES = list_of(matching(r"[\w-]+([./][^\s*]+)|https?://[^\s*]+", "a domain, URL or dataset"))
SEARCH = {
    "query": TEXT,
    "max_num_results": integer(1, 100),
    "search_type": one_of("all web news proprietary"),
    "country_code": one_of(f"ALL {MARKETS}"),
    "start_date": DAY,
    "end_date": DAY,
    "included_sources": SOURCES,
    "excluded_sources": SOURCES,
    "response_length": LENGTH,
    "url_only": FLAG,
    "fast_mode": FLAG,
    "is_tool_call": FLAG,
    "relevance_threshold": number(0, 1),
    "max_price": number(0),
}
CONTENTS = {
    "urls": list_of(URL, 10, least=1),
    "response_length": LENGTH,
    "extract_effort": one_of("normal high auto"),
    "summary": FLAG,
    "screenshot": FLAG,
}


def document(call, url, title, text, price):
    length = call.params.get("response_length", "short")
    content = (text or "")[: LENGTHS.get(length, length)]
    return {
        "url": url,
        "title": title,
        "content": content,
        "length": len(content),
        "description": None,
        "source": "web",
        "data_type": "unstructured",
        "price": price,
    }


def envelope(call, documents):
    total = sum(document["length"] for document in documents)
    return {"success": True, "error": None, "tx_id": f"tx_{call.id}", "total_characters": total}


def search(call):
    get = call.params.get
    is_web = get("search_type") in ("web", "news")
    forbid(get("url_only") and not is_web, "url_only", "for web and news only")
    forbid(get("fast_mode") and get("search_type") == "proprietary", "fast_mode", "for web only")
    dates = parse_date(get("start_date")), parse_date(get("end_date"))
    query = Query.plain(get("query"))
    query.narrow(get("included_sources"), get("excluded_sources"), *dates)
    wanted = get("max_num_results", 10)
    results = [
        document(call, row.url, row.title, row.snippet, PRICE_PER_RESULT)
        | {"relevance_score": relevance(index), "publication_date": row.dated("%Y-%m-%d") or ""}
        for index, row in enumerate(call.find(query, min(wanted, 20)))
        if relevance(index) >= get("relevance_threshold", 0)
    ]
    body = envelope(call, results) | {
        "query": get("query"),
        "results": results,
        "results_by_source": {"web": len(results), "proprietary": 0},
        "total_deduction_dollars": round(PRICE_PER_RESULT * len(results), 6),
    }
    if wanted > 20:
        body["warnings"] = ["max_num_results was lowered to 20."]
    return body if results else body | {"error": "No results were found."}


def contents(call):
    pages, failed = call.fetch_all(call.params["urls"])
    good = [
        document(call, url, page.title, page.text, PRICE_PER_PAGE) | {"status": "success"}
        for url, page in pages.items()
    ]
    return envelope(call, good) | {
        "urls_requested": len(call.params["urls"]),
        "urls_processed": len(good),
        "urls_failed": len(failed),
        "results": good + [{"url": url, "status": "failed", "error": "Not found."} for url in failed],
        "total_cost_dollars": round(PRICE_PER_PAGE * len(good), 6),
    }


def error(call, status, code, refusal):
    if status != 429:
        return Reply({"error": refusal.message}, status)
    wait = call.behaviour.retry_after or 1
    return Reply({"error": code, "message": refusal.message, "retry_after": wait}, status)


VENDOR = Vendor(
    "valyu",
    routes={
        "POST /valyu/v1/search": Route("search", search, SEARCH, ("query",)),
        "POST /valyu/v1/contents": Route("extract", contents, CONTENTS, ("urls",)),
    },
    refusals={
        "invalid": (400, None),
        "bad_key": (401, None),
        "out_of_credit": (402, None),
        "rate_limited": (429, "rate_limited"),
        "down": (503, None),
    },
    error=error,
    key=lambda headers, _params: headers.get("x-api-key"),
)
