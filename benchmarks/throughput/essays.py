"""Generated essays of about 400 words, and the project that holds them."""

import random

WORDS = (
    "school uniform student teacher morning because however parents choice money time learn class believe "
    "should would many people think rules friends important example reason also different clothes the a of"
)


def essays(count: int) -> list[str]:
    chance = random.Random(0)
    words = WORDS.split()
    return [
        " ".join(" ".join(chance.choices(words, k=16)).capitalize() + "." for _ in range(25))
        for _ in range(count)
    ]


def start_project(url: str, count: int, at_once: int) -> None:
    """Runs inside the site being measured."""
    from grader.projects.models import Item
    from grader.runs.control import start_run
    from tests.support.factories import make_project
    from tests.support.runs import connect

    project = make_project()
    connect(project, url, concurrency=at_once)
    items = [Item(project=project, key=str(number)) for number in range(count)]
    for item, text in zip(items, essays(count), strict=True):
        item.set_work({"text": text})
    Item.objects.bulk_create(items, batch_size=500)
    start_run(project, None, use_encoder=False)
