import pytest

from tests.support.site import Site

pytestmark = pytest.mark.own_stack


@pytest.mark.parametrize(
    ("variable", "typed"),
    [("GRADER_TIME_ZONE", "Lisbon"), ("DATABASE_URL", "nonsense"), ("GRADER_URL", "grader.example.org")],
)
def test_a_mistyped_setting_is_named_in_one_sentence(tmp_path, variable, typed):
    with Site(tmp_path, **{variable: typed}) as site:
        refused = site.run("check", check=False)
    assert refused.returncode == 2
    assert refused.stderr.startswith(f"Grader cannot go on: {variable} must")
    assert refused.stderr.count("\n") == 1
