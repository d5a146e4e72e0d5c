"""The method: from a rubric, evidence and a few marks to a distribution for every score."""

from predictions.distribution import BarDistribution
from predictions.evidence import Evidence, Mark
from predictions.fitting import Fit, fit
from predictions.notebook import grade
from predictions.results import Predictions
from predictions.rubric import Rubric
from predictions.scales import bar_values

__all__ = [
    "BarDistribution",
    "Evidence",
    "Fit",
    "Mark",
    "Predictions",
    "Rubric",
    "bar_values",
    "fit",
    "grade",
]
