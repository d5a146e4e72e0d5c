from typing import Any

from django import template

from grader.exports.frozen import model_warning
from grader.exports.models import AppliedGrader

register = template.Library()


@register.inclusion_tag("exports/frozen_notice.html", takes_context=True)
def frozen_notice(context: template.Context) -> dict[str, Any]:
    """Says which frozen grader scores the project, and warns if its model has changed."""
    project = context["project"]
    applied = AppliedGrader.objects.filter(project=project).only("name").first()
    return {"applied": applied, "warning": applied and model_warning(project)}
