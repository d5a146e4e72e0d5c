from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.http import HttpRequest

from grader.accounts.models import User


class NewAccountForm(auth_forms.BaseUserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
        field_classes = {"username": auth_forms.UsernameField}
        error_messages = {"username": {"unique": "That user name is taken."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _shorten_help(self, "password1", "password2")


class NewPasswordForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _shorten_help(self, "new_password1", "new_password2")


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    pass


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100)


def attempted_username(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """The name that throttling counts against, so that another spelling is no fresh start."""
    typed = (credentials or {}).get("username") or request.POST.get("username", "")
    return User.normalize_username(typed).replace("\0", "")[:150]


def _shorten_help(form: forms.BaseForm, password: str, repeat: str) -> None:
    form.fields[password].help_text = "At least 8 characters, and not a common password."
    form.fields[repeat].label = "Password again"
    form.fields[repeat].help_text = ""
