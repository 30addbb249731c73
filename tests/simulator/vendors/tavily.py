import math

from ..corpus import parse_date, relevance
from ..query import Query, ago
from ..rules import (
    DAY,
    FLAG,
    TEXT,
    either,
    forbid,
    integer,
    list_of,
    matching,
    number,
    one_of,
    one_or_many,
    text,
)
from ..vendor import Reply, Route, Vendor

COUNTRIES = """
afghanistan, albania, algeria, andorra, angola, argentina, armenia, australia, austria,
azerbaijan, bahamas, bahrain, bangladesh, barbados, belarus, belgium, belize, benin, bhutan,
bolivia, bosnia and herzegovina, botswana, brazil, brunei, bulgaria, burkina faso, burundi,
cambodia, cameroon, canada, cape verde, central african republic, chad, chile, china, colombia,
comoros, congo, costa rica, croatia, cuba, cyprus, czech republic, denmark, djibouti,
dominican republic, ecuador, egypt, el salvador, equatorial guinea, eritrea, estonia, ethiopia,
fiji, finland, france, gabon, gambia, georgia, germany, ghana, greece, guatemala, guinea, haiti,
honduras, hungary, iceland, india, indonesia, iran, iraq, ireland, israel, italy, jamaica, japan,
jordan, kazakhstan, kenya, kuwait, kyrgyzstan, latvia, lebanon, lesotho, liberia, libya,
liechtenstein, lithuania, luxembourg, madagascar, malawi, malaysia, maldives, mali, malta,
mauritania, mauritius, mexico, moldova, monaco, mongolia, montenegro, morocco, mozambique,
myanmar, namibia, nepal, netherlands, new zealand, nicaragua, niger, nigeria, north korea,
north macedonia, norway, oman, pakistan, panama, papua new guinea, paraguay, peru, philippines,
poland, portugal, qatar, romania, russia, rwanda, saudi arabia, senegal, serbia, singapore,
slovakia, slovenia, somalia, south africa, south korea, south sudan, spain, sri lanka, sudan,
sweden, switzerland, syria, taiwan, tajikistan, tanzania, thailand, togo, trinidad and tobago,
tunisia, turkey, turkmenistan, uganda, ukraine, united arab emirates, united kingdom,
united states, uruguay, uzbekistan, venezuela, vietnam, yemen, zambia, zimbabwe
"""
SHARED = {"include_images": FLAG, "include_favicon": FLAG, "include_usage": FLAG}
SEARCH = SHARED | {
    "query": text(1500),
    "max_results": integer(0, 20),
    "search_depth": one_of("basic advanced fast ultra-fast"),
    "topic": one_of("general news finance"),
    "language": matching(r"(?i)[a-z]{2}|zh-cn|[a-z ]{4,}", "an ISO 639-1 code or an English name"),
    "filter_by_language": FLAG,
    "country": one_of(COUNTRIES, ",")._replace(takes="a listed country name in lower case"),
    "safe_search": FLAG,
    "time_range": one_of("day week month year d w m y"),
    "start_date": DAY,
    "end_date": DAY,
    "days": integer(1),
    "max_age_hours": integer(-1),
    "include_published_date": FLAG,
    "filter_by_published_date": FLAG,
    "include_domains": list_of(TEXT, 300),
    "include_domains_mode": one_of("restrict prefer"),
    "exclude_domains": list_of(TEXT, 150),
    "chunks_per_source": integer(1, 3),
    "include_answer": either(FLAG, one_of("basic advanced")),
    "include_raw_content": either(FLAG, one_of("markdown text")),
    "include_image_descriptions": FLAG,
    "auto_parameters": FLAG,
    "exact_match": FLAG,
}
EXTRACT = SHARED | {
    "urls": one_or_many(TEXT, 20),
    "format": one_of("markdown text"),
    "extract_depth": one_of("basic advanced"),
    "timeout": number(1, 60),
}


