"""Refits and runs, and the pages that people use meanwhile."""

import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle

from benchmarks.size import items
from benchmarks.size.bench import Bench, seconds_for
from benchmarks.size.judge import Judge
from benchmarks.size.people import Desk, Person, until
from benchmarks.size.sections.pages import daily_pages
from predictions.rubric import Rubric

JUDGE_SECONDS = 1
REVIEW_SECONDS = 40
BROWSING_PAUSE = 0.05
SPOT_CHECK = 10
# From this many items on, pages are timed again when most of the replies are stored.
LONG_RUN = 20_000
CONNECT = """
from grader.projects.models import Project
from tests.support.runs import connect
connect(Project.objects.get(), {url!r}, concurrency={at_once})
"""


def refit(bench: Bench) -> None:
    scores = dict.fromkeys(Rubric.from_toml(items.ESSAY_RUBRIC.read_text()).names, 3)
    with bench.scored_site() as site:
        owner, *_ = site.start()
        start_reviewing(owner)

        def mark(number: int) -> None:
            owner.api("marks", {"marks": [{"item": items.key_of(bench.size - number), "scores": scores}]})

        def forget_the_last_refit() -> None:
            """Or the next would wait out the rest that follows a slow one."""
            site.python("from grader.runs.models import StoredFit; StoredFit.objects.update(seconds=0)")

        # A process's first refit loads the method's libraries.
        forget_the_last_refit()
        with bench.once("One mark to new scores, first after a start"):
            mark(1)
            browse(bench, owner, "during a refit", lambda: owner.api()["up_to_date"])
        forget_the_last_refit()
        with bench.once("One mark to new scores", memory_of=site):
            mark(2)
            owner.wait_for_refit()
        bench.note_time("The refit alone", site.value("SELECT seconds FROM runs_storedfit ORDER BY id DESC"))


def run(bench: Bench) -> None:
    # A small project would soon have no items left to mark, or calls left to make.
    seconds, at_once = min(REVIEW_SECONDS, bench.size // 50), min(64, bench.size // 100 or 1)
    with bench.scored_site() as site, Judge(JUDGE_SECONDS) as judge:
        site.python(CONNECT.format(url=judge.url, at_once=at_once))
        owner, *reviewers = site.start()
        start_reviewing(owner)
        with bench.once("Start of a run to its first reply"):
            path = f"runs/{owner.api('runs', {'use_encoder': False, 'evolve': False})['id']}"
            until(lambda: owner.api(path)["calls_made"])
        browse(bench, owner, "early in a run", after(seconds))
        if bench.size >= LONG_RUN:
            change_pace(owner, path, judge, delay=0)
            with bench.once("Judge four fifths of the items, instant replies", memory_of=site):
                until(lambda: owner.api(path)["calls_made"] > 0.8 * bench.size, pause=1)
            change_pace(owner, path, judge, delay=JUDGE_SECONDS)
            browse(bench, owner, "late in a run", after(seconds))

        desks, calls = [Desk(person, "mark") for person in reviewers], owner.api(path)["calls_made"]
        with ThreadPoolExecutor(len(desks)) as pool:
            began = time.monotonic()
            starts = [began + place / len(desks) for place in range(len(desks))]
            times = [each for own in pool.map(partial(review, seconds), desks, starts) for each in own]
        elapsed, state = time.monotonic() - began, owner.api(path)
        assert state["state"] == "running", state
        stored = {token for (token,) in site.rows("SELECT token FROM projects_mark")}
        lost = sum(token not in stored for desk in desks for token in desk.tokens)
        bench.note("Twenty reviewers: marks", f"{len(times)} in {elapsed:.0f} s, {lost} lost")
        bench.note_p95("Twenty reviewers: save and next", times)
        bench.note("Twenty reviewers: calls a second", f"{(state['calls_made'] - calls) / elapsed:.0f}")


def start_reviewing(owner: Person) -> None:
    """A spot check and a queue in hand give the pages the most to do."""
    assert "/audit" in owner.post("trust/spot-check/", {"size": SPOT_CHECK}).url
    owner.post("review/", {"minutes": 60})


def change_pace(owner: Person, path: str, judge: Judge, delay: float) -> None:
    owner.api(f"{path}/pause", {})
    time.sleep(2 * JUDGE_SECONDS)
    judge.restart(delay)
    calls = owner.api(f"{path}/resume", {})["calls_made"]
    until(lambda: owner.api(path)["calls_made"] > calls)


def after(seconds: float) -> Callable[[], bool]:
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def browse(bench: Bench, person: Person, when: str, is_over: Callable[[], bool]) -> None:
    """One person opens the daily pages in turn, with hardly a pause."""
    times, requests = defaultdict(list), daily_pages(bench, person)
    for count, (name, request) in enumerate(cycle(requests.items())):
        if count >= len(requests) and is_over():
            break
        times[name.split()[0].strip(",")].append(seconds_for(request))
        time.sleep(BROWSING_PAUSE)
    for page, own in times.items():
        bench.note_p95(f"{page} {when}", own)


def review(count: int, desk: Desk, start: float) -> list[float]:
    """A mark each second. Any answer but success ends the benchmark."""
    times = []
    for second in range(count):
        time.sleep(max(start + second - time.monotonic(), 0))
        times.append(seconds_for(desk.save_and_next))
    return times
