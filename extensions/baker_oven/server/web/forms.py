"""The two kinds of form that pages write with. `frame.show` binds and submits them.

A `PageForm` does something: it files, answers or deletes.

    class NewTeam(PageForm):
        name = field_of(Team, "name")
        success = "The team was added."

        def write(self, given):
            save_record(self.actor, Team(workspace=self.record), given)

An `EditForm` changes its record. Its `write` gets only the fields that the person changed, with
their additions to a set and removals from it applied to the set as it is now. If somebody else has
changed one of those fields meanwhile, nothing is written.

    class TeamForm(EditForm):
        name = field_of(Team, "name")
        members = forms.ModelMultipleChoiceField(...)

        def write(self, given):
            save_record(self.actor, self.record, given)

Either is made as `TeamForm(actor, team)`. `write` runs in a transaction, and only once however
often the form is sent. It may return the address to go to next. If it raises a rule's refusal or a
ValidationError, the page comes back with that beside the form, and with what was typed.

    {% form team_form class="stack" confirm="Are you sure?" %}
      {{ team_form.name.as_field_group }} or, for all its fields, {{ team_form }}
      <button class="primary">Save</button>
    {% endform %}

The browser keeps what is typed into such a form, except passwords, until it has been saved.
"""

import json
import secrets
from typing import Any, ClassVar

from django import forms
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import IntegrityError
from django.db.models import Manager, Model, ProtectedError, QuerySet
from django.forms.renderers import TemplatesSetting
from django.http import QueryDict
from django.utils.text import Truncator

from baker_oven.server.rules.access import Actor
from baker_oven.server.rules.refusals import RefusedError, StaleError
from baker_oven.server.rules.repeats import once


class Renderer(TemplatesSetting):
    form_template_name = "oven/parts/fields.html"
    field_template_name = "oven/parts/field.html"


def field_of(model: Any, name: str, **options: Any) -> forms.Field:
    """A form's field with the limits of the model's, which are also the API's."""
    stored = model._meta.get_field(name)
    field = stored.formfield(**options)
    field.validators += [each for each in stored.validators if each not in field.validators]
    field.show_hidden_initial = False
    return field


class PageForm(forms.Form):
    # What the page says after a write. `write` may set it.
    success = ""
    # Where to go after a write that names no address. Empty for the same page.
    destination = ""
    # Whether it has only a choice, and no text to keep. After a refusal it shows what is stored.
    is_menu: ClassVar[bool] = False
    # Whether it is a decision about the record as the person saw it. `write` passes on `version`.
    carries_version: ClassVar[bool] = False

    def __init__(self, actor: Actor, record: Any = None, **options: Any) -> None:
        self.actor, self.record = actor, record
        self.id = "-".join([type(self).__name__, *([str(record.pk)] if record else [])])
        self.refusal, self.status, self._was_stale = "", 200, False
        super().__init__(auto_id=f"{self.id}-%s", label_suffix="", **options)
        for field in self.fields.values():
            # A browser would cut pasted text to this length, and say nothing.
            field.widget.attrs.pop("maxlength", None)

    def write(self, given: dict[str, Any]) -> str | None:
        raise NotImplementedError

    @property
    def version(self) -> int:
        """Of the record that the person was looking at. No record has version 0."""
        sent = self.data.get("version", "")
        return int(sent) if sent.isdecimal() and len(sent) < 12 else 0

    def hidden_values(self) -> dict[str, str]:
        values = {"form": self.id, "once": secrets.token_urlsafe(12)}
        if self.carries_version:
            # It moves on to the present version only once the person has been told of the change.
            is_untold = self.is_bound and not self._was_stale
            values["version"] = str(self.version if is_untold else self.record.version)
        return values

    def submit(self, sent: QueryDict) -> str | None:
        """Where to go next, with "" for the same page. None if it was refused."""
        self.data, self.is_bound = _with_plain_newlines(sent), True
        try:
            return once(self.actor, _key_of(sent), self._validate_and_write)
        except ValidationError as error:
            self.refusal, self.status = " ".join(error.messages), 400
        except RefusedError as error:
            self.refusal, self.status = str(error), error.status
            self._was_stale = isinstance(error, StaleError)
        except ProtectedError:
            self.refusal, self.status = "That is still in use, so it was not deleted.", 409
        except IntegrityError:
            self.refusal, self.status = "There is one with that name already.", 409
        except ObjectDoesNotExist:
            self.refusal, self.status = "That has been deleted meanwhile.", 409
        self._after_refusal()
        return None

    def _validate_and_write(self) -> str:
        if not self.is_valid():
            raise ValidationError(self.non_field_errors() or "Nothing was saved.")
        return self._save() or self.destination

    def _save(self) -> str | None:
        return self.write(dict(self.cleaned_data))

    def _after_refusal(self) -> None:
        if self.is_menu:
            faults = [text for name in self.fields for text in self.errors.get(name, ())]
            self.refusal = " ".join([self.refusal, *faults])
            self.is_bound, self._errors = False, None


