import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from ..query import Query, ago
from ..rules import COUNTRY, RECENCY, TEXT, URL, RefusalError, check, digits, either, matching, one_of
from ..vendor import Reply, Route, Vendor, present

CUSTOMER = "hl_simulated"
ZONES = {"example_serp": "serp", "example_unlocker": "unblocker"}
GOOGLE_SEARCH = re.compile(r"https?://(www\.)?google\.[a-z.]+/search\?")
REQUEST = {
    "zone": TEXT,
    "url": URL,
    "format": one_of("raw json"),
    "method": one_of("GET"),
    "country": COUNTRY,
    "data_format": one_of("markdown parsed_light"),
}
GOOGLE = {
    "q": TEXT,
    "brd_json": one_of("1"),
    "start": digits(0),
    "num": digits(1),
    "hl": matching("[a-z]{2}(-[A-Za-z]{2})?"),
    "gl": either(COUNTRY, one_of("uk")),
    "safe": one_of("active off"),
    "tbs": RECENCY,
}


def kind(params):
    return "search" if GOOGLE_SEARCH.match(str(params.get("url"))) else "extract"


def wrap(call, body, status=200, headers=None):
    """What the target answered, inside Bright Data's own 200."""
    headers = headers or {}
    if call.params.get("format") == "json":
        content = body if isinstance(body, str) else json.dumps(body)
        return Reply({"status_code": status, "headers": headers, "body": content})
    return Reply(body, headers=headers | {"x-brd-status-code": str(status)})


def search(call):
    params = dict(parse_qsl(urlsplit(call.params["url"]).query, keep_blank_values=True))
    check(params, GOOGLE, ("q",))
    is_light = call.params.get("data_format") == "parsed_light"
    if "brd_json" not in params and not is_light:
        return wrap(call, "<!doctype html><title>Google Search</title>")
    query = Query.parse(params["q"]).narrow(since=ago(params.get("tbs", "").removeprefix("qdr:")))
    start = int(params.get("start", 0))
    rows, more = call.find_page(query, 10, start)
    page = {"general": {"search_engine": "google", "query": params["q"]}}
    if rows:
        page["general"]["results_cnt"] = 48200
        page["related"] = [{"text": f"{query.text} guide"}]
        page["organic"] = [
            present(
                link=row.url,
                display_link=f"https://{row.host}",
                title=row.title,
                description=row.snippet,
                rank=None if is_light else rank,
                global_rank=rank + 1,
            )
            for rank, row in enumerate(rows, 1)
        ]
    if more and not is_light:
        link = f"https://www.google.com/search?{urlencode({'q': params['q'], 'start': start + 10})}"
        page["pagination"] = {"next_page_start": start + 10, "next_page_link": link}
    return wrap(call, page)


def unlock(call):
    if ZONES[call.params["zone"]] != "unblocker":
        raise RefusalError("wrong_zone", "A SERP zone serves search engines only.")
    if not (page := call.corpus.page(call.params["url"])):
        return wrap(call, "# Not found", 404)
    as_markdown = call.params.get("data_format") == "markdown"
    content = page.text if as_markdown else f"<html><body>{page.text}</body></html>"
    return wrap(call, content, headers={"content-type": "text/html; charset=utf-8"})


def request(call):
    if call.params["zone"] not in ZONES:
        return Reply(f'zone "{call.params["zone"]}" not found', 400)
    return search(call) if call.kind == "search" else unlock(call)


def zones(_call):
    return [{"name": name, "type": zone_type} for name, zone_type in ZONES.items()]


def account_status(_call):
    return {"status": "active", "customer": CUSTOMER, "can_make_requests": True}


def error(call, status, code, refusal):
    if code is None or call.kind == "account":
        return Reply(refusal.message, status)
    if code.startswith("client_"):
        headers = {"x-brd-err-code": code, "x-brd-err-msg": refusal.message}
    else:
        headers = {"x-brd-error-code": code, "x-brd-error": refusal.message}
    if code == "sr_rate_limit":
        rate = call.behaviour.rate_limit or 100
        headers |= {"x-brd-rate-limit": f"{rate:g}", "x-brd-rate-limit-period-ms": "1000"}
    return wrap(call, "", status, headers)


VENDOR = Vendor(
    "brightdata",
    routes={
        "POST /brightdata/request": Route(kind, request, REQUEST, ("zone", "url", "format")),
        "GET /brightdata/zone/get_active_zones": Route("account", zones, {}),
        "GET /brightdata/status": Route("account", account_status, {}),
    },
    # A refusal with a code arrives inside a 200.
    refusals={
        "invalid": (400, None),
        "bad_key": (401, None),
        "wrong_zone": (400, "wrong_api"),
        "out_of_credit": (502, "client_10100"),
        "rate_limited": (429, "sr_rate_limit"),
        "rejected": (429, "failed_query_rejected"),
        "down": (503, None),
    },
    error=error,
    settings={"apiToken": "sim-{id}-0123456789", "customerId": CUSTOMER, "baseUrl": "{url}/{id}"},
)
