"""Works, their members, and the admin's policy."""

from typing import Any
from uuid import UUID

from django.db.models import Prefetch
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from search import works
from search.doors.api.permissions import admin_of, signed_in
from search.models import Membership, Policy, Work


class WorkViewSet(ViewSet):
    def list(self, request: Request) -> Response:
        """The works that you are a member of."""
        return Response(self._describe())

    def create(self, request: Request) -> Response:
        """Create a work, with you as its manager."""
        work = works.create_work(signed_in(request), request.data)
        return Response(self._describe(pk=work.pk)[0], 201)

    def retrieve(self, request: Request, workId: UUID) -> Response:
        """One work."""
        works.membership(signed_in(request), workId)
        return Response(self._describe(pk=workId)[0])

    def partial_update(self, request: Request, workId: UUID) -> Response:
        """Change a work. What is left out is kept."""
        works.change_work(self._managed(workId), request.data)
        return Response(self._describe(pk=workId)[0])

    def destroy(self, request: Request, workId: UUID) -> Response:
        """Delete a work. Its usage records are kept."""
        self._managed(workId).delete()
        return Response(status=204)

    def set_member(self, request: Request, workId: UUID) -> Response:
        """Add a member, or change one's role."""
        return Response(_member(works.set_member(self._managed(workId), request.data)), 201)

    def remove_member(self, request: Request, workId: UUID, username: str) -> Response:
        """Remove a member. Any member may remove themselves."""
        user = signed_in(request)
        work = works.membership(user, workId, must_manage=username != user.username).work
        works.remove_member(work, username)
        return Response(status=204)

    def _managed(self, work_id: UUID) -> Work:
        return works.membership(signed_in(self.request), work_id, must_manage=True).work

    def _describe(self, **which: UUID) -> tuple[dict[str, Any], ...]:
        members = Prefetch(
            "memberships", Membership.objects.select_related("user").order_by("user__username")
        )
        mine = Work.objects.filter(memberships__user=signed_in(self.request), **which).prefetch_related(
            members
        )
        return tuple(
            {
                "id": work.pk,
                "name": work.name,
                **_rules(work),
                "members": [*map(_member, work.memberships.all())],
            }
            for work in mine
        )


class PolicyViewSet(ViewSet):
    permission_classes = [admin_of(Policy)]

    def retrieve(self, request: Request) -> Response:
        """The rules for everyone."""
        return Response(_rules(Policy.load()))

    def partial_update(self, request: Request) -> Response:
        """Change the rules for everyone. What is left out is kept."""
        return Response(_rules(works.change_policy(request.data)))


def _rules(holder: Work | Policy) -> dict[str, Any]:
    return {
        "allowedDomains": holder.allowed_domains,
        "blockedDomains": holder.blocked_domains,
        "failover": holder.failover,
    }


def _member(membership: Membership) -> dict[str, str]:
    return {"username": membership.user.username, "role": str(membership.role)}
