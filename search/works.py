"""Works, their members and their rules, for the API and the pages alike."""

from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction

from search import validation
from search.errors import Forbidden, InvalidRequest, NotFound
from search.models import Membership, Policy, Work
from search.validation import Body, Choice, Flag, ListOf, Text

MAX_RULES = 20_000

RuleHolder = TypeVar("RuleHolder", Work, Policy)


class RulesBody(Body):
    allowedDomains = ListOf(validation.domain(), 0, MAX_RULES, required=False, source="allowed_domains")
    blockedDomains = ListOf(validation.domain(), 0, MAX_RULES, required=False, source="blocked_domains")
    failover = Flag(required=False)


class NewWorkBody(RulesBody):
    name = Text(200)


class WorkChangeBody(RulesBody):
    name = Text(200, required=False)


class MemberBody(Body):
    username = Text(150)
    role = Choice(Membership.Role.values, required=False)


def membership(user: User, work_id: UUID, *, must_manage: bool = False) -> Membership:
    """To anyone but its members, a work does not exist."""
    found = Membership.objects.select_related("work").filter(user=user, work_id=work_id).first()
    if found is None:
        raise NotFound("There is no such work.")
    if must_manage and not found.is_manager:
        raise Forbidden("Only a manager of this work can do that.")
    return found


@transaction.atomic
def create_work(user: User, body: object) -> Work:
    work = Work.objects.create(**_stored(NewWorkBody.parse(body)))
    Membership.objects.create(work=work, user=user, role=Membership.Role.MANAGER)
    return work


def change_work(work: Work, body: object) -> Work:
    return _change(work, WorkChangeBody.parse(body))


def change_policy(body: object) -> Policy:
    changes = RulesBody.parse(body)
    return _change(Policy.objects.get_or_create(pk=1)[0], changes)


@transaction.atomic
def set_member(work: Work, body: object) -> Membership:
    """Add a member, or change one's role."""
    fields = MemberBody.parse(body)
    user = find_user(fields["username"])
    if user is None:
        raise InvalidRequest({"username": f"{validation.quoted(fields['username'])} is not a user"})
    role = {"role": fields["role"]} if "role" in fields else {}
    if fields.get("role") == Membership.Role.MEMBER:
        _keep_a_manager(work, user, "role")
    return Membership.objects.update_or_create(work=work, user=user, defaults=role)[0]


@transaction.atomic
def remove_member(work: Work, username: str) -> None:
    user = find_user(username)
    if user is None or not work.memberships.filter(user=user).exists():
        raise NotFound("There is no such member.")
    _keep_a_manager(work, user, "username")
    work.memberships.filter(user=user).delete()


def find_user(username: str) -> User | None:
    """By exact name, or else in any letter case if that leaves no doubt."""
    matches = list(User.objects.filter(username__iexact=username.strip().replace("\x00", " ")))
    exact = [user for user in matches if user.username == username.strip()]
    return (exact or matches)[0] if exact or len(matches) == 1 else None


def _keep_a_manager(work: Work, leaving: User, field: str) -> None:
    # The lock stops two managers from removing each other at the same moment.
    Work.objects.select_for_update().filter(pk=work.pk).first()
    managers = work.memberships.filter(role=Membership.Role.MANAGER)
    if list(managers.values_list("user_id", flat=True)[:2]) == [leaving.pk]:
        raise InvalidRequest({field: "would leave the work without a manager; appoint another first"})


def _change(holder: RuleHolder, changes: dict[str, Any]) -> RuleHolder:
    for name, value in _stored(changes).items():
        setattr(holder, name, value)
    holder.save(update_fields=list(changes))
    return holder


def _stored(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: list(dict.fromkeys(v)) if isinstance(v, tuple) else v for name, v in fields.items()}
