"""Django's forms for passwords, with limits on guessing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from django import forms
from django.contrib.auth import forms as auth
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from baker_oven.server.accounts.addresses import address_of
from baker_oven.server.accounts.browsers import known_mark
from baker_oven.server.accounts.settings import PASSWORD_LENGTH
from baker_oven.server.rules import attempts

TOO_MANY = "too_many_attempts"
_PASSWORD_HELP = f"{PASSWORD_LENGTH} characters or more."


@contextmanager
def counted(limits: attempts.Limits) -> Iterator[None]:
    """An attempt that stays counted if it raises."""
    try:
        attempts.count(limits)
    except attempts.TooManyAttemptsError as error:
        raise ValidationError(str(error), code=TOO_MANY) from None
    yield
    attempts.forgive(limits)


def status_of(form: forms.Form) -> int:
    return 429 if any(form.has_error(name, TOO_MANY) for name in form.errors) else 200


class SignInForm(auth.AuthenticationForm):
    error_messages: ClassVar[dict[str, str]] = auth.AuthenticationForm.error_messages | {
        "invalid_login": "That name and password do not match."
    }

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(request, label_suffix="", **options)
        self.fields["username"].label = "Name"

    def clean(self) -> Any:
        if self.errors:
            return self.cleaned_data
        name = self.cleaned_data["username"]
        mark = known_mark(self.request, name)
        with counted(attempts.for_password(name, address_of(self.request), mark)):
            return super().clean()


class NewAccountForm(auth.UserCreationForm):
    def __init__(self, **options: Any) -> None:
        super().__init__(label_suffix="", **options)
        _word(self, "username", "Name", "Your team will see it. It has no spaces.")
        _word(self, "password1", "Password", _PASSWORD_HELP)
        _word(self, "password2", "Password again")


class FirstPasswordForm(auth.SetPasswordForm):
    """The local user begins with none."""

    def __init__(self, user: Any, **options: Any) -> None:
        super().__init__(user, label_suffix="", **options)
        _word(self, "new_password1", "New password", _PASSWORD_HELP)
        _word(self, "new_password2", "New password again")


class NewPasswordForm(FirstPasswordForm, auth.PasswordChangeForm):
    end_terminals = forms.BooleanField(
        label="Sign my terminals out too",
        help_text="A conductor that uses one stops working until you run baker login again.",
        initial=True,
        required=False,
    )

    def clean_old_password(self) -> Any:
        with counted(attempts.for_old_password(self.user.username)):
            return super().clean_old_password()


def _word(form: forms.Form, name: str, label: str, help_text: str = "") -> None:
    form.fields[name].label, form.fields[name].help_text = label, help_text
