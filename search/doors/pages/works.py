"""`/works/`. Members look; managers change."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from search import works
from search.doors.forms.base import BodyForm
from search.doors.forms.rules import WorkForm
from search.doors.pages.access import SignedInRequest, page, posted
from search.doors.pages.providers import overview
from search.errors import InvalidRequest, NotFound
from search.levels import Level
from search.models import Membership, Work

_PAGE_SIZE = 50


class NewWorkForm(BodyForm):
    name = forms.CharField(label="Name")

    def __init__(self, user: User, data: QueryDict | None) -> None:
        super().__init__(data)
        self.user = user

    def save(self) -> Work:
        return works.create_work(self.user, self.cleaned_data)


class MemberForm(BodyForm):
    username = forms.CharField(label="User name", widget=forms.TextInput({"autocapitalize": "none"}))
    role = forms.ChoiceField(label="Role", choices=Membership.Role.choices, initial=Membership.Role.MEMBER)

    def __init__(self, work: Work, data: QueryDict | None) -> None:
        super().__init__(data)
        self.work = work

    def save(self) -> Membership:
        return works.set_member(self.work, self.cleaned_data)


@page("GET", "POST")
def work_list(request: SignedInRequest) -> HttpResponse:
    form = NewWorkForm(request.user, posted(request))
    if form.submit():
        messages.success(request, "The work is created, with you as its manager.")
        return redirect("work", form.result.pk)
    sizes = Membership.objects.filter(work=OuterRef("work")).values("work").annotate(size=Count("pk"))
    mine = (
        request.user.memberships.annotate(size=Subquery(sizes.values("size")))
        .values("work_id", "work__name", "role", "size")
        .order_by("work__name", "work_id")
    )
    return render(request, "pages/works.html", {"form": form, "listing": _page_of(request, mine)})


@page("GET", "POST")
def work(request: SignedInRequest, work_id: UUID) -> HttpResponse:
    membership = works.membership(request.user, work_id, must_manage=request.method == "POST")
    form = WorkForm(membership.work, posted(request))
    if form.submit():
        messages.success(request, "The work is saved.")
        return redirect("work", work_id)
    return _work_page(request, membership, form=form)


@page("POST")
def add_member(request: SignedInRequest, work_id: UUID) -> HttpResponse:
    membership = works.membership(request.user, work_id, must_manage=True)
    form = MemberForm(membership.work, request.POST)
    if not form.submit():
        return _work_page(request, membership, member_form=form)
    messages.success(request, f"{form.result.user} is now a {form.result.role}.")
    return redirect("work", work_id)


@page("POST")
def change_member(request: SignedInRequest, work_id: UUID, user_id: int) -> HttpResponse:
    """Change a role, or remove the member. Anyone may remove themselves."""
    removes = "remove" in request.POST
    leaves = removes and user_id == request.user.pk
    work = works.membership(request.user, work_id, must_manage=not leaves).work
    member = User.objects.filter(pk=user_id, memberships__work=work).first()
    if member is None:
        raise NotFound("There is no such member.")
    try:
        if removes:
            works.remove_member(work, member.username)
            messages.success(request, f"{member} is no longer in {work}.")
        else:
            changed = works.set_member(work, {"username": member.username, "role": request.POST.get("role")})
            messages.success(request, f"{member} is now a {changed.role}.")
    except InvalidRequest as error:
        messages.error(request, " ".join(f"That {problem}." for problem in error.errors.values()))
        return redirect("work", work_id)
    return redirect("works") if leaves else redirect("work", work_id)


@page("GET", "POST")
def delete_work(request: SignedInRequest, work_id: UUID) -> HttpResponse:
    work = works.membership(request.user, work_id, must_manage=True).work
    if request.method != "POST":
        return render(request, "pages/delete_work.html", {"work": work})
    work.delete()
    messages.success(request, f"{work} is deleted.")
    return redirect("works")


def _work_page(request: SignedInRequest, membership: Membership, **bound_forms: BodyForm) -> HttpResponse:
    work = membership.work
    all_forms = {"form": WorkForm(work, None), "member_form": MemberForm(work, None)} | bound_forms
    if not membership.is_manager:
        all_forms["form"].make_read_only()
    members = work.memberships.select_related("user").order_by("role", "user__username")
    context = {
        "work": work,
        "membership": membership,
        "read_only": not membership.is_manager,
        "overview": overview(Level(request.user, work)),
        "listing": _page_of(request, members),
    }
    return render(request, "pages/work.html", context | all_forms)


def _page_of(request: SignedInRequest, rows: Any) -> Any:
    return Paginator(rows, _PAGE_SIZE).get_page(request.GET.get("page"))
