"""Pages and API routes on a site that has nothing else to do."""

from collections.abc import Callable
from functools import partial
from itertools import cycle

from benchmarks.size import items
from benchmarks.size.bench import Bench
from benchmarks.size.people import Desk, Person, until

Requests = dict[str, Callable[[], object]]


def pages(bench: Bench) -> None:
    with bench.scored_site() as site:
        owner, *_ = site.start()
        for name, request in (daily_pages(bench, owner) | other_requests(bench, owner)).items():
            bench.repeat(name, request)
        for name in ("Trust", "Summary"):
            report(bench, owner, name)
        bench.repeat("Save and next, reviewing", Desk(owner, "sitting").save_and_next)
        bench.repeat("Save and next, marking", Desk(owner, "mark").save_and_next)


def daily_pages(bench: Bench, person: Person) -> Requests:
    last, late_item = bench.size // 50 - 1, bench.size - 10
    paths = {
        "Results": "results/",
        "Results by score": "results/?sort=-score",
        "Results by name, deep": f"results/?sort=name&page={last}",
        "Results by priority, deep": f"results/?sort=-priority&page={last}",
        "Results, one flag by name": "results/?flag=torn&sort=name",
        "Results, a rare flag": "results/?flag=welfare",
        "Results, graded by score": f"results/?show=graded&sort=score&page={last // 100 + 1}",
        "Results, ungraded by score, deep": f"results/?show=ungraded&sort=score&page={last // 2}",
        "Results without a score": "results/?show=unscored",
        "Results, searched": f"results/?search={items.name_of(late_item).split()[1]}",
        "Results, searched widely by score": "results/?search=item&sort=score",
        "Queue": "review/",
        "Overview": "",
        "Progress": "runs/live/",
    }
    # Another each time, since a person's first sight of a prediction is written down.
    unseen = cycle(range(late_item, 0, -7))
    requests = {name: partial(person.get, path) for name, path in paths.items()}
    return requests | {"Item": lambda: person.get(f"results/{next(unseen)}/")}


def other_requests(bench: Bench, person: Person) -> Requests:
    paths = {
        "Projects": "/",
        "Items": "items/",
        "Items, deep": f"items/?page={bench.size // 50}",
        "Items, searched": f"items/?q={items.key_of(bench.size - 10)}",
        "Mark": "mark/",
        "Confident items": "review/confident/",
        "Held feedback": "review/feedback/",
        "History": "results/history/",
        "Rubric": "rubric/",
        "Model": "model/",
        "Guidance": "model/guidance/",
        "Export": "export/",
        "Feedback sheets": "export/feedback/",
    }
    routes = {
        "API: 100 results": f"results?after={bench.size - 100}",
        "API: 100 items": f"items?after={bench.size - 100}",
        "API: 100 marks": "marks",
        "API: estimate": "estimate",
    }
    return {name: partial(person.get, path) for name, path in paths.items()} | {
        name: partial(person.api, route) for name, route in routes.items()
    }


def report(bench: Bench, person: Person, name: str) -> None:
    request = partial(person.get, f"{name.lower()}/")
    with bench.once(f"{name}, worked out"):
        until(lambda: "Working out the figures" not in request().text, pause=0.2)
    bench.repeat(name, request)
