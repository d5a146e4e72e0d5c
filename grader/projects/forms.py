from typing import Any

from django import forms

from grader.accounts.models import User
from grader.formatting import points
from grader.projects.access import visible_projects
from grader.projects.models import Project, Role
from grader.projects.starters import STARTERS, starter
from predictions.rubric import Rubric

MAX_BOUNDARIES = 20


class NewProjectForm(forms.Form):
    title = forms.CharField(label="Name", max_length=200)
    starter = forms.ChoiceField(choices=[(name, name) for name in STARTERS])
    earlier = forms.ModelChoiceField(Project.objects.none(), required=False)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.earlier_projects = visible_projects(user).order_by("-pk")
        self.fields["earlier"].queryset = self.earlier_projects  # type: ignore[attr-defined]

    def rubric(self) -> Rubric:
        earlier = self.cleaned_data["earlier"]
        model = earlier.rubric if earlier else starter(self.cleaned_data["starter"])
        return Rubric.from_dict({**model.to_dict(), "title": self.cleaned_data["title"]})


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)))


class SystemNamesForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ("name_a", "name_b")
        labels = {"name_a": "System A (the baseline)", "name_b": "System B"}


class BoundariesForm(forms.Form):
    boundaries = forms.CharField(
        label="Grade boundaries",
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 4, "placeholder": "Pass 8\nMerit 12"}),
        help_text="One on each line: a name, then the lowest total that earns it.",
    )

    def __init__(self, project: Project, data: Any) -> None:
        lines = [f"{boundary['name']} {points(boundary['total'], 6)}" for boundary in project.boundaries]
        super().__init__(data, initial={"boundaries": "\n".join(lines)})
        self.rubric = project.rubric

    def clean_boundaries(self) -> list[dict[str, Any]]:
        lines = [line for line in self.cleaned_data["boundaries"].splitlines() if line.strip()]
        if len(lines) > MAX_BOUNDARIES:
            raise forms.ValidationError(f"Give at most {MAX_BOUNDARIES} boundaries.")
        return sorted(map(self._boundary, lines), key=lambda boundary: boundary["total"])

    def _boundary(self, line: str) -> dict[str, Any]:
        *name, number = line.split()
        try:
            total = float(number.replace(",", "."))
        except ValueError:
            raise forms.ValidationError(f"“{line}” does not end in a number.") from None
        low, high = self.rubric.min_total, self.rubric.max_total
        if not low <= total <= high:
            raise forms.ValidationError(f"“{line}”: totals run from {points(low)} to {points(high)}.")
        return {"name": " ".join(name).rstrip(":") or number, "total": total}
