from typing import Any

from django import template

from providers.hosts import host_of_url
from search.discovery.forms import RunForm
from search.discovery.models import Run
from search.models import Membership

register = template.Library()

_RECENT_RUNS = 5
_TONES: dict[str, str] = {Run.State.DONE: "success", Run.State.FAILED: "error", Run.State.RUNNING: "warning"}


@register.inclusion_tag("discovery/recent.html")
def discovery_card(membership: Membership) -> dict[str, Any]:
    work = membership.work
    return {
        "work": work,
        "form": RunForm(membership.user, work.pk, None),
        "listing": work.runs.select_related("starter")[:_RECENT_RUNS],
    }


@register.inclusion_tag("pages/badge.html")
def state_badge(run: Run) -> dict[str, Any]:
    return {"badge": {"text": run.get_state_display(), "tone": _TONES.get(run.state, "")}}


@register.filter
def host(url: str) -> str:
    return (host_of_url(url) or url).removeprefix("www.")
