"""An administrator's description of a connection."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from grader.judges.addresses import ConnectionProblem, clean_address, clean_key
from grader.judges.models import EFFORTS, MAX_CONCURRENCY, Connection


def _price(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, help_text=help_text, required=False, min_value=0, max_value=1e6)


class ServerForm(forms.ModelForm):
    key = forms.CharField(
        label="API key",
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="Stored encrypted, never shown again, and sent only to this address.",
    )

    class Meta:
        model = Connection
        fields = ["base_url"]
        labels = {"base_url": "Address"}

    def clean_base_url(self) -> str:
        try:
            return clean_address(self.cleaned_data["base_url"])
        except ConnectionProblem as problem:
            raise ValidationError(str(problem)) from None

    def clean_key(self) -> str:
        try:
            return clean_key(self.cleaned_data["key"])
        except ConnectionProblem as problem:
            raise ValidationError(str(problem)) from None

    def save(self, commit: bool = True) -> Connection:
        connection = self.instance
        if self.cleaned_data["key"] or self.cleaned_data.get("forget_key"):
            connection.set_key(self.cleaned_data["key"])
        connection.name = connection.name or connection.model[:200]
        return super().save(commit)


class ConnectionForm(ServerForm):
    model = forms.CharField(max_length=255)
    name = forms.CharField(max_length=200, required=False, help_text="What project owners see.")
    forget_key = forms.BooleanField(label="Forget the stored key", required=False)
    concurrency = forms.IntegerField(
        label="Calls at once", min_value=1, max_value=MAX_CONCURRENCY, help_text="For all workers together."
    )
    deadline_seconds = forms.FloatField(
        label="Seconds for a reply", min_value=1, max_value=3600, help_text="A slower call is tried again."
    )
    context_tokens = forms.IntegerField(
        label="Context, in tokens",
        required=False,
        min_value=1024,
        max_value=10**9,
        help_text="If you know it.",
    )
    reasoning_effort = forms.ChoiceField(required=False, help_text="More is slower and costs more.")
    input_price = _price("Input")
    cached_price = _price("Cached input")
    output_price = _price("Output")

    class Meta(ServerForm.Meta):
        fields = [
            "model",
            "name",
            "base_url",
            "concurrency",
            "deadline_seconds",
            "context_tokens",
            "reasoning_effort",
            "input_price",
            "cached_price",
            "output_price",
        ]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        connection = self.instance
        accepted = [*connection.findings.get("efforts", EFFORTS), connection.reasoning_effort]
        efforts = [("", "The model's own"), *((e, e.capitalize()) for e in EFFORTS if e in accepted)]
        self.fields["reasoning_effort"].choices = efforts  # type: ignore[attr-defined]
        self.initial["deadline_seconds"] = f"{connection.deadline_seconds:g}"
        if connection.name == connection.model[:200]:
            # A name that only repeats the model follows it.
            self.initial["name"] = ""
            self.fields["name"].widget.attrs["placeholder"] = "The model's name"
        if connection.sealed_key:
            self.fields["key"].widget.attrs["placeholder"] = "Stored; leave empty to keep it"
        else:
            del self.fields["forget_key"]

    def clean(self) -> dict[str, Any]:
        data, before = self.cleaned_data, self.instance
        moved = data.get("base_url", before.base_url) != before.base_url
        if moved and before.sealed_key and not (data.get("key") or data.get("forget_key")):
            self.add_error(
                "key", "A key goes only to the address it was given for. Enter it again, or forget it."
            )
        if (data.get("input_price") is None) != (data.get("output_price") is None):
            self.add_error("output_price", "Give both the input and the output price, or neither.")
        if moved or {"model", "reasoning_effort", "key"} & set(self.changed_data):
            before.findings, before.tested_at = {}, None
        return data
