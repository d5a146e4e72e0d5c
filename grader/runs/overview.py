"""Where a project stands, and what to do next."""

from functools import cached_property

from django.db.models import Count, Q, QuerySet
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Left

from grader.jobs.queueing import worker_alive
from grader.judges.choice import choice_for
from grader.judges.interface import JudgeError, Usage
from grader.judges.models import Source
from grader.projects.models import Item, Project
from grader.runs.estimates import Estimate, Tally, estimate, is_outdated
from grader.runs.judging import Judging, judging_for
from grader.runs.models import FAILED_PRIORITY, NEEDS_A_PERSON, Prediction, Run, Standing
from grader.runs.plans import can_evolve
from grader.runs.progress import Progress, progress
from grader.runs.results import by_grade, current_fit, is_stale, predictions_of
from grader.runs.rollouts import scoring_run
from grader.runs.teaching import marked_items, marks_to_aim_for
from grader.runs.versions import current_guidance

FAILURES_LISTED = 8


class Overview(Tally):
    """Everything is worked out when first asked for, so a page pays only for what it shows."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.fit, self.run = current_fit(project), scoring_run(project)
        self.standing = Standing.objects.filter(project=project).first() or Standing()
        self.choice = choice_for(project)
        self.compares = project.rubric.task_kind.mirrored
        self.is_under_way = bool(self.run and not self.run.is_finished)
        self.judging: Judging | None = None
        # Why the project's model may not be used.
        self.obstacle = ""
        try:
            self.judging = judging_for(project)
        except JudgeError as error:
            self.obstacle = str(error)

    @cached_property
    def next_step(self) -> str:
        """One of add, score, mark, review and export, or for a comparison verdict."""
        if not self.ready:
            return "add"
        if self.choice.source == Source.NONE and not self.marked and not self.standing.frozen_fit:
            return "mark"
        if not self.scored if self.is_under_way else self.needs_a_run:
            return "score"
        if self.graded >= self.ready and not self.compares:
            return "export"
        if self.marks_wanted:
            return "mark"
        return "verdict" if self.compares else "review"

    @property
    def path(self) -> list[tuple[str, str]]:
        """Each step's label, and whether it is done, current or waiting."""
        steps = {"add": "Add the work", "score": "Get draft scores", "mark": "Mark a few"}
        steps |= {"review": "Review", "export": "Export"}
        if self.compares:
            steps = {
                "add": "Add the answers",
                "score": "Judge them",
                "mark": "Label a few",
                "verdict": "Verdict",
            }
        here = list(steps).index(self.next_step)
        states = ["done"] * here + ["current"] + ["waiting"] * len(steps)
        if self.next_step == "mark" and not self.scored:
            states[1] = "waiting"
        return list(zip(steps.values(), states, strict=False))

    @cached_property
    def needs_a_run(self) -> bool:
        if self.fit is None or self.is_outdated:
            return True
        return self.unscored > 0

    @property
    def is_unattended(self) -> bool:
        """There is work to do, and no worker to do it."""
        is_running = self.run and self.run.state == Run.State.RUNNING
        return (
            bool(is_running or (self.fit and self.fit.revision < self.project.revision))
            and not worker_alive()
        )

    @cached_property
    def is_outdated(self) -> bool:
        return bool(self.fit and not self.obstacle and is_outdated(self.project, self.judging, self.fit))

    @property
    def is_stale(self) -> bool:
        return bool(self.fit and is_stale(self.project, self.fit))

    @cached_property
    def progress(self) -> Progress | None:
        return progress(self.run) if self.run else None

    @cached_property
    def estimate(self) -> Estimate | None:
        if self.obstacle:
            return None
        # Late work is judged as the rest of the class was, so it starts no search for new guidance.
        is_late_work = self.scored > 0 and self.unscored > 0 and not self.is_outdated
        rollouts = self.run.rollouts if self.run else None
        return estimate(self.project, rollouts=rollouts, evolve=not is_late_work, tally=self)

    @property
    def relearning(self) -> Estimate:
        rollouts = self.run.rollouts if self.run else None
        return estimate(self.project, rollouts=rollouts, relearn=True, tally=self)

    @property
    def is_priced(self) -> bool:
        return bool(self.choice.connection and self.choice.connection.cost(Usage()) is not None)

    @cached_property
    def can_evolve(self) -> bool:
        return can_evolve(self.project, self.standing, self.judging)

    @cached_property
    def has_unread_marks(self) -> bool:
        """Work was marked that the encoder skipped, so it cannot yet be told whether the encoder helps."""
        return self.standing.use_encoder and marked_items(self.project).filter(reading__states=None).exists()

    @cached_property
    def set_aside(self) -> dict[str, int]:
        items = self.project.items.filter(state__in=[Item.State.HELD, Item.State.EXCLUDED])
        counts = items.aggregate(
            held=Count("pk", filter=Q(state=Item.State.HELD)), graded=Count("grade_total")
        )
        return dict(counts)

    @cached_property
    def graded(self) -> int:
        return self.project.items.filter(grade_total__isnull=False).count() - self.set_aside["graded"]

    @property
    def marks_wanted(self) -> int:
        return 0 if self.standing.frozen_fit else max(marks_to_aim_for(self.ready) - self.marked, 0)

    @property
    def scored(self) -> int:
        return self.fit.counts.get("scored", 0) if self.fit else 0

    @property
    def unscored(self) -> int:
        return self.ready - self.scored - self.failed

    @property
    def ungraded(self) -> int:
        return self.ready - self.graded

    @property
    def flagged(self) -> int:
        """As in the queue, an item that has its grade no longer counts."""
        flagged = predictions_of(self.fit).filter(NEEDS_A_PERSON).exclude(flags="")
        return by_grade(flagged, self.project, graded=False).count()

    @cached_property
    def failed(self) -> int:
        return self._failures.count()

    @cached_property
    def failures(self) -> list[Prediction]:
        listed = self._failures.select_related("item").only("error", "flags", "item__key", "item__name")
        # Pairs that were joined by question have only a digest for an id.
        listed = listed.annotate(question=Left(KeyTextTransform("question", "item__work"), 120))
        return list(listed.order_by("item_id")[:FAILURES_LISTED])

    @property
    def judge_failed(self) -> bool:
        """Some failure is the judge's, rather than work with nothing in it."""
        return self._failures.exclude(flags__contains=" empty ").exists()

    @cached_property
    def unjudged(self) -> int:
        return predictions_of(self.fit).filter(unjudged=True).count() if self.standing.score_unjudged else 0

    @cached_property
    def has_guidance(self) -> bool:
        return bool(current_guidance(self.project))

    @cached_property
    def reported_models(self) -> list[str]:
        """All that the server has said it used, if that changed or is not what was asked for."""
        if not (self.run and self.choice.connection and self.judging and not self.is_outdated):
            return []
        prompts = self.project.prompts.filter(judge=self.run.judge).order_by("pk")
        lists = prompts.values_list("reported_models", flat=True)
        names = list(dict.fromkeys(name for names in lists for name in names if name))
        # Servers add a date or a tag to the name that they are asked for, or drop its owner.
        asked = self.choice.connection.model.casefold().rpartition("/")[2]
        return names if len(names) > 1 or any(asked not in name.casefold() for name in names) else []

    @property
    def _failures(self) -> QuerySet[Prediction]:
        return predictions_of(self.fit).filter(priority=FAILED_PRIORITY, summary_json="")
