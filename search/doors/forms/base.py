import hashlib
from typing import Any

from django import forms

from search.errors import InvalidRequest


class BodyForm(forms.Form):
    """Its fields are named as in the API's body, so the API's complaints find their way back to them."""

    def save(self) -> Any:
        raise NotImplementedError

    def submit(self) -> bool:
        """Validate and save. What `save` returns is left in `result`."""
        if not self.is_valid():
            return False
        try:
            self.result = self.save()
        except InvalidRequest as error:
            self.add_problems(error)
        return not self.errors

    def add_problems(self, error: InvalidRequest) -> None:
        for name, problem in error.errors.items():
            if name in self.fields:
                self.add_error(name, f"{self[name].label}: {problem}.")
            else:
                self.add_error(None, f"{name} {problem}.")

    def filled_in(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def make_read_only(self) -> None:
        for field in self.fields.values():
            field.disabled, field.show_hidden_initial = True, False


def track_changes(form: forms.BaseForm) -> None:
    """Have `changed_data` compare with what the page showed, so that an old tab undoes no newer change."""
    for field in form.fields.values():
        field.show_hidden_initial = not field.disabled and not isinstance(field.widget, forms.PasswordInput)


class Lines(forms.Textarea):
    def format_value(self, value: Any) -> Any:
        return super().format_value("\n".join(value) if isinstance(value, list) else value)


class HiddenWords(forms.HiddenInput):
    def format_value(self, value: Any) -> Any:
        return super().format_value(" ".join(value) if isinstance(value, list) else value)


class WordsField(forms.Field):
    """A list typed one entry a line. Commas, spaces and blank lines do as well."""

    hidden_widget: type[forms.Widget] = HiddenWords

    def __init__(self, *, rows: int = 4, required: bool = False, **options: Any) -> None:
        widget = Lines({"rows": rows, "spellcheck": "false", "autocapitalize": "none"})
        super().__init__(widget=widget, required=required, **options)

    def to_python(self, value: Any) -> list[str]:
        if isinstance(value, list):
            return value
        return (value or "").replace(",", " ").replace("\ufeff", " ").split()


class HiddenDigest(forms.HiddenInput):
    def format_value(self, value: Any) -> Any:
        return super().format_value(_digest(value) if isinstance(value, list) else value)


class DomainsField(WordsField):
    """The page keeps a digest of the list it showed: a second copy of a long one would overfill the POST."""

    hidden_widget = HiddenDigest

    def has_changed(self, initial: Any, data: Any) -> bool:
        return not self.disabled and (initial or [_digest([])]) != [_digest(self.to_python(data))]


def _digest(words: list[str]) -> str:
    return hashlib.sha256(" ".join(words).encode()).hexdigest()
