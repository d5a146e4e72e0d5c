from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from grader.accounts.access import signed_in
from grader.samples import add_sample


@require_POST
def add_sample_class(request: HttpRequest) -> HttpResponse:
    return redirect("runs:overview", add_sample("class", signed_in(request)).pk)
