import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlencode

from providers import (
    Extracted,
    Found,
    Hit,
    Outcome,
    Page,
    Provider,
    ProviderError,
    Request,
    Response,
    SearchOptions,
    Setting,
    api_key,
    dig,
    items,
)
from providers.replies import figure
from providers.vendors import google

OUTCOMES = {
    # Google altered or barred this one query.
    "unexpected_q": Outcome.REJECTED,
    "failed_query_rejected": Outcome.REJECTED,
    "repeat_query_rejected": Outcome.REJECTED,
    "sr_rate_limit": Outcome.RATE_LIMITED,
    "bucket_rate_limit": Outcome.RATE_LIMITED,
    "client_10110": Outcome.RATE_LIMITED,
    "client_10100": Outcome.OUT_OF_CREDIT,  # The zone's usage limit
    "client_10020": Outcome.OUT_OF_CREDIT,  # The account is suspended
}
MAX_REMEMBERED_TOKENS = 1024
_ZONE_NOT_FOUND = re.compile(r'zone ".*" not found')
# Each account's active zones (name to type), by a digest of the base URL and token.
_zones_of_account: dict[bytes, dict[str, str]] = {}


class BrightData(Provider):
    id = "brightdata"
    name = "BrightData"
    key_url = "https://brightdata.com/cp/setting/users"
    default_base_url = "https://api.brightdata.com"
    list_price = 0.0015
    default_timeout = 30
    urls_per_extraction = 1
    has_free_check = True
    own_settings = (
        api_key("apiToken", "API token"),
        Setting(
            "customerId",
            "Customer ID",
            help="The connection test compares it with the token's account.",
            required=True,
            describes_key=True,
        ),
        Setting("zone", "Zone", help="Blank takes the account's first SERP zone.", describes_key=True),
    )
    features = google.FEATURES

    def __init__(self, settings: Mapping[str, Any] | None = None) -> None:
        super().__init__(settings)
        self._account = hashlib.sha256(f"{self.base_url} {self.settings['apiToken']}".encode()).digest()

    def search_request(self, options: SearchOptions) -> Request:
        params = {
            "q": options.query,
            # Left out, these two bring captchas and the results of a random country.
            "hl": options.language or "en",
            "gl": (options.region or "US").lower(),
            "start": (options.page - 1) * 10,
            "safe": options.safe_search and ("off" if options.safe_search == "off" else "active"),
            "tbs": google.recency(options.time_range),
            "brd_json": 1,
        }
        url = "https://www.google.com/search?" + urlencode({k: v for k, v in params.items() if v})
        return self._request("request", {"zone": self._search_zone(), "url": url, "format": "raw"})

    def parse_search(self, response: Response) -> Found:
        if not response.ok:
            raise self.error(response)
        page = _unwrap(response)
        if not page.ok or _problem(page):
            error = self.error(page)
            # A status from Google says nothing of our token or our balance.
            if _code(page) not in OUTCOMES and error.outcome is not Outcome.RATE_LIMITED:
                error.outcome = Outcome.UNAVAILABLE
            raise error
        body = page.json()
        rows = body.get("organic", []) if "general" in body else body["organic"]
        return self.found(
            rows,
            self._read,
            has_more=any(dig(body, "pagination", key) for key in ("next_page_start", "next_page_link")),
            total=dig(body, "general", "results_cnt"),
            related=[dig(row, "text") for row in items(body.get("related"))],
        )

    def extract_request(self, urls: Sequence[str]) -> Request:
        body = {"zone": self._unblocker_zone(), "url": urls[0], "format": "json", "data_format": "markdown"}
        return self._request("request", body)

    def parse_extract(self, response: Response, urls: Sequence[str]) -> Extracted:
        if not response.ok:
            error = self.error(response)
            if response.status != 401 and error.outcome in (Outcome.BAD_KEY, Outcome.OUT_OF_CREDIT):
                error.outcome = Outcome.REJECTED  # It is about the unblocker zone; searches have their own.
            raise error
        page = _unwrap(response)
        # The status and headers may be the page's own, so none of them is held against the token.
        if _code(page) in OUTCOMES:
            raise ProviderError(Outcome.REJECTED, _problem(page), status=page.status)
        if problem := _problem(page):
            return Extracted(failures={urls[0]: problem}, cost_usd=0)
        if not page.ok:
            return Extracted(failures={urls[0]: f"The page answered HTTP {page.status}."})
        return Extracted({urls[0]: Page(response.json()["body"])})

    def classify(self, response: Response) -> tuple[Outcome | None, object]:
        if response.status == 400 and _ZONE_NOT_FOUND.match(response.text):
            _zones_of_account.pop(self._account, None)
            return Outcome.BAD_KEY if self.settings["zone"] else Outcome.UNAVAILABLE, response.text
        text = None if response.text.lstrip().startswith(("<", "{")) else response.text
        message = _problem(response) or response.json_object().get("error") or text
        return OUTCOMES.get(_code(response)), message

    def error(self, response: Response) -> ProviderError:
        error = super().error(response)
        calls, period_ms = (
            figure(response.headers.get(f"x-brd-rate-limit{end}")) for end in ("", "-period-ms")
        )
        if calls and period_ms:
            error.requests_per_second = calls * 1000 / period_ms
            error.retry_after = error.retry_after or period_ms / 1000
        return error

    def rate_limit_info(self) -> None:
        _zones_of_account.pop(self._account, None)
        zones, zone = self._zones(), self._search_zone()
        if zones and zone not in zones:
            raise self.failure(Outcome.BAD_KEY, f'the account has no active zone named "{zone}".')
        customer = self.call(self._request("status"), lambda response: self.check(response).get("customer"))
        if customer and str(customer).lower() != self.settings["customerId"].lower():
            raise self.failure(Outcome.BAD_KEY, "the token belongs to another customer ID.")

    def _search_zone(self) -> str:
        zone = self.settings["zone"] or self._first_zone("serp") or self._first_zone("unblocker")
        if not zone:
            _zones_of_account.pop(self._account, None)
            raise self.failure(
                Outcome.BAD_KEY, "it shows no SERP zone. Create one, or name it in the zone setting."
            )
        return zone

    def _unblocker_zone(self) -> str:
        zones, zone = self._zones(), self.settings["zone"]
        # A token without admin rights is shown no zones, so the setting has to be trusted.
        if zones.get(zone, "other" if zones else "unblocker") != "unblocker":
            zone = self._first_zone("unblocker")
        if not zone:
            _zones_of_account.pop(self._account, None)
            raise self.failure(
                Outcome.REJECTED, "extraction needs a Web Unlocker zone, and the account has none."
            )
        return str(zone)

    def _first_zone(self, kind: str) -> str | None:
        return next((name for name, its_kind in self._zones().items() if its_kind == kind), None)

    def _zones(self) -> dict[str, str]:
        zones = _zones_of_account.get(self._account)
        if zones is None:
            try:
                zones = self.call(self._request("zone/get_active_zones"), self._parse_zones)
            except ProviderError as error:
                error.maybe_billed = False  # The lookup is free
                raise
            if len(_zones_of_account) >= MAX_REMEMBERED_TOKENS:
                _zones_of_account.clear()
            _zones_of_account[self._account] = zones
        return zones

    def _parse_zones(self, response: Response) -> dict[str, str]:
        rows = self.check(response)
        if not isinstance(rows, list):
            raise TypeError("The zones are not a list.")
        return {row["name"]: row.get("type") for row in rows if dig(row, "name")}

    def _request(self, path: str, body: dict[str, Any] | None = None) -> Request:
        return Request(f"{self.base_url}/{path}", self.bearer("apiToken"), json=body)

    def _read(self, row: dict[str, Any]) -> Hit:
        return self.hit(google.direct_link(row["link"]), row.get("title"), row.get("description"))


def _unwrap(response: Response) -> Response:
    """The fetched page's reply. Bright Data's own is a 200, with the real status in a header or a wrapper."""
    wrapper = response.json_object() if '"status_code"' in response.text else {}
    if "status_code" not in wrapper:
        return Response(int(response.headers.get("x-brd-status-code", 200)), response.headers, response.text)
    headers = {name.lower(): str(value) for name, value in (wrapper.get("headers") or {}).items()}
    body = wrapper.get("body") or ""
    return Response(int(wrapper["status_code"]), headers, body if isinstance(body, str) else json.dumps(body))


def _code(response: Response) -> str:
    return response.headers.get("x-brd-error-code") or response.headers.get("x-brd-err-code", "")


def _problem(response: Response) -> str:
    return response.headers.get("x-brd-error") or response.headers.get("x-brd-err-msg") or _code(response)
