"""Tells an owner who has chosen no judge that a model is connected, before the weak one is started."""

from typing import Any

from django import template

from grader.judges.choice import offered_connections
from grader.judges.models import Choice

register = template.Library()


@register.inclusion_tag("judges/offer.html", takes_context=True)
def judge_offer(context: template.Context) -> dict[str, Any]:
    project = context["project"]
    if not context["is_owner"] or Choice.objects.filter(project=project).exists():
        return {}
    return {"project": project, "offered": list(offered_connections(project, context["user"])[:2])}
