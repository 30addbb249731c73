"""`/works/<id>/runs/`. Any member may start a run and read every run."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render

from search import works
from search.discovery import reports, runs
from search.discovery.forms import RunForm
from search.discovery.models import Run
from search.doors.pages.access import SignedInRequest, page, posted
from search.facade import Gateway

_RUNS_AT_A_TIME = 50
_ITEMS_AT_A_TIME = 200


@page("GET", "POST")
def run_list(request: SignedInRequest, work_id: UUID) -> HttpResponse:
    work = works.membership(request.user, work_id).work
    form = RunForm(request.user, work_id, posted(request))
    if "estimate" not in request.POST and form.submit():
        return redirect("run", work_id, form.result.pk)
    listing = Paginator(work.runs.select_related("starter"), _RUNS_AT_A_TIME).get_page(
        request.GET.get("page")
    )
    return render(request, "discovery/runs.html", {"work": work, "form": form, "listing": listing})


@page("GET")
def run(request: SignedInRequest, work_id: UUID, run_id: UUID) -> HttpResponse:
    run = runs.find(Gateway(request.user), work_id, run_id)
    report = reports.report(run)
    context = {
        "run": run,
        "report": report,
        "steps": [(step, getattr(report.progress, step)) for step in Run.Step],
        "may_cancel": run.is_going and runs.may_cancel(request.user, run),
        "refreshes": run.is_going and "paused" not in request.GET,
        "listing": Paginator(report.items, _ITEMS_AT_A_TIME).get_page(request.GET.get("page")),
    }
    return render(request, "discovery/run.html", context)


@page("POST")
def cancel(request: SignedInRequest, work_id: UUID, run_id: UUID) -> HttpResponse:
    runs.cancel(request.user, runs.find(Gateway(request.user), work_id, run_id))
    return redirect("run", work_id, run_id)


@page("GET")
def items_csv(request: SignedInRequest, work_id: UUID, run_id: UUID) -> HttpResponse:
    return reports.items_csv(runs.find(Gateway(request.user), work_id, run_id))


@page("GET")
def items_json(request: SignedInRequest, work_id: UUID, run_id: UUID) -> HttpResponse:
    return reports.items_json(runs.find(Gateway(request.user), work_id, run_id))
