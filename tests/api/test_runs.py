import json

import pytest

from grader.api.routes.results import Result
from grader.exports.results import write_results
from tests.support.model_server import ModelServer
from tests.support.runs import add_essays, connect
from tests.support.work import drain

pytestmark = pytest.mark.django_db(transaction=True)

PLAIN = {"use_encoder": False, "evolve": False, "rollouts": 1}


def test_a_run_that_is_asked_for_twice_pays_once_and_gives_the_results_files_records(api, project, tmp_path):
    add_essays(project, 12, marked=6)
    here = f"/projects/{project.pk}"
    with ModelServer() as server:
        connect(project, server)
        assert api(f"GET {here}/estimate?rollouts=1&evolve=false")["calls"] == 12
        run = api(f"POST {here}/runs", PLAIN, status=202)
        assert api(f"POST {here}/runs", PLAIN)["id"] == run["id"]
        assert api(f"POST {here}/runs/{run['id']}/pause")["state"] == "paused"
        api(f"POST {here}/runs/{run['id']}/resume")
        drain()

    assert (api(f"GET {here}/runs/{run['id']}")["state"], len(server.calls)) == ("done", 12)
    assert api(f"GET {here}")["up_to_date"]
    assert set(api(f"GET {here}/fit")["mark_next"]) == {f"e{number}" for number in range(6, 12)}
    results = api(f"GET {here}/results")["items"]
    write_results(project, tmp_path / "out.jsonl")
    assert results == [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert results == [Result(**result).model_dump(exclude_unset=True) for result in results]


def test_a_run_with_nothing_to_score_says_so(api, project):
    assert "nothing to score" in api(f"POST /projects/{project.pk}/runs", {}, status=409)["detail"]