class EditForm(PageForm):
    success = "Saved."

    def __init__(self, actor: Actor, record: Any, **options: Any) -> None:
        super().__init__(actor, record, **options)
        # By field: the older value that a refused form's typed text was made from.
        self._still_seen: dict[str, Any] = {}

    def stored(self, name: str) -> Any:
        """The record's value for a field. A set is a list."""
        value = getattr(self.record, name)
        return list(value.all()) if isinstance(value, Manager) else value

    def lock(self) -> Any:
        """The record as it is now. It stays so until `write` has finished."""
        return type(self.record).objects.select_for_update(no_key=True).get(pk=self.record.pk)

    def get_initial_for_field(self, field: forms.Field, name: str) -> Any:
        return self.stored(name)

    def hidden_values(self) -> dict[str, str]:
        seen = {name: _plain(self.stored(name)) for name in self.fields} | self._still_seen
        return super().hidden_values() | {
            f"seen-{name}": json.dumps(value) for name, value in seen.items()
        }

    def full_clean(self) -> None:
        """A box that was ticked when the form was made may since have been taken away."""
        for name, field in self.fields.items() if self.is_bound else ():
            if hasattr(field, "choices") and isinstance(self.stored(name), list):
                gone = set(self._seen(name)) - {str(value) for value, _ in field.choices}
                self.data.setlist(name, [v for v in self.data.getlist(name) if v not in gone])
        super().full_clean()

    def _save(self) -> str | None:
        self.record, changes = self.lock(), {}
        for name, new in self.cleaned_data.items():
            seen, now = self._seen(name), self.stored(name)
            if _plain(new) in (seen, _plain(now)):
                continue
            if isinstance(seen, list):
                changes[name] = self._with_deltas(name, list(new))
            elif seen == _plain(now):
                changes[name] = new
            else:
                self.errors[name] = self.error_class([self._changed_meanwhile(name)])
        if self.errors:
            raise StaleError("Nothing was saved. Save again to replace the other change.")
        return self.write(changes) if changes else None

    def _seen(self, name: str) -> Any:
        """A form that does not say what it was made from is taken to be out of date."""
        is_set = isinstance(self.stored(name), list)
        try:
            seen = json.loads(self.data.get(f"seen-{name}", ""))
        except (ValueError, RecursionError):
            return [] if is_set else None
        if is_set:
            return _plain(seen) if isinstance(seen, list) else []
        return str(seen)

    def _with_deltas(self, name: str, chosen: list[Any]) -> list[Any]:
        seen = set(self._seen(name))
        removed = seen - set(_plain(chosen))
        if hasattr(self.fields[name], "choices"):
            # What the form did not offer, the person cannot have taken out.
            removed &= {str(value) for value, _ in self.fields[name].choices}
        added = [item for item in chosen if _plain(item) not in seen]
        items = {_plain(item): item for item in (*self.stored(name), *added)}
        return [item for key, item in items.items() if key not in removed]

    def _changed_meanwhile(self, name: str) -> str:
        field, now = self.fields[name], self.stored(name)
        words = {str(value): word for value, word in getattr(field, "choices", ())}
        if isinstance(now, bool):
            now = "on" if now else "off"
        shown = Truncator(words.get(_plain(now), _plain(now)) or "nothing").chars(2000)
        return f"Somebody has changed this meanwhile, to: {shown}"

    def _after_refusal(self) -> None:
        """What the person did not touch shows its present value."""
        super()._after_refusal()
        if self.is_menu:
            return
        for name, field in self.fields.items():
            if name not in self.cleaned_data:
                self._still_seen[name] = self._seen(name)
            elif _plain(self.cleaned_data[name]) == self._seen(name):
                shown = field.prepare_value(self.stored(name))
                self.data.setlist(name, shown if isinstance(shown, list) else [shown])
            elif name not in self.errors:
                self._still_seen[name] = self._seen(name)


def outcome_of_repeat(actor: Actor, sent: QueryDict) -> str | None:
    """Where this very form led when it was saved before. None if it never was."""

    def refuse() -> str:
        raise RefusedError

    try:
        return once(actor, _key_of(sent), refuse)
    except RefusedError:
        return None


def _key_of(sent: QueryDict) -> str:
    """With other text it is another write, and must not be taken for a repeat."""
    return repr(sorted(item for item in sent.lists() if item[0] != "csrfmiddlewaretoken"))


def _plain(value: Any) -> Any:
    """As text, or a sorted list of texts, so that stored and sent values can be compared."""
    if isinstance(value, list | QuerySet):
        return sorted(str(_plain(item)) for item in value)
    if isinstance(value, Model):
        return str(value.pk)
    return "" if value is None else _plain_newlines(str(value)).strip()


def _with_plain_newlines(sent: QueryDict) -> QueryDict:
    data = sent.copy()
    for name, values in sent.lists():
        data.setlist(name, [_plain_newlines(value) for value in values])
    return data


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
