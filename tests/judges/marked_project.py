from tests.judges.tuning import marked_class
from tests.support import model_calls as calls
from tests.support.factories import make_item, make_mark


def add_marked_class(project, size=48, marked=40):
    items = [make_item(project, f"e{n}", example.work) for n, example in enumerate(marked_class(size))]
    for item in items[:marked]:
        make_mark(item, dict.fromkeys(project.rubric.names, 1 + round(3 * calls.quality(item.work["text"]))))
    return items
