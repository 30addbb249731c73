from datetime import UTC, datetime

from ..query import Query, ago
from ..rules import COUNTRY, FLAG, TEXT, date, forbid, integer, list_of, matching, one_of, one_or_many
from ..vendor import Reply, Route, Vendor

CHARACTERS_PER_TOKEN = 4


def parse_day(value):
    return value and datetime.strptime(value, "%m/%d/%Y").replace(tzinfo=UTC)


DAY = date("MM/DD/YYYY", parse_day)
SEARCH = {
    "query": one_or_many(TEXT, 5),
    "max_results": integer(1, 20),
    "search_language_filter": list_of(matching("[a-z]{2}", "an ISO 639-1 code"), 10),
    "country": COUNTRY,
    "search_recency_filter": one_of("hour day week month year"),
    "search_after_date_filter": DAY,
    "search_before_date_filter": DAY,
    "last_updated_after_filter": DAY,
    "last_updated_before_filter": DAY,
    "search_domain_filter": list_of(matching(r"(?!.*://)\S+", "a domain without a scheme"), 20),
    "search_type": one_of("web fast people"),
    "search_mode": one_of("web academic sec"),
    "search_context_size": one_of("low medium high"),
    "max_tokens_per_page": integer(1),
    "max_tokens": integer(1),
    "display_server_time": FLAG,
}


def search(call):
    get = call.params.get
    domains = get("search_domain_filter", [])
    denied = [domain[1:] for domain in domains if domain.startswith("-")]
    forbid(0 < len(denied) < len(domains), "search_domain_filter", "either allows or denies")
    since, until = (parse_day(get(f"search_{side}_date_filter")) for side in ("after", "before"))
    recency = get("search_recency_filter")
    forbid(recency and (since or until), "search_recency_filter", "cannot be sent with dates")
    has_budget = get("max_tokens_per_page") or get("max_tokens")
    forbid(get("search_context_size") and has_budget, "search_context_size", "not with a budget")
    query = Query.plain(get("query") if isinstance(get("query"), str) else get("query")[0])
    query.narrow([] if denied else domains, denied, ago(recency) or since, until)
    longest = get("max_tokens_per_page", 0) * CHARACTERS_PER_TOKEN or None
    results = [
        {
            "title": row.title,
            "url": row.url,
            "snippet": (row.snippet or "")[:longest],
            "date": row.dated("%Y-%m-%d"),
            "last_updated": datetime.now(UTC).date().isoformat(),
        }
        for row in call.find(query, get("max_results", 10))
    ]
    return {"id": call.id, "results": results, "server_time": None}


def error(_call, status, code, refusal):
    if status == 422:
        problem = {"loc": ["body", refusal.field], "msg": refusal.message, "type": code}
        return Reply({"detail": [problem]}, status)
    return Reply({"error": {"message": refusal.message, "type": code, "code": status}}, status)


VENDOR = Vendor(
    "perplexity",
    routes={"POST /perplexity/search": Route("search", search, SEARCH, ("query",))},
    refusals={
        "invalid": (400, "invalid_request"),
        "malformed": (422, "missing"),
        "bad_key": (401, "invalid_api_key"),
        "out_of_credit": (401, "insufficient_quota"),
        "rate_limited": (429, "request_rate_limit_exceeded"),
        "down": (503, "service_unavailable"),
    },
    error=error,
)
