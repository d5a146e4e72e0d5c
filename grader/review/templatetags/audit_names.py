from django import template

from grader.review.audits import name_of

register = template.Library()
register.filter("audit_name", name_of)
