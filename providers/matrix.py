"""Writes the tables of docs/providers.md from the providers' declarations: `python -m providers.matrix`."""

import argparse
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from providers.base import Provider
from providers.features import DomainLimits, Features, Paging, Support
from providers.registry import registry
from providers.settings import Setting

_BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ENFORCED = "enforced here"
_PAGING = {
    Paging.NONE: "one page of up to {size}",
    Paging.SIZED: "pages of up to {size}",
    Paging.FIXED: "pages of about {size}",
    Paging.IRREGULAR: "pages of any size",
}


def render(document: str, providers: Sequence[type[Provider]]) -> str:
    """The document with each generated block replaced."""
    blocks = {"options": _options, "limits": _limits, "settings": _settings, "defaults": _defaults}
    return _BLOCK.sub(lambda block: block[1] + blocks[block[2]](providers) + block[3], document)


def _variants(providers: Sequence[type[Provider]]) -> Iterator[tuple[str, Provider]]:
    """Each provider as it comes, and again for each choice of a setting that changes what it can do."""
    for provider in providers:
        usual, label = provider(), provider.name
        others = []
        for setting in provider.own_settings:
            for choice in setting.choices:
                if (other := provider({setting.name: choice})).features != usual.features:
                    label = f"{provider.name} ({setting.name}: {setting.default})"
                    others.append((f"{provider.name} ({setting.name}: {choice})", other))
        yield label, usual
        yield from others


def _options(providers: Sequence[type[Provider]]) -> str:
    names = ["language", "region", "safeSearch", "timeRange", "fileType", "includeDomains", "excludeDomains"]
    rows = (
        [
            label,
            _locale(provider.features.language, provider.supported_languages()),
            _locale(provider.features.region, provider.supported_regions()),
            _safe_search(provider.features),
            _support(provider.features.time_range, f"{_ENFORCED}, on dated results"),
            _support(provider.features.file_type, _ENFORCED),
            _domains(provider.features.include_domains),
            _domains(provider.features.exclude_domains),
        ]
        for label, provider in _variants(providers)
    )
    return _table(["Provider", *(f"`{name}`" for name in names)], rows)


def _limits(providers: Sequence[type[Provider]]) -> str:
    rows = (
        [
            label,
            _PAGING[provider.features.paging].format(size=provider.features.page_size),
            _query_limit(provider.features),
            f"{provider.urls_per_extraction} per call" if provider.urls_per_extraction else "no",
            "free" if provider.has_free_check else "one search",
        ]
        for label, provider in _variants(providers)
    )
    return _table(["Provider", "Paging", "Longest query", "Extracts pages", "Connection test"], rows)


def _defaults(providers: Sequence[type[Provider]]) -> str:
    names = ["baseUrl", "timeoutSeconds", "cacheSeconds", "costPerSearch"]
    rows = (
        [
            provider.name,
            f"`{provider.id}`",
            *(_default(provider.declared_settings()[name]) for name in names),
            f"{provider().extract_cost(1):.5g}" if provider.urls_per_extraction else "",
        ]
        for provider in providers
    )
    return _table(["Provider", "id", *(f"`{name}`" for name in names), "Reserved for a page"], rows)


def _settings(providers: Sequence[type[Provider]]) -> str:
    common = Provider.declared_settings().values()
    rows = [["All", *_describe(setting, "<id>", _common_default(setting, providers))] for setting in common]
    for provider in providers:
        rows += [[provider.name, *_describe(s, provider.id, _default(s))] for s in provider.own_settings]
    return _table(["Provider", "Setting", "Variable", "Default", "Notes"], rows)


def _common_default(setting: Setting, providers: Sequence[type[Provider]]) -> str:
    defaults = {_default(provider.declared_settings()[setting.name]) for provider in providers}
    return defaults.pop() if len(defaults) == 1 else "by provider"


def _describe(setting: Setting, provider_id: str, default: str) -> list[str]:
    notes = [
        setting.help,
        setting.choices and f"One of {', '.join(f'`{choice}`' for choice in setting.choices)}.",
        setting.secret and "Secret.",
        setting.admin_only and "Admins only.",
        setting.describes_key and "Set where the key is set.",
    ]
    variable = setting.variable(provider_id)
    return [f"`{setting.name}`", f"`{variable}`", default, " ".join(str(note) for note in notes if note)]


def _default(setting: Setting) -> str:
    if setting.default is None:
        return "required" if setting.required else "unset"
    return f"`{str(setting.default).lower() if setting.kind == 'boolean' else setting.default}`"


def _support(support: Support, otherwise: str = "unsupported") -> str:
    return otherwise if support is Support.NONE else support.value


def _locale(support: Support, listed: list[str] | None) -> str:
    return f"{support.value}, {len(listed)} listed" if listed else _support(support)


def _safe_search(features: Features) -> str:
    return _support(features.safe_search) + (", best effort" if features.safe_search_is_best_effort else "")


def _domains(limits: DomainLimits) -> str:
    return _ENFORCED if limits.support is Support.NONE else f"{limits.support.value}, up to {limits.most}"


def _query_limit(features: Features) -> str:
    limits = ((features.max_query_characters, "characters"), (features.max_query_words, "words"))
    return ", ".join(f"{most} {unit}" for most, unit in limits if most) or "no limit"


def _table(head: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=Path("docs/providers.md"))
    page = parser.parse_args().page
    page.write_text(render(page.read_text("utf-8"), list(registry().values())), "utf-8")
