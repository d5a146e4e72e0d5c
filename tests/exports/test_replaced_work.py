import json

import pytest

from grader.exports.results import stream_results
from grader.intake import fixes
from grader.intake.documents import Extract
from tests.reports.scored import scored_class


@pytest.mark.parametrize("file_format", ["jsonl", "csv"])
def test_the_score_of_a_text_that_has_been_replaced_is_not_exported(project, file_format):
    *_, item = scored_class(project, count=6, marked=0)
    fixes.replace_work(project, item, "Second draft", Extract("Another essay altogether."))

    *others, last = b"".join(stream_results(project, file_format)).decode().splitlines()

    assert "replaced" in last
    assert not any("replaced" in line for line in others)
    if file_format == "jsonl":
        assert (json.loads(last)["score"], json.loads(last)["flags"]) == (None, [])
