"""Issuing and revoking API keys, for the API, the pages and the command alike."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework import serializers

from providers.dates import parse_date
from search import works
from search.errors import InvalidRequest, NotFound
from search.models import ApiKey
from search.validation import Body, Id, Text

MAX_KEYS_PER_USER = 200


class FutureMoment(serializers.DateTimeField):
    def run_validation(self, data: Any = None) -> datetime:
        moment = parse_date(data)
        if moment is None or moment <= timezone.now():
            raise serializers.ValidationError("must be a time in the future, in ISO 8601")
        return moment


class NewKeyBody(Body):
    name = Text(100)
    workId = Id(required=False, source="work_id", help_text="The key then always searches in this work.")
    expiresAt = FutureMoment(required=False, source="expires_at")


def issue_key(user: User, body: object) -> tuple[ApiKey, str]:
    fields = NewKeyBody.parse(body)
    work = works.membership(user, fields["work_id"]).work if "work_id" in fields else None
    if user.api_keys.count() >= MAX_KEYS_PER_USER:
        raise InvalidRequest({"name": f"would be one more than your limit of {MAX_KEYS_PER_USER} keys"})
    return ApiKey.issue(user, fields["name"], work, fields.get("expires_at"))


def revoke_key(user: User, key_id: UUID) -> None:
    deleted, _ = user.api_keys.filter(pk=key_id).delete()
    if not deleted:
        raise NotFound("There is no such API key.")
