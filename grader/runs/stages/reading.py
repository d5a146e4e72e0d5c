"""The stages that download the local models and read the work."""

from collections.abc import Collection
from functools import partial

from grader.jobs.apart import apart
from grader.judges.builtin import BuiltInJudge
from grader.judges.downloads import fetch
from grader.projects.models import Item
from grader.runs.plans import LARGE_PROJECT
from grader.runs.reading import encoder_name, read_items, unread_ids
from grader.runs.stages.judging import ask_first_calls
from grader.runs.stages.step import Step
from grader.runs.teaching import marked_items

# So many are given the plain measures at the start, which is all that a first draft needs.
FIRST_READ = 500


def download(step: Step) -> None:
    if step.run.lane_id is not None:
        judge = step.judging.judge
        if isinstance(judge, BuiltInJudge):
            fetch(judge.model_name, partial(step.report, note="Downloading the built-in judge"))
        ask_first_calls(step)
    if step.standing.use_encoder and not step.run.is_trial:
        fetch(encoder_name(), partial(step.report, note="Downloading the encoder"))


def read_marked(step: Step) -> None:
    marked = set(marked_items(step.project).values_list("pk", flat=True))
    ready = step.project.items.filter(state=Item.State.READY).order_by("pk").values_list("pk", flat=True)
    if step.run.lane_id is not None:
        read_items(step.project, marked.union(ready[:FIRST_READ]), encoder=False)
    _read(step, marked, encoder=step.standing.use_encoder)


def read_rest(step: Step) -> None:
    # The plain measures are quick, and drafts can be made from them while the encoder reads.
    _read(step, None, encoder=False)
    if _encoder_is_worth_it(step):
        _read(step, None, encoder=True)


def _encoder_is_worth_it(step: Step) -> bool:
    """Asked again at each turn, since more marks may have come in."""
    project = step.project
    if not step.standing.use_encoder or not unread_ids(project, encoder=True):
        return False
    if step.standing.frozen_fit or project.items.filter(state=Item.State.READY).count() <= LARGE_PROJECT:
        return True
    return marked_items(project).exists() and step.fresh_fit().report.get("encoder_helps") is not False


def _read(step: Step, item_ids: Collection[int] | None, *, encoder: bool) -> None:
    def on_progress(done: int, left_at_first: int) -> None:
        # The count starts again with each turn, so the total is remembered.
        name = f"total with encoder: {encoder}"
        if left_at_first > step.run.memo.get(name, 0):
            step.save(memo={**step.run.memo, name: left_at_first})
        total = step.run.memo[name]
        step.report(total - left_at_first + done, total)
        step.make_way()

    # The encoder stays here: it is slow to load, and lets other threads run while it computes.
    items = 0 if encoder or item_ids is not None else len(unread_ids(step.project, encoder=False))
    read = partial(read_items, step.project, item_ids, encoder=encoder)
    apart(read, items=items, check=step.lease.check, on_progress=on_progress)
