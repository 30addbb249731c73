"""Works, their members, and the admin's policy."""

from uuid import UUID

from django.db.models import Prefetch
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search import works
from search.doors.api.permissions import admin_of, signed_in
from search.doors.openapi.operations import operation
from search.models import Membership, Policy, Work
from search.replies import Reply


class Rules(Reply):
    allowed_domains: list[str]
    blocked_domains: list[str]
    failover: bool


class Member(Reply):
    username: str
    role: Membership.Role


class WorkReply(Rules):
    id: UUID
    name: str
    members: list[Member]


class WorkViewSet(ViewSet):
    @operation(list[WorkReply])
    def list(self, request: Request) -> Response:
        """The works that you are a member of."""
        return Response(self._describe())

    @operation(WorkReply, body=works.NewWorkBody, status=201)
    def create(self, request: Request) -> Response:
        """Create a work, with you as its manager."""
        work = works.create_work(signed_in(request), request.data)
        return Response(self._describe(pk=work.pk)[0], 201)

    @operation(WorkReply)
    def retrieve(self, request: Request, workId: UUID) -> Response:
        """One work."""
        works.membership(signed_in(request), workId)
        return Response(self._describe(pk=workId)[0])

    @operation(WorkReply, body=works.WorkChangeBody)
    def partial_update(self, request: Request, workId: UUID) -> Response:
        """Change a work. What is left out is kept."""
        works.change_work(self._managed(workId), request.data)
        return Response(self._describe(pk=workId)[0])

    @operation(None, status=204)
    def destroy(self, request: Request, workId: UUID) -> Response:
        """Delete a work. Its usage records are kept."""
        self._managed(workId).delete()
        return Response(status=204)

    @operation(Member, body=works.MemberBody, status=201)
    def set_member(self, request: Request, workId: UUID) -> Response:
        """Add a member, or change one's role."""
        return Response(_member(works.set_member(self._managed(workId), request.data)), 201)

    @operation(None, status=204)
    def remove_member(self, request: Request, workId: UUID, username: str) -> Response:
        """Remove a member. Any member may remove themselves."""
        user = signed_in(request)
        work = works.membership(user, workId, must_manage=works.find_user(username) != user).work
        works.remove_member(work, username)
        return Response(status=204)

    def _managed(self, work_id: UUID) -> Work:
        return works.membership(signed_in(self.request), work_id, must_manage=True).work

    def _describe(self, **which: UUID) -> tuple[WorkReply, ...]:
        members = Prefetch(
            "memberships", Membership.objects.select_related("user").order_by("user__username")
        )
        mine = Work.objects.filter(memberships__user=signed_in(self.request), **which).prefetch_related(
            members
        )
        return tuple(
            WorkReply(*_rules(work), work.pk, work.name, [*map(_member, work.memberships.all())])
            for work in mine
        )


class PolicyViewSet(ViewSet):
    permission_classes = [admin_of(Policy)]

    @operation(Rules)
    def retrieve(self, request: Request) -> Response:
        """The rules for everyone."""
        return Response(Rules(*_rules(Policy.load())))

    @operation(Rules, body=works.RulesBody)
    def partial_update(self, request: Request) -> Response:
        """Change the rules for everyone. What is left out is kept."""
        return Response(Rules(*_rules(works.change_policy(request.data))))


def _rules(holder: Work | Policy) -> tuple[list[str], list[str], bool]:
    return holder.allowed_domains, holder.blocked_domains, holder.failover


def _member(membership: Membership) -> Member:
    return Member(membership.user.username, Membership.Role(membership.role))
