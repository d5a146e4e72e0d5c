"""The administrators' pages for model connections."""

from django.contrib import messages
from django.db.models import Count, ProtectedError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from grader.accounts.access import admin_view
from grader.judges.forms import ConnectionForm, ServerForm
from grader.judges.interface import JudgeError
from grader.judges.models import Connection
from grader.judges.presets import PRESETS


@admin_view
@require_safe
def connections(request: HttpRequest) -> HttpResponse:
    listed = Connection.objects.annotate(projects=Count("choices")).order_by("name", "pk")
    return render(request, "judges/connections.html", {"listed": listed, "presets": PRESETS.values()})


@admin_view
@sensitive_post_parameters("key")
def add_connection(request: HttpRequest) -> HttpResponse:
    if not (preset := PRESETS.get(request.GET.get("preset", "other"))):
        raise Http404
    unsaved = Connection(base_url=preset.base_url, concurrency=preset.concurrency)
    form = ServerForm(request.POST or None, instance=unsaved)
    if form.is_valid():
        return redirect("judges:connection", form.save().pk)
    return render(request, "judges/add_connection.html", {"form": form, "preset": preset})


@admin_view
@sensitive_post_parameters("key")
def connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    # The form changes its instance even when it is invalid, so the page gets a copy of its own.
    stored, edited = (get_object_or_404(Connection, pk=connection_id) for _ in range(2))
    form = ConnectionForm(request.POST or None, instance=edited)
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("judges:connection", connection_id)
    return render(request, "judges/connection.html", {"form": form, "connection": stored})


@admin_view
@require_POST
def list_models(request: HttpRequest, connection_id: int) -> HttpResponse:
    stored = get_object_or_404(Connection, pk=connection_id)
    from grader.judges import probe

    try:
        context = {"models": probe.list_models(stored), "connection": stored}
    except JudgeError as error:
        context = {"problem": probe.explained(error)}
    return render(request, "judges/model_list.html", context)


@admin_view
@require_POST
def test_connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    stored = get_object_or_404(Connection.objects.exclude(model=""), pk=connection_id)
    from grader.judges import probe

    problem = ""
    try:
        probe.run_test(stored)
    except JudgeError as error:
        problem = probe.explained(error)
    return render(request, "judges/test.html", {"connection": stored, "problem": problem})


@admin_view
@require_POST
def copy_connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    """Another model on the same server, without asking for the key again."""
    stored = get_object_or_404(Connection, pk=connection_id)
    shared = ("base_url", "sealed_key", "concurrency", "deadline_seconds", "from_command_line")
    copy = Connection.objects.create(**{name: getattr(stored, name) for name in shared})
    return redirect("judges:connection", copy.pk)


@admin_view
@require_POST
def delete_connection(request: HttpRequest, connection_id: int) -> HttpResponse:
    try:
        get_object_or_404(Connection, pk=connection_id).delete()
    except ProtectedError:
        messages.error(
            request, "A project still uses this connection. To stop it being used, forget its key."
        )
        return redirect("judges:connection", connection_id)
    messages.success(request, "The connection and its key are deleted.")
    return redirect("judges:connections")