def check_combinations(get):
    has_dates = get("start_date") or get("end_date")
    forbid(get("time_range") and has_dates, "time_range", "cannot be sent with dates")
    forbid(get("filter_by_language") and not get("language"), "language", "needed to filter by")
    forbid(get("country") and get("topic", "general") != "general", "country", "general topic only")
    is_fast = get("search_depth") in ("fast", "ultra-fast")
    forbid(get("safe_search") and is_fast, "safe_search", "not available at this depth")
    no_domains = not get("include_domains")
    forbid(get("include_domains_mode") and no_domains, "include_domains_mode", "needs domains")


def search(call):
    get = call.params.get
    check_combinations(get)
    query = Query.plain(get("query"))
    forbid(not query.text, "query", "needs more than operators")
    query.keep_undated = not get("filter_by_published_date")
    query.narrow(
        include=get("include_domains_mode") != "prefer" and get("include_domains"),
        exclude=get("exclude_domains"),
        since=ago(get("time_range")) or parse_date(get("start_date")),
        until=parse_date(get("end_date")),
    )
    results = []
    for index, row in enumerate(call.find(query, get("max_results", 10))):
        result = {"url": row.url, "title": row.title, "content": row.snippet}
        result |= {"id": f"r-{index}", "score": relevance(index), "raw_content": None}
        if get("include_published_date") or get("topic") == "news":
            result["published_date"] = row.dated("%a, %d %b %Y %H:%M:%S GMT")
        if get("include_favicon"):
            result["favicon"] = row.favicon
        if get("include_raw_content") and (page := call.corpus.page(row.url)):
            result["raw_content"] = page.text
        results.append(result)
    body = {"query": get("query"), "answer": None, "images": [], "results": results}
    return body | receipt(call, 2 if get("search_depth") == "advanced" else 1)


def extract(call):
    urls = call.params["urls"]
    pages, failed = call.fetch_all([urls] if isinstance(urls, str) else urls)
    rate = 2 if call.params.get("extract_depth") == "advanced" else 1
    return {
        "results": [
            {"url": url, "title": page.title, "raw_content": page.text, "images": []}
            for url, page in pages.items()
        ],
        "failed_results": [{"url": url, "error": "Failed to fetch the page."} for url in failed],
    } | receipt(call, rate * math.ceil(len(pages) / 5))


def receipt(call, spent):
    usage = {"usage": {"credits": spent}} if call.params.get("include_usage") else {}
    return {"response_time": 0.01, "request_id": call.id} | usage


def usage(call):
    used = 1000 - call.balance(850)
    plan = {"current_plan": "Simulated", "plan_usage": used, "plan_limit": 1000}
    return {
        "key": {"usage": used, "limit": None},
        "account": plan | {"paygo_usage": 0, "paygo_limit": 0},
    }


def keyless(call):
    asked = call.headers.get("X-Tavily-Access-Mode") == "keyless"
    return asked and not call.key and call.kind != "account"


def error(call, status, code, refusal):
    if keyless(call):
        body = {"error": {"code": refusal.reason, "message": refusal.message}}
    elif status == 422:
        problem = {"type": code, "loc": ["body", refusal.field], "msg": refusal.message}
        body = {"detail": [problem | {"input": call.params}]}
    else:
        body = {"detail": {"error": refusal.message}}
    return Reply(body, status)


VENDOR = Vendor(
    "tavily",
    routes={
        "POST /tavily/search": Route("search", search, SEARCH, ("query",)),
        "POST /tavily/extract": Route("extract", extract, EXTRACT, ("urls",)),
        "GET /tavily/usage": Route("account", usage, {}),
    },
    refusals={
        "invalid": (400, None),
        "malformed": (422, "missing"),
        "bad_key": (401, None),
        "out_of_credit": (432, None),
        "rate_limited": (429, None),
        "down": (503, None),
    },
    error=error,
    keyless=keyless,
    headers=lambda _call, status: {"Retry-After": "1"} if status == 429 else {},
)
