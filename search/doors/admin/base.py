"""What the model admins have in common."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.helpers import AdminForm
from django.contrib.admin.widgets import AutocompleteSelect, RelatedFieldWidgetWrapper
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Manager, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.template.response import TemplateResponse
from django.utils.text import capfirst

from providers.registry import registry
from search.doors.forms.base import BodyForm, track_changes
from search.doors.pages.access import posted


class Autocomplete(AutocompleteSelect):
    def optgroups(self, name: str, value: Any, attrs: Any = None) -> Any:
        try:
            return super().optgroups(name, value, attrs)
        except (ValueError, ValidationError):  # Django looks the value up even if it is no id.
            return super().optgroups(name, [], attrs)


class Admin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_per_page = 50
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        """Without a full count, Django offers "Show all" even on a list that does."""
        listing: Any = super().get_changelist_instance(request)
        if not listing.query and not listing.get_filters_params():
            listing.full_result_count = listing.result_count
        return listing

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name in self.autocomplete_fields:
            options["widget"] = Autocomplete(db_field, self.admin_site)
        return super().formfield_for_foreignkey(db_field, request, **options)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        """No pop-up editors: the shared forms do not answer in a pop-up."""
        field = super().formfield_for_dbfield(db_field, request, **options)
        if field and isinstance(field.widget, RelatedFieldWidgetWrapper):
            field.widget.can_add_related = field.widget.can_change_related = False
            field.widget.can_view_related = False
        return field

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What is read-only here must not stop a superuser from deleting what it belongs to."""
        listed, counts, lacking, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set() if request.user.is_superuser else lacking, protected


class NoAdding(Admin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


class NoChanging(NoAdding):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class NoDeleting(NoAdding):
    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class BodyFormAdmin(Admin):
    """Edits with a form that the pages share. Unlike Django's own view, this opens no transaction."""

    def permitted_data(self, request: HttpRequest) -> QueryDict | None:
        may = self.has_change_permission if request.method == "POST" else self.has_view_or_change_permission
        if not may(request):
            raise PermissionDenied
        return posted(request)

    def find(self, request: HttpRequest, object_id: str) -> Any:
        found = self.get_object(request, object_id)
        if found is None:
            raise Http404
        return found

    def form_page(
        self,
        request: HttpRequest,
        form: BodyForm,
        sections: dict[str, list[str]],
        *,
        adding: bool = False,
        **context: Any,
    ) -> HttpResponse:
        can_save = adding or self.has_change_permission(request)
        if not can_save:
            form.make_read_only()
        fieldsets: Any = [(title, {"fields": names}) for title, names in sections.items() if names]
        admin_form = AdminForm(form, fieldsets, {})  # type: ignore[arg-type]
        return self.page(
            request, "admin/search/form.html", adminform=admin_form, can_save=can_save, **context
        )

    def page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        context |= {"opts": self.opts, "can_delete": self.has_delete_permission(request)}
        return TemplateResponse(request, template, self.admin_site.each_context(request) | context)


class ChangesOnlyForm(forms.ModelForm):  # type: ignore[type-arg]
    """A field that was left as the page showed it takes the value that is stored now."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            track_changes(self)

    def clean(self) -> dict[str, Any] | None:
        for name, field in self.fields.items():
            if field.show_hidden_initial and name not in self.changed_data:
                stored = getattr(self.instance, name)
                self.cleaned_data[name] = list(stored.all()) if isinstance(stored, Manager) else stored
        return super().clean()


def choice_filter(
    field: str, choices: Iterable[tuple[str, str]], title: str = ""
) -> type[admin.SimpleListFilter]:
    """Django's own filter would read the whole table to find the choices."""
    lookups = list(choices)

    class Filter(admin.SimpleListFilter):
        parameter_name = field

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return lookups

        def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
            return queryset.filter(**{field: self.value()}) if self.value() else queryset

    Filter.title = title or field
    return Filter


PROVIDER_CHOICES = [(id, provider.name) for id, provider in registry().items()]
