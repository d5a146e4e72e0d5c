"""What differs between kinds of task on these pages. A kind that is not listed gets the plain layout."""

from grader.review.layouts.base import Layout
from grader.review.layouts.first_error import FirstErrorLayout
from grader.review.layouts.pair import PairLayout
from predictions.rubric import Rubric

LAYOUTS = {"pair": PairLayout(), "first-error": FirstErrorLayout()}


def layout_of(rubric: Rubric) -> Layout:
    return LAYOUTS.get(rubric.kind, Layout())
