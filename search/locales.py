"""Language tags and country codes as people type them."""

import re

_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?")
_COUNTRIES_OUTSIDE_ISO = {"UK": "GB", "XK": "XK"}


def parse_region(text: str) -> str | None:
    import pycountry  # Slow to import, and most searches name no locale.

    code = text.strip().upper()
    return _COUNTRIES_OUTSIDE_ISO.get(code) or (code if pycountry.countries.get(alpha_2=code) else None)


def parse_language(text: str) -> str | None:
    """The tag in canonical case: `PT_br` is `pt-BR`, and `deu` is `de`."""
    import pycountry

    match = _TAG.fullmatch(text.strip().lower())
    if not match:
        return None
    code, script, area = match.groups()
    language = pycountry.languages.get(**{f"alpha_{len(code)}": code})
    region = area and (area if area.isdigit() else parse_region(area))
    if not language or (area and not region) or (script and not pycountry.scripts.get(alpha_4=script)):
        return None
    return "-".join(filter(None, [getattr(language, "alpha_2", code), script and script.title(), region]))
