"""Starting, finding and cancelling runs, for the API and the pages alike."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from search import works
from search.discovery import tasks
from search.discovery.ending import end
from search.discovery.models import Query, Run
from search.errors import (
    NOTHING_CONFIGURED,
    PROVIDER_NOT_CONFIGURED,
    Forbidden,
    InvalidRequest,
    NoProviderError,
    NotFound,
    RateLimited,
)
from search.facade import Gateway
from search.options import MAX_QUERY_LENGTH, OptionsBody
from search.validation import ListOf, Text, Whole

DEFAULT_QUERIES, MAX_QUERIES = 10, 500
DEFAULT_PAGES, MAX_PAGES = 30, 1000
MAX_PROMPT_LENGTH = 2000
_OWN_FIELDS = ("prompt", "queries", "maxQueries", "maxPages")


class RunBody(OptionsBody):
    workId = page = includeContent = None  # type: ignore[assignment]
    prompt = Text(MAX_PROMPT_LENGTH, required=False, allow_blank=True, help_text="What to discover.")
    queries = ListOf(
        Text(MAX_QUERY_LENGTH), 0, MAX_QUERIES, required=False, help_text="Used in place of generated ones."
    )
    maxQueries = Whole(1, MAX_QUERIES, required=False, help_text="How many queries to generate.")
    maxPages = Whole(1, MAX_PAGES, required=False, help_text="How many of the best pages to read.")


def start(gateway: Gateway, work_id: UUID, body: Any) -> Run:
    scope = gateway.scope(work_id)
    fields = RunBody.parse(body)
    prompt, queries = fields.get("prompt", ""), list(dict.fromkeys(fields.get("queries", ())))
    if not prompt and not queries:
        raise InvalidRequest({"prompt": "is required unless queries are given"})
    if not queries and not settings.LLM_BASE_URL:
        raise InvalidRequest(
            {"queries": "must be given until an admin sets SEARCHYARD_LLM_BASE_URL to a language model"}
        )
    if "provider" in fields and not scope.providers[fields["provider"]].usable:
        raise NoProviderError(PROVIDER_NOT_CONFIGURED)
    if not scope.usable:
        raise NoProviderError(NOTHING_CONFIGURED)

    options = {name: value for name, value in body.items() if name not in _OWN_FIELDS and value is not None}
    if "provider" in fields:
        options["provider"] = fields["provider"]
    with transaction.atomic():
        _check_room(gateway.user)
        run = Run.objects.create(
            work_id=work_id,
            starter=gateway.user,
            key_id=gateway.api_key.pk if gateway.api_key else None,
            prompt=prompt,
            options=options,
            max_queries=len(queries) or fields.get("maxQueries", DEFAULT_QUERIES),
            max_pages=fields.get("maxPages", DEFAULT_PAGES),
            step=Run.Step.SEARCH if queries else Run.Step.QUERIES,
        )
        Query.objects.bulk_create(Query(run=run, text=text) for text in queries)
        tasks.enqueue(run.pk)
    return run


def find(gateway: Gateway, work_id: UUID, run_id: UUID) -> Run:
    gateway.scope(work_id)  # Refuses outsiders, and keys that are bound to another work.
    run = Run.objects.select_related("starter").filter(work_id=work_id, pk=run_id).first()
    if run is None:
        raise NotFound("There is no such run.")
    return run


def may_cancel(user: User, run: Run) -> bool:
    return run.starter_id == user.pk or works.membership(user, run.work_id).is_manager


def cancel(user: User, run: Run) -> None:
    """A run that has ended stays as it is."""
    if not may_cancel(user, run):
        raise Forbidden("Only its starter or a manager of the work can cancel a run.")
    end(run.pk, Run.State.CANCELLED, f"Cancelled by {user.username}.")
    run.refresh_from_db()


def _check_room(user: User) -> None:
    # The lock makes runs that one user starts at the same moment count each other.
    User.objects.select_for_update(no_key=True).filter(pk=user.pk).first()
    if user.runs.filter(state__in=Run.GOING).count() >= settings.RUNS_PER_USER:
        raise RateLimited(
            f"You have reached the limit of {settings.RUNS_PER_USER} runs at once. "
            "Wait for one to end, or cancel it.",
            retry_after=30,
        )
