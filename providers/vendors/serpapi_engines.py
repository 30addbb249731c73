"""SerpApi's engines. Each has its own parameters, and its own idea of a page and a locale."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from providers import Features, Paging, SearchOptions, Support, codes
from providers.locales import MAJOR_COUNTRIES
from providers.types import TIME_RANGE_DAYS
from providers.vendors import google
from providers.vendors.google import RESULT_PAGES

DAY = 86_400
# The values of `lr`, which filters by language; `hl` alone only prefers one.
GOOGLE_LANGUAGE_FILTERS = codes(
    "ar bg ca cs da de el en es es-419:es et fi fr hr hu id is it iw ja ko lt lv nl no pl pt pt-br:pt "
    "pt-pt:pt ro ru sk sl sr sv tr zh-cn:zh-CN zh-tw:zh-TW"
)
# In both lists of markets, the first for a language is its default, and so is the first for a country.
BING_MARKETS = codes(
    "en-US de-DE es-ES fr-FR nl-NL zh-CN da-DK fi-FI it-IT ja-JP ko-KR no-NO pl-PL pt-BR ru-RU sv-SE tr-TR "
    "de-AT de-CH en-AU en-CA en-GB en-ID en-IN en-MY en-NZ en-PH en-ZA es-AR es-CL es-MX es-US fr-BE fr-CA "
    "fr-CH nl-BE zh-HK zh-TW"
)
DUCKDUCKGO_MARKETS = codes(
    "en-US:us-en de-DE:de-de es-ES:es-es fr-FR:fr-fr nl-NL:nl-nl pt-BR:br-pt zh-CN:cn-zh ar-SA:xa-ar "
    "bg-BG:bg-bg ca-ES:es-ca cs-CZ:cz-cs da-DK:dk-da de-AT:at-de de-CH:ch-de el-GR:gr-el en-AU:au-en "
    "en-CA:ca-en en-GB:uk-en en-ID:id-en en-IE:ie-en en-IL:il-en en-IN:in-en en-MY:my-en en-NZ:nz-en "
    "en-PH:ph-en en-PK:pk-en en-SG:sg-en en-TH:th-en en-VN:vn-en en-ZA:za-en es-AR:ar-es es-CL:cl-es "
    "es-CO:co-es es-MX:mx-es es-PE:pe-es es-US:us-es et-EE:ee-et fi-FI:fi-fi nl-BE:be-nl fr-BE:be-fr "
    "fr-CA:ca-fr fr-CH:ch-fr hr-HR:hr-hr hu-HU:hu-hu is-IS:is-is it-IT:it-it ja-JP:jp-jp ko-KR:kr-kr "
    "lt-LT:lt-lt lv-LV:lv-lv no-NO:no-no pl-PL:pl-pl pt-PT:pt-pt ro-RO:ro-ro ru-RU:ru-ru sk-SK:sk-sk "
    "sl-SI:sl-sl sv-SE:se-sv tr-TR:tr-tr uk-UA:ua-uk zh-HK:hk-tzh zh-TW:tw-tzh"
)
YAHOO_LANGUAGES = codes(
    "ar bg cs da de el en es et fi fr he hr hu it ja ko lt lv nb:no nl no pl pt ro ru sk sl sv th tr "
    "zh:zh_chs zh-Hant:zh_cht"
)
YAHOO_FILE_TYPES = {"html", "pdf", "xls", "ppt", "doc", "txt"}


@dataclass(frozen=True)
class Engine:
    params: Callable[[SearchOptions], dict[str, Any]]
    features: Features
    languages: Mapping[str, str]
    regions: Mapping[str, str]
    markets: Mapping[str, str] | None = None  # Where a language comes only with a country


def _skipped(options: SearchOptions, page_size: int) -> int:
    return (options.page - 1) * page_size


def _safety(options: SearchOptions, off: object, moderate: object, strict: object) -> object:
    return {"off": off, "moderate": moderate, "strict": strict}.get(options.safe_search or "")


def _period(time_range: str, unit_seconds: int) -> tuple[int, int]:
    """The range's start and end, in units since 1970."""
    now = int(time.time())
    return (now - TIME_RANGE_DAYS[time_range] * DAY) // unit_seconds, now // unit_seconds


