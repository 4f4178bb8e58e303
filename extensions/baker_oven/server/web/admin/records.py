"""What the forms that add, edit and delete records have in common."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from baker_oven.server.rules.administration import delete_record, save_record
from baker_oven.server.web.forms import EditForm, PageForm


class EditRecord(EditForm):
    def write(self, given: dict[str, Any]) -> None:
        save_record(self.actor, self.record, given)


class DeleteRecord(PageForm):
    """Each kind of record needs a subclass, since a form's id is its class and its record's key."""

    def write(self, given: dict[str, Any]) -> str | None:
        delete_record(self.actor, self.record)
        return None


class Ticks(forms.ModelMultipleChoiceField):
    """A checkbox for each of some teams or people."""

    widget = forms.CheckboxSelectMultiple

    def __init__(self, **options: Any) -> None:
        super().__init__(None, required=False, **options)

    def label_from_instance(self, record: Any) -> str:
        return str(getattr(record, "username", None) or record.name)


def offer(form: forms.Form, name: str, records: QuerySet) -> None:
    """With nothing to choose from, the field is left out."""
    if records.exists():
        form.fields[name].queryset = records
    else:
        del form.fields[name]
