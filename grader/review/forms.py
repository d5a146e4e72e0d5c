from typing import Any

from django import forms

from grader.projects.marks import MAX_COMMENT_LENGTH, MarkError
from grader.review.feedback import MAX_FEEDBACK_LENGTH
from grader.review.listing import SHOWN, SORTS
from grader.review.saving import Entry
from predictions.flags import FLAGS
from predictions.rubric import MAX_CRITERIA, Rubric


class EntryForm(forms.Form):
    token = forms.RegexField(r"^[0-9a-f]{8,64}\Z")
    comment = forms.CharField(label="Note", required=False, max_length=MAX_COMMENT_LENGTH)
    both_bad = forms.BooleanField(required=False)
    feedback = forms.CharField(required=False, max_length=MAX_FEEDBACK_LENGTH)
    feedback_fits = forms.BooleanField(required=False)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for place in range(MAX_CRITERIA):
            self.fields[f"score-{place}"] = forms.FloatField(label=f"Score {place + 1}", required=False)

    def entry(self, rubric: Rubric) -> Entry:
        if not self.is_valid():
            name, problems = next(iter(self.errors.items()))
            raise MarkError(f"{self[name].label}: {problems[0]}")
        given = {name: self.cleaned_data[f"score-{place}"] for place, name in enumerate(rubric.names)}
        scores = {name: score for name, score in given.items() if score is not None}
        return Entry(scores=scores, **{name: self.cleaned_data[name] for name in self.base_fields})


class TimeForm(forms.Form):
    minutes = forms.IntegerField(min_value=1, max_value=1440)


class ListingForm(forms.Form):
    """A value that makes no sense is as good as none."""

    search = forms.CharField(required=False, max_length=255)
    flag = forms.ChoiceField(required=False, choices=lambda: [(name, name) for name in ("any", *FLAGS)])
    show = forms.ChoiceField(required=False, choices=[(name, name) for name in SHOWN])
    sort = forms.ChoiceField(
        required=False, choices=[(way + name, name) for name in SORTS for way in ("", "-")]
    )
    page = forms.IntegerField(required=False, min_value=1, max_value=1_000_000)

    def given(self) -> dict[str, Any]:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value}
