"""One provider at one level. The fields come from the provider's declaration."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, QueryDict
from django.utils.html import format_html

from providers import Setting
from search.cascade.resolution import Source
from search.doors.forms.base import BodyForm, track_changes
from search.doors.forms.status import SOURCES, ProviderStatus
from search.errors import BudgetExceeded, NoProviderError, RateLimited
from search.facade import Gateway
from search.levels import Level, provider_class

_SWITCH_WORDS = {None: "", True: "on", False: "off"}


class Switch(forms.TypedChoiceField):
    def __init__(self, inherit: str, **options: Any) -> None:
        choices = [("", inherit), ("on", "On"), ("off", "Off")]
        super().__init__(choices=choices, coerce="on".__eq__, empty_value=None, **options)


class ProviderForm(BodyForm):
    """A field holds only what this level has set; what it inherits is a placeholder. No secret shows."""

    def __init__(
        self, level: Level, provider_id: str, data: QueryDict | None, sources: Mapping[Source, str] = SOURCES
    ) -> None:
        super().__init__(data)
        self.level, self.provider_id, self._sources = level, provider_class(provider_id).id, sources
        self.status = self._read_status()
        self._own = self.status.resolved.layer(level.source)
        self.sections: dict[str, list[str]] = {"Account": [], "Use": [], "Options": []}
        for setting in self.status.provider.declared_settings().values():
            if level.source is Source.ADMIN or not setting.admin_only:
                self._add_setting(setting)
        self._add_switches()
        track_changes(self)

    def bound_sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in self.sections.items() if names]

    def submit(self) -> bool:
        if super().submit():
            return True
        for field in self:
            if field.widget_type == "password" and field.data and not field.errors:
                self.add_error(field.name, f"Enter the {field.label} again: a secret is never sent back.")
        return False

    def clean(self) -> None:
        for name in self.fields:
            secret = name.replace("clear.", "settings.")
            if secret != name and self.cleaned_data.get(name) and self.cleaned_data.get(secret):
                self.add_error(secret, "Enter a new value or remove the saved one, not both.")

    def save(self) -> None:
        body: dict[str, Any] = {}
        for name, value in self.changes().items():
            kind, _, setting = name.partition(".")
            if setting:
                body.setdefault("settings", {})[setting] = None if kind == "clear" else value
            else:
                body[name] = value
        if body:
            self.level.change(self.provider_id, body)

    def report(self, request: HttpRequest, user: User, *, test: bool) -> None:
        """After saving: say so, or test the connection and say how that went."""
        status = self._read_status()
        if self.has_changed() or not test:
            messages.success(request, f"{status.provider.name} is saved.")
        if status.lack and (test or status.resolved.enabled):
            messages.warning(request, status.lack)
        elif test:
            try:
                result = Gateway(user).test_connection(status.scope, self.provider_id)
            except (BudgetExceeded, NoProviderError, RateLimited) as error:
                messages.error(request, error.message)
                return
            if result.ok:
                messages.success(request, f"{result.message} The test took {result.duration:,} ms.")
            else:
                messages.error(request, result.message)

    def _read_status(self) -> ProviderStatus:
        scope = self.level.scope()
        return ProviderStatus(self.level, scope, scope.providers[self.provider_id])

    def _add(self, section: str, name: str, field: forms.Field) -> None:
        field.required = False
        self.fields[name] = field
        self.sections[section].append(name)

    def _add_switches(self) -> None:
        is_admin = self.level.source is Source.ADMIN
        rule = "Where nobody says on or off, a provider is on once it is configured."
        initial = _SWITCH_WORDS[self._own.enabled]
        self._add("Use", "enabled", Switch("Inherit", label="Enabled", initial=initial, help_text=rule))
        first = "It is asked before the other providers."
        default = forms.BooleanField(label="Make default", initial=self._own.default, help_text=first)
        self._add("Use", "default", default)
        if is_admin:
            nobody = "Nobody can use it, even with a key of their own."
            blocked = forms.BooleanField(label="Blocked", initial=self._own.blocked, help_text=nobody)
            self._add("Use", "blocked", blocked)

    def _add_setting(self, setting: Setting) -> None:
        own, in_use = self._own.values.get(setting.name), self.status.provider.settings[setting.name]
        field = _field(setting, own, in_use if own is None else None)
        field.label, field.help_text = setting.label, self._help(setting, own, in_use)
        section = "Account" if setting.required or setting.secret else "Options"
        self._add(section, f"settings.{setting.name}", field)
        if setting.secret and own is not None:
            remove = forms.BooleanField(label=f"Remove the saved {setting.label}")
            self._add(section, f"clear.{setting.name}", remove)

    def _help(self, setting: Setting, own: Any, in_use: Any) -> str:
        source = self.status.resolved.sources[setting.name]
        notes = [setting.help]
        if source is Source.ENVIRONMENT and self.level.source is Source.ADMIN:
            notes.append(f"Set by {setting.variable(self.provider_id)}.")
        if own is not None and setting.secret:
            notes.append("Leave it blank to keep it.")
        elif own is not None:
            is_menu = setting.kind in ("choice", "boolean")
            notes.append(f"{'Choose Inherit' if is_menu else 'Empty it'} to clear this override.")
        origin = "Not set" if in_use is None else self._sources[source]
        tone = "success" if source is self.level.source else ""
        text = format_html('<span class="badge {}">{}</span> {}', tone, origin, " ".join(notes))
        if setting.secret and self.status.provider.key_url:
            link = '{} <a href="{}" target="_blank" rel="noreferrer">Get a key from {}</a>'
            return format_html(link, text, self.status.provider.key_url, self.status.provider.name)
        return text


def _field(setting: Setting, own: Any, inherited: Any) -> forms.Field:
    """These convert text to the setting's type. The rest of the validation is `Setting.clean`'s."""
    if setting.secret:
        hint = "Saved" if own else "Inherited; enter one to override it" if inherited else ""
        # A password manager would otherwise fill in the site's own password.
        return forms.CharField(
            widget=forms.PasswordInput({"autocomplete": "new-password", "placeholder": hint})
        )
    shown = _SWITCH_WORDS[inherited] if setting.kind == "boolean" else inherited
    inherit = f"Inherit ({shown})" if shown else "Inherit"
    attrs = {"placeholder": "" if shown is None else str(shown)}
    match setting.kind:
        case "boolean":
            return Switch(inherit, initial=_SWITCH_WORDS[own])
        case "choice":
            return forms.ChoiceField(choices=[("", inherit), *((c, c) for c in setting.choices)], initial=own)
        case "integer":
            return forms.IntegerField(initial=own, widget=forms.NumberInput(attrs))
        case "number":
            return forms.FloatField(initial=own, widget=forms.NumberInput(attrs))
        case "lines":
            return forms.CharField(initial=own, widget=forms.Textarea({**attrs, "rows": 3}))
    return forms.CharField(initial=own, widget=forms.TextInput(attrs))
