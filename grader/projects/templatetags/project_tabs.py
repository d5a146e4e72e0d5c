"""The tabs above a project's pages. A page belongs to the tab whose address its own begins with."""

from django import template
from django.urls import reverse

register = template.Library()


@register.simple_tag(takes_context=True)
def project_tabs(context: template.Context) -> list[tuple[str, str, bool]]:
    project, can_review = context["project"], context["can_review"]
    compares = project.rubric.task_kind.mirrored
    tabs = [
        ("Overview", "runs:overview", True),
        ("Items", "intake:items", True),
        ("Label" if compares else "Mark", "review:mark", can_review),
        ("Review", "review:queue", can_review),
        ("Results", "review:results", True),
        ("Verdict", "reports:verdict", compares),
        ("Trust", "reports:trust", True),
        ("Summary", "reports:summary", not compares),
        ("Export", "exports:index", True),
        ("Rubric", "projects:rubric", True),
        ("Model", "judges:choose", context["is_owner"]),
        ("Settings", "projects:settings", context["is_owner"]),
    ]
    urls = {label: reverse(name, args=[project.pk]) for label, name, shown in tabs if shown}
    here = max((url for url in urls.values() if context["request"].path.startswith(url)), key=len, default="")
    return [(label, url, url == here) for label, url in urls.items()]
