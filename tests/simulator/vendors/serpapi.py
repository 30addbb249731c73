import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlencode

from ..query import Query, ago
from ..rules import (
    COUNTRY,
    FLAG_WORD,
    MARKETS,
    RECENCY,
    TEXT,
    check,
    digits,
    either,
    forbid,
    matching,
    one_of,
    text,
)
from ..vendor import Reply, Route, Vendor, present

DUCKDUCKGO_REGIONS = """
ar-es au-en at-de be-fr be-nl br-pt bg-bg ca-en ca-fr ct-ca cl-es cn-zh co-es hr-hr cz-cs dk-da
ee-et fi-fi fr-fr de-de gr-el hk-tzh hu-hu is-is in-en id-en ie-en il-en it-it jp-jp kr-kr lv-lv
lt-lt my-en mx-es nl-nl nz-en no-no pk-en pe-es ph-en pl-pl pt-pt ro-ro ru-ru xa-ar sg-en sk-sk
sl-sl za-en es-ca es-es se-sv ch-de ch-fr tw-tzh th-en tr-tr us-en us-es ua-uk uk-en vn-en wt-wt
"""
YAHOO_LANGUAGES = (
    "ar|bg|zh_chs|zh_cht|hr|cs|da|nl|en|et|fi|fr|de|el|he|hu|it|ja|ko|lv|lt|no|pl|pt|ro|ru|sk|sl|es|sv|th|tr"
)
BING_PERIOD = r'ex1:"ez5_(\d{1,5})_(\d{1,5})"'
BAIDU_PERIOD = r"stf=(\d{1,10}),(\d{1,10})\|stftype=1"
GOOGLE_BLOCKS = {
    "knowledge_graph": {
        "title": "Example subject",
        "description": "What an encyclopedia says about the subject.",
        "website": "https://www.example.com/",
        "source": {"name": "Example Encyclopedia", "link": "https://wiki.example.org/subject"},
    },
    "local_results": {
        "places": [
            {
                "position": 1,
                "title": "Example Store",
                "address": "1 Example Street",
                "rating": 4.4,
                "reviews": 87,
                "gps_coordinates": {"latitude": 51.5, "longitude": -0.1},
            }
        ]
    },
    "shopping_results": [
        {
            "title": "Example product",
            "source": "Example Store",
            "price": "$19.00",
            "extracted_price": 19.0,
            "product_link": "https://shop.example.com/product",
        }
    ],
}


class Engine(NamedTuple):
    query: str  # the parameter that holds the query
    cursor: str  # the one that pages
    schema: dict
    prepare: Callable  # (params.get, Query) -> the page size, having applied the engine's filters
    first: int = 0
    counts_pages: bool = False


def between(query, pattern, value, unit_seconds):
    if value:
        bounds = (int(bound) * unit_seconds for bound in re.fullmatch(pattern, value).groups())
        query.since, query.until = (datetime.fromtimestamp(bound, UTC) for bound in bounds)


def google(get, query):
    period = get("as_qdr") or get("tbs", "").removeprefix("qdr:")
    query.narrow(since=ago(period, int(period[1:] or 1)))
    return 10


def bing(get, query):
    forbid(get("cc") and get("mkt"), "cc", "cannot be sent with mkt")
    between(query, BING_PERIOD, get("filters"), 86400)
    return 10


def yahoo(get, query):
    query.file_types += get("vf", "").split()
    return 10


def duckduckgo(get, query):
    query.narrow(since=ago(get("df")))
    return min(int(get("m", 50)), 50 if int(get("start", 0)) else 35)


def baidu(get, query):
    query.narrow(include=get("q6", "").split())
    between(query, BAIDU_PERIOD, get("gpc"), 1)
    return int(get("rn", 10))


def yandex(get, _query):
    return int(get("groups_on_page", 20))