def _google(options: SearchOptions) -> dict[str, Any]:
    only = GOOGLE_LANGUAGE_FILTERS.get(options.language or "")
    return {
        "q": options.query,
        "start": _skipped(options, 10) or None,
        "hl": options.language,
        "lr": only and f"lang_{only}",
        "gl": options.region,
        "safe": _safety(options, "off", None, "active"),
        "as_qdr": options.time_range and options.time_range[0],
    }


def _bing(options: SearchOptions) -> dict[str, Any]:
    return {
        "q": options.query,
        "first": _skipped(options, 10) + 1,
        "mkt": options.language,
        "cc": None if options.language else options.region,  # Never both
        "safeSearch": _safety(options, "Off", "Moderate", "Strict"),
        "filters": options.time_range and 'ex1:"ez5_{}_{}"'.format(*_period(options.time_range, DAY)),
    }


def _yahoo(options: SearchOptions) -> dict[str, Any]:
    return {
        "p": options.query,
        "b": _skipped(options, 10) + 1,
        "vl": options.language and f"lang_{options.language}",
        "vc": options.region,
        "vm": _safety(options, "p", "i", "r"),
        "vf": options.file_type if options.file_type in YAHOO_FILE_TYPES else None,
    }


def _baidu(options: SearchOptions) -> dict[str, Any]:
    return {
        "q": options.query,
        "rn": options.count,
        "pn": _skipped(options, options.count) or None,
        "ct": options.language,
        "gpc": options.time_range and "stf={},{}|stftype=1".format(*_period(options.time_range, 1)),
    }


def _duckduckgo(options: SearchOptions) -> dict[str, Any]:
    return {
        "q": options.query,
        "m": options.count,
        "start": _skipped(options, options.count) or None,
        "kl": options.language or options.region,
        "safe": _safety(options, -2, -1, 1),
        "df": options.time_range and options.time_range[0],
    }


def _yandex(options: SearchOptions) -> dict[str, Any]:
    return {
        "text": options.query,
        "groups_on_page": options.count,
        "p": options.page - 1 or None,
        "lang": options.language,
        "lr": options.region,
        "family_mode": _safety(options, 0, 1, 2),
    }


def _by_half(markets: dict[str, str], half: int) -> dict[str, str]:
    """The default market of each language (0) or country (1)."""
    return {tag.split("-")[half]: code for tag, code in reversed(markets.items())}


ENGINES = {
    "google": Engine(_google, google.FEATURES, google.LANGUAGES, google.COUNTRIES),
    "bing": Engine(_bing, RESULT_PAGES, _by_half(BING_MARKETS, 0), MAJOR_COUNTRIES, BING_MARKETS),
    "yahoo": Engine(
        _yahoo,
        replace(RESULT_PAGES, time_range=Support.NONE, file_type=Support.NATIVE),
        YAHOO_LANGUAGES,
        google.COUNTRIES,
    ),
    "baidu": Engine(
        _baidu,
        replace(
            RESULT_PAGES,
            paging=Paging.SIZED,
            page_size=50,
            region=Support.NONE,
            safe_search=Support.NONE,
            or_keyword="|",
        ),
        codes("zh:2 zh-Hant:3"),
        {},
    ),
    "duckduckgo": Engine(
        _duckduckgo,
        # Later pages hold up to 50, but the first at most 35.
        replace(RESULT_PAGES, paging=Paging.SIZED, page_size=35, max_query_characters=500),
        _by_half(DUCKDUCKGO_MARKETS, 0),
        _by_half(DUCKDUCKGO_MARKETS, 1),
        DUCKDUCKGO_MARKETS,
    ),
    "yandex": Engine(
        _yandex,
        replace(
            RESULT_PAGES,
            paging=Paging.SIZED,
            page_size=20,
            max_query_characters=400,
            time_range=Support.NONE,
            file_type_keyword="mime",
            or_keyword="|",
        ),
        codes("be en kk ru tr uk"),
        codes("DE:96 GB:102 RU:225 US:84"),
    ),
}
