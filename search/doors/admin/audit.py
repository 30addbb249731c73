from typing import Any

from auditlog.admin import LogEntry
from django.contrib import admin
from django.utils.html import format_html, format_html_join

from search.doors.admin.base import NoChanging, NoDeleting

admin.site.unregister(LogEntry)  # Importing auditlog's admin module registered it.

_NOTHING = "None"  # How auditlog stores an absent value


@admin.register(LogEntry)
class AuditAdmin(NoChanging, NoDeleting):
    fields = ["timestamp", "who", "remote_addr", "action", "what", "details"]
    list_display = ["timestamp", "who", "action", "what", "summary"]
    list_filter = [
        "action",
        ("timestamp", admin.DateFieldListFilter),
        ("content_type", admin.RelatedOnlyFieldListFilter),
    ]
    list_select_related = ["content_type"]
    search_fields = ["object_repr", "additional_data__actor"]
    search_help_text = "By who made the change, or the name of what was changed."

    def who(self, entry: LogEntry) -> str:
        return str((entry.additional_data or {}).get("actor", "The command line"))

    def what(self, entry: LogEntry) -> str:
        return f"{entry.content_type.name}: {entry.object_repr}"

    @admin.display(description="changed")
    def summary(self, entry: LogEntry) -> str:
        is_update = entry.action == LogEntry.Action.UPDATE
        return ", ".join(sorted(entry.changes_dict)).replace("_", " ") if is_update else "–"

    @admin.display(description="changes")
    def details(self, entry: LogEntry) -> str:
        cells = (
            (name.replace("_", " "), *_before_and_after(change))
            for name, change in sorted(entry.changes_dict.items())
            if change != [_NOTHING, _NOTHING]
        )
        rows = format_html_join("", "<tr><th>{}</th><td>{}</td><td>{}</td></tr>", cells)
        head = "<thead><tr><th>Field</th><th>Before</th><th>After</th></tr></thead>"
        return format_html('<table class="changes">' + head + "{}</table>", rows)


def _before_and_after(change: Any) -> tuple[str, ...]:
    if isinstance(change, dict):  # Groups and permissions are logged as what was added or taken away.
        names = ", ".join(change["objects"])
        return ("", names) if change["operation"] == "add" else (names, "")
    return tuple("–" if value == _NOTHING else value for value in change)