COMMON = {"engine": TEXT, "api_key": TEXT, "no_cache": FLAG_WORD, "output": one_of("json")}
GOOGLE = {
    "hl": matching("(?!zh$|nb$)[a-z]{2}|zh-cn|zh-tw|pt-br|pt-pt|es-419", "a listed language"),
    "lr": matching(r"lang_[a-z]{2}(-[A-Z]{2})?(\|lang_[a-z]{2}(-[A-Z]{2})?)*"),
    "gl": either(COUNTRY, one_of("uk")),
    "cr": matching(r"country[A-Z]{2}(\|country[A-Z]{2})*"),
    "safe": one_of("off active"),
    "as_qdr": matching(r"[dwmy]\d{0,2}"),
    "tbs": RECENCY,
}
BING = {
    "mkt": matching(f"(?i)[a-z]{{2}}-({MARKETS.replace(' ', '|')})", "a market such as de-DE"),
    "cc": one_of(MARKETS),
    "safeSearch": one_of("Off Moderate Strict"),
    "filters": matching(BING_PERIOD),
}
YAHOO = {
    "vl": matching(f"lang_({YAHOO_LANGUAGES})"),
    "vc": COUNTRY,
    "vm": one_of("p i r"),
    "vf": one_of("html pdf xls ppt doc txt"),
}
DUCKDUCKGO = {
    "q": text(500),
    "m": digits(1, 50),
    "kl": one_of(DUCKDUCKGO_REGIONS),
    "safe": one_of("-2 -1 1"),
    "df": one_of("d w m y"),
}
BAIDU = {"rn": digits(1, 50), "ct": one_of("1 2 3"), "gpc": matching(BAIDU_PERIOD), "q6": TEXT}
YANDEX = {
    "groups_on_page": digits(1),
    "lang": one_of("ru en be kk tr uk"),
    "lr": digits(1),
    "family_mode": one_of("0 1 2"),
}
ENGINES = {
    "google": Engine("q", "start", GOOGLE, google),
    "bing": Engine("q", "first", BING, bing, first=1),
    "yahoo": Engine("p", "b", YAHOO, yahoo, first=1),
    "duckduckgo": Engine("q", "start", DUCKDUCKGO, duckduckgo),
    "baidu": Engine("q", "pn", BAIDU, baidu),
    "yandex": Engine("text", "p", YANDEX, yandex, counts_pages=True),
}


def result(position, row):
    return present(
        position=position,
        title=row.title,
        link=row.url,
        displayed_link=f"https://{row.host}",
        favicon=row.favicon,
        date=row.dated("%b %d, %Y"),
        snippet=row.snippet,
    )


def search(call):
    get = call.params.get
    name = str(get("engine", "google"))
    forbid(name not in ENGINES, "engine", "unsupported engine")
    engine = ENGINES[name]
    own = {engine.query: TEXT, engine.cursor: digits(engine.first)} | engine.schema
    check(call.params, COMMON | own, (engine.query,))
    query = Query.parse(get(engine.query))
    size = engine.prepare(get, query)
    cursor = int(get(engine.cursor, engine.first))
    start = cursor * size if engine.counts_pages else cursor - engine.first
    rows, more = call.find_page(query, size, start)
    echoed = {field: value for field, value in call.params.items() if field != "api_key"}
    body = {"search_metadata": {"id": call.id, "status": "Success"}, "search_parameters": echoed}
    if not rows:
        return body | {
            "search_information": {"organic_results_state": "Fully empty"},
            "error": f"{name.title()} hasn't returned any results for this query.",
        }
    state = "Results for exact spelling"
    body["search_information"] = {"organic_results_state": state, "total_results": 48200}
    body["organic_results"] = [result(position, row) for position, row in enumerate(rows, 1)]
    body["related_searches"] = [{"query": f"{query.text} guide"}]
    if more:
        following = echoed | {engine.cursor: cursor + (1 if engine.counts_pages else size)}
        link = f"http://{call.headers['Host']}/serpapi/search.json?{urlencode(following)}"
        body["serpapi_pagination"] = {"next": link, "next_link": link}
    return body | GOOGLE_BLOCKS if name == "google" and not start else body


def account(call):
    left = call.balance(880)
    return {
        "api_key": call.key,
        "account_email": "owner@example.com",
        "plan_name": "Simulated",
        "searches_per_month": 1000,
        "plan_searches_left": left,
        "total_searches_left": left,
        "this_month_usage": 1000 - left,
        "last_hour_searches": 3,
        "account_rate_limit_per_hour": 200,
    }


def error(call, status, _code, refusal):
    failure = {"search_metadata": {"id": call.id, "status": "Error"}} if status == 503 else {}
    return Reply(failure | {"error": refusal.message}, status)


VENDOR = Vendor(
    "serpapi",
    routes={
        "GET /serpapi/search": Route("search", search),
        "GET /serpapi/search.json": Route("search", search),
        "GET /serpapi/account": Route("account", account, {"api_key": TEXT}),
        "GET /serpapi/account.json": Route("account", account, {"api_key": TEXT}),
    },
    refusals={
        "invalid": (400, None),
        "bad_key": (401, None),
        "out_of_credit": (429, None),
        "rate_limited": (429, None),
        "down": (503, None),
    },
    error=error,
    key=lambda _headers, params: str(params.get("api_key", "")) or None,
)
