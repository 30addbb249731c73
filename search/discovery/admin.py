from django.contrib import admin

from search.discovery.models import Run
from search.doors.admin.base import NoChanging
from search.templatetags.figures import usd


@admin.register(Run)
class RunAdmin(NoChanging):
    """Who is running what, without prompts or findings: those belong to the work. Deleting a run stops it."""

    fields = list_display = ("created_at", "work", "starter", "state", "step", "cost", "finished_at")
    list_filter = ["state"]
    list_select_related = ["work", "starter"]

    def cost(self, run: Run) -> str:
        return usd(run.cost_usd)
