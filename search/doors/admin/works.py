"""Works with their members, and the rules for everyone."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import URLPattern, path

from search import works
from search.doors.admin.base import BodyFormAdmin, NoDeleting
from search.doors.forms.base import WordsField
from search.doors.forms.rules import PolicyForm, WorkForm
from search.doors.pages.access import posted
from search.errors import InvalidRequest
from search.models import Membership, Policy, Work
from search.validation import quoted

_RULES = ["allowedDomains", "blockedDomains", "failover"]
_ROLES = {"managers": Membership.Role.MANAGER, "members": Membership.Role.MEMBER}


class WorkWithMembersForm(WorkForm):
    """Only the names that were added or taken out count, so an old tab removes nobody who joined since."""

    managers = WordsField(label="Managers", required=True, help_text="One user name a line. At least one.")
    members = WordsField(label="Members", help_text="One user name a line. They can search, but not change.")

    def __init__(self, work: Work, data: QueryDict | None) -> None:
        memberships = Membership.objects.filter(work=work.pk).order_by("user__username")
        roles = list(memberships.values_list("user__username", "role"))
        lists = {field: [name for name, has in roles if has == role] for field, role in _ROLES.items()}
        super().__init__(work, data, **lists)
        self._added: dict[str, list[User]] = {}

    def clean(self) -> None:
        for field in _ROLES:
            shown = self._shown(field)
            found = {n: works.find_user(n) for n in self.cleaned_data.get(field, []) if n not in shown}
            self._added[field] = [user for user in found.values() if user]
            if unknown := [name for name, user in found.items() if user is None]:
                self.add_error(field, f"{quoted(unknown[0])} is not a user.")
        if not self.errors and (both := self._listed("managers") & self._listed("members")):
            raise ValidationError({"members": f"{min(both)} is listed as a manager too. Choose one role."})

    @transaction.atomic
    def save(self) -> Work:
        body = {name: value for name, value in self.changes().items() if name not in _ROLES}
        if self.work._state.adding:
            work = works.create_work(self._added["managers"][0], body)
        else:
            work = works.change_work(self.work, body)
        gone = (
            (self._shown("managers") | self._shown("members"))
            - self._listed("managers")
            - self._listed("members")
        )
        try:
            for field, role in _ROLES.items():
                for user in self._added[field]:
                    works.set_member(work, {"username": user.username, "role": role})
            for name in gone & set(work.memberships.values_list("user__username", flat=True)):
                works.remove_member(work, name)
        except InvalidRequest as error:
            raise InvalidRequest({"managers": f"this {next(iter(error.errors.values()))}"}) from None
        return work

    def _shown(self, field: str) -> set[str]:
        return set(self.data.get(self.add_initial_prefix(field), "").split())

    def _listed(self, field: str) -> set[str]:
        kept = self._shown(field) & set(self.cleaned_data[field])
        return kept | {user.username for user in self._added[field]}


@admin.register(Work)
class WorkAdmin(BodyFormAdmin):
    list_display = ["name", "managers", "members", "failover", "created_at"]
    ordering = ["name", "id"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Work]:
        counts = {
            field: Count("memberships", filter=Q(memberships__role=role)) for field, role in _ROLES.items()
        }
        return Work.objects.annotate(**counts).order_by(*self.ordering)

    @admin.display(ordering="managers")
    def managers(self, work: Any) -> int:
        return int(work.managers)

    @admin.display(ordering="members")
    def members(self, work: Any) -> int:
        return int(work.members)

    def add_view(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        return self._edit(
            request, WorkWithMembersForm(Work(), posted(request)), title="Add work", adding=True
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **options: Any) -> HttpResponse:
        data = self.permitted_data(request)
        work = self.find(request, object_id)
        return self._edit(request, WorkWithMembersForm(work, data), title=work.name, original=work)

    def _edit(self, request: HttpRequest, form: WorkWithMembersForm, **context: Any) -> HttpResponse:
        if form.submit():
            messages.success(request, f"{form.result} is saved.")
            return self.response_post_save_change(request, form.result)
        return self.form_page(
            request, form, {"": ["name"], "People": list(_ROLES), "Rules": _RULES}, **context
        )


@admin.register(Policy)
class PolicyAdmin(NoDeleting, BodyFormAdmin):
    """There is one policy, so its list is its form."""

    def get_urls(self) -> list[URLPattern]:
        return [path("", self.admin_site.admin_view(self.changelist_view), name="search_policy_changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        form = PolicyForm(Policy.load(), self.permitted_data(request))
        if form.submit():
            messages.success(request, "The rules for everyone are saved.")
            return redirect(request.path)
        return self.form_page(request, form, {"": _RULES}, title="Domain rules and failover for everyone")
