"""The stages that keep a draft score on every item while the rest of the run refines it."""

from grader.runs.calls.asking import prompt_for
from grader.runs.models import Call
from grader.runs.plans import drafts_whole_project
from grader.runs.stages.judging import enqueue_drafts
from grader.runs.stages.step import Step
from grader.runs.versions import adopted


def draft_scores(step: Step) -> None:
    """Returns once each drafted item has been judged once, and the pages show the result."""
    if "revision" not in step.run.memo:
        step.wait_for(enqueue_drafts(step, step.prompt))
    if drafts_whole_project(step.run):
        step.fresh_fit()


def apply_guidance(step: Step) -> None:
    """Switches `run.prompt` to the adopted guidance only after every draft has a replacement under it."""
    run, version = step.run, adopted(step.project)
    prompt = prompt_for(run, version.guidance if version else "")
    if prompt != run.prompt:
        # The guidance may have been edited since this stage began.
        run.calls.filter(state=Call.State.WAITING).exclude(prompt=prompt).delete()
        step.wait_for(enqueue_drafts(step, prompt))
    step.save(version=version, prompt=prompt)
