"""Projects that a loopback judge scores."""

from grader.judges.choice import choose
from grader.judges.models import Connection
from grader.projects.marks import add_marks
from grader.projects.models import Item, Mark
from grader.runs.control import start_run
from grader.runs.results import current_fit, predictions_of
from tests.support.model_server import MODEL
from tests.support.work import drain


def connect(project, server, **fields):
    """`server` is a ModelServer or its address."""
    url = getattr(server, "url", server)
    connection = Connection.objects.create(name="Loopback", base_url=url, model=MODEL, **fields)
    choose(project, connection)
    return connection


def quality_of(number):
    return number * 7 % 10 / 9


def add_essays(project, count, *, marked=0):
    """Each states its own quality, which the loopback judge and the marks both follow."""
    first = project.items.count()
    items = [Item(project=project, key=f"e{number}") for number in range(first, first + count)]
    for number, item in enumerate(items, first):
        item.set_work(
            {"text": f"Essay {number} says that uniforms save time. quality={quality_of(number):.2f}"}
        )
    Item.objects.bulk_create(items)
    marks = [
        Mark(
            item=item,
            scores=dict.fromkeys(project.rubric.names, 1 + round(3 * quality_of(number))),
            chosen=Mark.Chosen.IMPORTED,
            blind=True,
        )
        for number, item in enumerate(items[:marked], first)
    ]
    add_marks(project, marks)
    return items


def run_to_the_end(project, **options):
    """Or until it pauses."""
    run = start_run(project, None, **{"use_encoder": False, **options})
    drain()
    run.refresh_from_db()
    return run


def shown(project):
    """The predictions that the project's pages show, by item key."""
    return {each.item.key: each for each in predictions_of(current_fit(project)).select_related("item")}


def scored(project):
    return {key for key, prediction in shown(project).items() if prediction.score is not None}
