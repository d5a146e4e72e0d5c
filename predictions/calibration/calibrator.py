"""Bayesian linear regression, averaged over many guesses at which evidence matters.

It is the Gaussian process with linear kernels, solved in weight space so that nothing grows with the
square of the items. The noise has a conjugate prior, so leaving one mark out has a closed form.
"""

from dataclasses import dataclass

import numpy as np

from predictions.distribution import softmax

# Past this many marks, the guesses that the marks have ruled out are dropped early.
MANY_MARKS = 200
SURVIVING_GUESSES = 24


@dataclass(frozen=True)
class Prior:
    """One row per guess: each column's expected weight, and its variance as a multiple of the noise's.

    `state_variances` is the same for all the encoder's states together, and takes few distinct values.
    The noise's standard deviation is expected to be `noises`, with the confidence of `noise_marks` marks.
    """

    means: np.ndarray
    variances: np.ndarray
    state_variances: np.ndarray
    noises: np.ndarray
    noise_marks: float


@dataclass(frozen=True)
class Estimate:
    mean: np.ndarray
    variance: np.ndarray

    def mixed(self, other: Estimate, share: float) -> Estimate:
        gap = other.mean - self.mean
        variance = (1 - share) * (self.variance + share * gap**2) + share * other.variance
        return Estimate(self.mean + share * gap, variance)


@dataclass(frozen=True)
class Line:
    """The average over the guesses. `floor` is the part of `noise` that no number of marks would remove."""

    weights: np.ndarray
    covariance: np.ndarray
    state_weights: np.ndarray
    noise: float
    floor: float

    def predict(self, design: np.ndarray, states: np.ndarray) -> Estimate:
        mean = design @ self.weights
        if self.state_weights.size:
            mean = mean + states @ self.state_weights
        return Estimate(mean, self.noise + np.sum(design @ self.covariance * design, axis=1))

    def mixed(self, other: Line, share: float) -> Line:
        """The average of the two, in which `other` has that share."""
        gap = other.weights - self.weights
        return Line(
            self.weights + share * gap,
            (1 - share) * (self.covariance + share * np.outer(gap, gap)) + share * other.covariance,
            (1 - share) * self.state_weights + share * other.state_weights,
            (1 - share) * self.noise + share * other.noise,
            (1 - share) * self.floor + share * other.floor,
        )


@dataclass(frozen=True)
class StateBasis:
    """The marked items' states with the eigenvectors of their kernel, which several criteria can share."""

    states: np.ndarray
    vectors: np.ndarray
    strengths: np.ndarray

    @classmethod
    def of(cls, states: np.ndarray) -> StateBasis:
        if len(states) <= states.shape[1]:
            strengths, vectors = np.linalg.eigh(states @ states.T)
        else:
            strengths, directions = np.linalg.eigh(states.T @ states)
            vectors = states @ directions / np.sqrt(np.maximum(strengths, 1e-9))
        return cls(states, vectors, np.maximum(strengths, 0))


def fit_line(design: np.ndarray, basis: StateBasis, marks: np.ndarray, prior: Prior) -> tuple[Line, Estimate]:
    """The line, and each mark's estimate from the other marks."""
    count, width = design.shape
    ratios, ratio_of = np.unique(prior.state_variances, return_inverse=True)
    # With the states' weights integrated out, the noise has a precision that is diagonal in their basis.
    explained = 1 - 1 / (1 + ratios[:, None] * basis.strengths)
    both = np.column_stack([design, marks])
    whitened = both - basis.vectors @ (explained[:, :, None] * (basis.vectors.T @ both))
    own_precision = 1 - explained @ (basis.vectors**2).T
    products = (both.T @ whitened)[ratio_of]
    gram, cross, square = products[:, :-1, :-1], products[:, :-1, -1], products[:, -1, -1]

    precision = gram + np.eye(width) / prior.variances[:, None, :]
    covariance = np.linalg.inv(precision)
    unexplained = cross - np.matvec(gram, prior.means)
    step = np.matvec(covariance, unexplained)
    weights = prior.means + step
    squares = square - np.vecdot(prior.means, cross + unexplained) - np.vecdot(unexplained, step)
    squares += prior.noise_marks * prior.noises**2
    log_volume = np.linalg.slogdet(precision)[1] + np.log(prior.variances).sum(axis=1)
    log_volume -= np.log1p(-explained).sum(axis=1)[ratio_of]
    log_volume -= 2 * prior.noise_marks * np.log(prior.noises)
    freedom = prior.noise_marks + count
    belief = softmax(-(log_volume + freedom * np.log(squares)) / 2)

    kept = np.argsort(-belief)[:SURVIVING_GUESSES] if count > MANY_MARKS else np.arange(len(belief))
    belief = belief[kept] / belief[kept].sum()
    weights, covariance, squares, ratio_of = weights[kept], covariance[kept], squares[kept], ratio_of[kept]
    columns = whitened[ratio_of, :, :-1]
    pulls = whitened[ratio_of, :, -1] - np.matvec(columns, weights)
    precisions = own_precision[ratio_of] - np.vecdot(columns @ covariance, columns)

    noise = squares / freedom
    mean = belief @ weights
    state_share = np.mean(1 / own_precision, axis=1) if count else 1 + ratios * bool(basis.states.shape[1])
    line = Line(
        weights=mean,
        covariance=np.tensordot(belief * noise, covariance, 1)
        + (weights - mean).T * belief @ (weights - mean),
        state_weights=(belief * ratios[ratio_of]) @ pulls @ basis.states,
        noise=float(belief @ (noise * state_share[ratio_of])),
        floor=float(belief @ noise),
    )
    return line, _left_out(marks, pulls.T, precisions.T, squares, log_volume[kept], freedom - 1)


def _left_out(
    marks: np.ndarray,
    pulls: np.ndarray,
    precisions: np.ndarray,
    squares: np.ndarray,
    log_volume: np.ndarray,
    freedom: float,
) -> Estimate:
    """`pulls` and `precisions` are (marks, guesses). The guesses, too, are weighed without the mark."""
    errors = pulls / precisions
    squares = squares - pulls * errors
    belief = softmax(-(log_volume + np.log(precisions) + freedom * np.log(squares)) / 2)
    error = np.vecdot(belief, errors)
    variances = squares / freedom / precisions + (errors - error[:, None]) ** 2
    return Estimate(marks - error, np.vecdot(belief, variances))
