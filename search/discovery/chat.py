"""The language model: any OpenAI-compatible chat endpoint. It gets no tools, and is trusted with nothing."""

import json
import re
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from providers import ProviderError, transport
from providers.text import plain_line
from search.discovery.models import ModelCalls
from search.discovery.prompts import Question
from search.discovery.shift import Shift, Stop
from search.spend.ledger import release_connection

_MOST_ENTRIES = 200
_PAUSES = (1, 5)  # Seconds before each further try
_LONGEST_PAUSE = 120
_NO_MODEL_BEHIND = (502, 503)  # From a proxy whose model is down, or a server that is still loading it
_ADVICE = "An admin can check the SEARCHYARD_LLM_* settings."
_LIST_START = re.compile(r'\[\s*+(?=["{\]]|null\b)')
_SEPARATOR = re.compile(r"[\s,]*")


class NoAnswer(Exception):
    """This question came to nothing, though the next may not."""


class Answer(NamedTuple):
    entries: list[Any]
    is_whole: bool


def ask(shift: Shift, question: Question) -> Answer:
    shift.make_way_if_due()
    plain = {
        "model": settings.LLM_MODEL or None,
        "messages": [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": question.material},
        ],
    }
    schema = {"name": question.name, "strict": True, "schema": question.schema}
    tuning = {
        "response_format": {"type": "json_schema", "json_schema": schema},
        "temperature": question.temperature,
        "max_tokens": question.max_tokens,
    }
    response = _send_patiently(shift, plain | tuning)
    # Each of the three is refused somewhere, and a model that thinks first can spend every token on that.
    if response.status in (400, 422) or (response.ok and not _text(response)):
        response = _send_patiently(shift, plain)
    if response.status in (401, 402, 403, 404):
        raise Stop(f"{_refusal(response)} {_ADVICE}")
    if not response.ok:
        raise NoAnswer(_refusal(response))
    return read_list(_text(response))


def read_list(content: str) -> Answer:
    """The first JSON list in a reply, as far as it is sound. Models wrap it in prose, or run out of room."""
    entries: list[Any] = []
    if start := _LIST_START.search(content):
        decoder, position = json.JSONDecoder(strict=False), start.end()
        while len(entries) < _MOST_ENTRIES:
            if content.startswith("]", position):
                return Answer(entries, is_whole=True)
            try:
                entry, position = decoder.raw_decode(content, position)
            except (ValueError, RecursionError):
                break
            entries.append(entry)
            position = gap.end() if (gap := _SEPARATOR.match(content, position)) else position
    if not entries:
        raise NoAnswer("The model's reply holds no JSON list.")
    return Answer(entries, is_whole=False)


def _text(response: transport.Response) -> str:
    match response.json_object():
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content.rpartition("</think>")[2].partition("<think>")[0].strip()
    return ""


def _send_patiently(shift: Shift, body: dict[str, Any]) -> transport.Response:
    for pause in _PAUSES:
        try:
            response = _send(shift, body)
        except NoAnswer:
            shift.pause(pause)
            continue
        if response.status != 429 and response.status < 500:
            return response
        shift.pause(min(response.retry_after() or pause, _LONGEST_PAUSE))
    return _send(shift, body)


def _send(shift: Shift, body: dict[str, Any]) -> transport.Response:
    headers = {"Authorization": f"Bearer {settings.LLM_API_KEY}"} if settings.LLM_API_KEY else {}
    while True:
        request = transport.Request(f"{settings.LLM_BASE_URL}/chat/completions", headers, json=body)
        calls = _count_call(shift.gateway().user.pk)
        release_connection()
        try:
            response = transport.send(request, settings.LLM_TIMEOUT_SECONDS)
        except ProviderError as error:
            error.provider_name = "The model"
            if error.maybe_billed:
                raise NoAnswer(str(error)) from None
            calls.update(count=F("count") - 1)
            if not shift.wait_out_outage():
                raise Stop(f"{error} {_ADVICE}") from None
        else:
            shift.end_outage()
            if response.status in _NO_MODEL_BEHIND:
                calls.update(count=F("count") - 1)
            return response


def _count_call(user_id: int) -> QuerySet[ModelCalls]:
    """Before the call, so that calls side by side cannot pass the limit. Returns the day's row."""
    limit = settings.LLM_CALLS_PER_DAY
    today, _ = ModelCalls.objects.get_or_create(user_id=user_id, day=timezone.now().date())
    calls = ModelCalls.objects.filter(pk=today.pk)
    if not calls.filter(count__lt=limit).update(count=F("count") + 1):
        raise Stop(f"The limit of {limit:,} model calls a day for each user is reached.")
    return calls


def _refusal(response: transport.Response) -> str:
    error = response.json_object().get("error")
    message = error.get("message") if isinstance(error, dict) else error
    # What is said of a refused key often quotes a part of it, which no redaction would catch.
    if not isinstance(message, str) or response.status in (401, 403):
        return f"The model answered with status {response.status}."
    secrets = transport.spellings([settings.LLM_API_KEY] if settings.LLM_API_KEY else [])
    said = plain_line(transport.redact(message, secrets), 300).rstrip(".")
    return f"The model answered with status {response.status}: {said}."
