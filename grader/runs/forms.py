from django import forms

from grader.runs.control import LARGEST_BUDGET
from grader.runs.plans import MOST_ROLLOUTS


class BudgetForm(forms.Form):
    budget = forms.FloatField(required=False, min_value=0.0001, max_value=LARGEST_BUDGET / 10)
    token_budget = forms.IntegerField(required=False, min_value=1, max_value=int(LARGEST_BUDGET / 10))


class StartForm(BudgetForm):
    guidance = forms.ChoiceField(required=False, choices=[(name, name) for name in ("learn", "relearn")])
    use_encoder = forms.BooleanField(required=False)
    rollouts = forms.IntegerField(required=False, min_value=1, max_value=MOST_ROLLOUTS)
