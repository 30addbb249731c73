import html
import re
import time

from ..corpus import parse_date
from ..query import Query, ago
from ..rules import (
    DAY,
    FLAG,
    FLAG_WORD,
    MARKETS,
    TEXT,
    digits,
    either,
    forbid,
    integer,
    matching,
    one_of,
    one_or_many,
    text,
)
from ..vendor import Reply, Route, Vendor, present

USUAL_RATE = 50
MONTHLY_QUOTA = 20_000_000
MONTH_SECONDS = 2_592_000
LANGUAGES = """
ar eu bn bg ca zh-hans zh-hant hr cs da nl en en-gb et fi fr gl de gu he hi hu is it jp kn ko lv lt
ms ml mr nb pl pt-br pt-pt pa ro ru sr sk sl es sv ta te th tr uk vi
"""
BLOCK = "(web|news|videos|discussions|faq|infobox|locations|query)"
SWITCH = either(FLAG_WORD, FLAG)
SEARCH = {
    "q": text(400),
    "count": either(digits(1, 20), integer(1, 20)),
    "offset": either(digits(0, 9), integer(0, 9)),
    "search_lang": one_of(LANGUAGES),
    "ui_lang": matching("[a-z]{2}-[A-Z]{2}"),
    "country": one_of(f"ALL {MARKETS}"),
    "safesearch": one_of("off moderate strict"),
    "freshness": matching(r"p[dwmy]|[\d-]{10}to[\d-]{10}"),
    "goggles": one_or_many(TEXT),
    "result_filter": matching(f"{BLOCK}(,{BLOCK})*"),
    "text_decorations": SWITCH,
    "spellcheck": SWITCH,
    "extra_snippets": SWITCH,
}


def apply_goggles(query, goggles):
    """Inline rules only: a hosted goggle is accepted and changes nothing."""
    lines = (goggles if isinstance(goggles, str) else "\n".join(goggles)).splitlines()
    kept, discarded = [], []
    for line in lines:
        if site := re.search(r"[$,]site=([^,\s]+)", line):
            (discarded if re.search(r"[$,]discard\b", line) else kept).append(site[1])
    if "$discard" in map(str.strip, lines):
        query.include.append(kept)
    query.narrow(exclude=discarded)


def apply_freshness(query, freshness):
    if "to" in freshness:
        days = freshness.split("to")
        forbid(not all(map(DAY.test, days)), "freshness", "takes real dates")
        query.narrow(since=parse_date(days[0]), until=parse_date(days[1]))
    else:
        query.narrow(since=ago(freshness[1:]))


def result(row, decorated):
    description = row.snippet and html.escape(row.snippet)
    if description and decorated:
        description = re.sub(r"\S+", r"<strong>\g<0></strong>", description, count=1)
    return present(
        type="search_result",
        title=row.title,
        url=row.url,
        description=description,
        age=row.dated("%B %d, %Y"),
        page_age=row.dated("%Y-%m-%dT%H:%M:%S"),
        language="en",
        meta_url={"scheme": "https", "netloc": row.host, "hostname": row.host, "favicon": row.favicon},
    )


def search(call):
    get = call.params.get
    forbid(len(get("q").split()) > 50, "q", "takes up to 50 words")
    query = Query.parse(get("q"))
    apply_goggles(query, get("goggles", ""))
    apply_freshness(query, get("freshness", ""))
    count = int(get("count", 20))
    rows, more = call.find_page(query, count, int(get("offset", 0)) * count)
    body = {"type": "search", "query": {"original": get("q"), "more_results_available": more}}
    if rows and "web" in get("result_filter", "web"):
        decorated = str(get("text_decorations")).lower() not in ("false", "0")
        body["web"] = {"type": "search", "results": [result(row, decorated) for row in rows]}
    return body


def rate_headers(call, status):
    enforced = call.behaviour.rate_limit
    rate = enforced or USUAL_RATE
    left = call.behaviour.slots_left(call.key) if enforced else rate - 1
    return {
        "X-RateLimit-Limit": f"{rate:g}, {MONTHLY_QUOTA}",
        "X-RateLimit-Policy": f"{rate:g};w=1, {MONTHLY_QUOTA};w={MONTH_SECONDS}",
        "X-RateLimit-Remaining": f"{0 if status == 429 else left}, {MONTHLY_QUOTA - call.serial}",
        "X-RateLimit-Reset": f"1, {MONTH_SECONDS // 2}",
    }


def error(call, status, code, refusal):
    meta = {"component": "api"}
    if code == "VALIDATION":
        place = ["header", "x-subscription-token"] if not call.key else ["query", refusal.field]
        meta = {"errors": [{"type": "value_error", "loc": place, "msg": refusal.message}]}
    elif code == "RATE_LIMITED":
        meta["rate_limit"] = call.behaviour.rate_limit or USUAL_RATE
        meta |= {"quota_limit": MONTHLY_QUOTA, "quota_current": call.serial}
    detail = {"id": call.id, "status": status, "code": code, "detail": refusal.message, "meta": meta}
    return Reply({"type": "ErrorResponse", "error": detail, "time": int(time.time())}, status)


VENDOR = Vendor(
    "brave",
    routes={
        f"{method} /brave/res/v1/web/search": Route("search", search, SEARCH, ("q",))
        for method in ("GET", "POST")
    },
    refusals={
        "invalid": (422, "VALIDATION"),
        "no_key": (422, "VALIDATION"),
        "bad_key": (422, "SUBSCRIPTION_TOKEN_INVALID"),
        "out_of_credit": (402, "USAGE_LIMIT_EXCEEDED"),
        "rate_limited": (429, "RATE_LIMITED"),
        "down": (503, "INTERNAL"),
    },
    error=error,
    key=lambda headers, _params: headers.get("X-Subscription-Token"),
    headers=rate_headers,
)
