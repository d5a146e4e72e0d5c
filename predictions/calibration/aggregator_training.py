"""Trains many of the paper's MLPs at once, one for each criterion and fold. Importing this loads torch."""

from dataclasses import dataclass

import numpy as np
import torch

HIDDEN = 8
PATIENCE = 100


@dataclass(frozen=True)
class Task:
    """`sides` is (1 or 2, marks, inputs). Alternate marks train and validate."""

    sides: np.ndarray
    targets: np.ndarray


def train(tasks: list[Task], rate: float, epochs: int, batch: int) -> list[list[np.ndarray]]:
    """Each task's layers at its best validation epoch."""
    generator = torch.Generator().manual_seed(0)
    training, validation = _stacked(tasks, 0), _stacked(tasks, 1)
    layers = _initial_layers(len(tasks), tasks[0].sides.shape[2], generator)
    optimiser = torch.optim.AdamW(layers, lr=rate, fused=True)
    best = [layer.detach().clone() for layer in layers]
    best_loss, waited = torch.full((len(tasks),), torch.inf, dtype=torch.float64), torch.zeros(len(tasks))
    for _ in range(epochs):
        for rows in torch.randperm(training[1].shape[-1], generator=generator).split(batch):
            optimiser.zero_grad()
            _loss(
                layers, training[0][:, :, rows], training[1][:, rows], training[2][:, rows]
            ).sum().backward()
            optimiser.step()
        with torch.no_grad():
            loss = _loss(layers, *validation)
            better = (loss < best_loss - 1e-4) & (waited < PATIENCE)
            best_loss, waited = torch.where(better, loss, best_loss), torch.where(better, 0, waited + 1)
            best = [torch.where(better[:, None, None], *pair) for pair in zip(layers, best, strict=True)]
        if waited.min() >= PATIENCE:
            break
    return [[layer[task].numpy().copy() for layer in best] for task in range(len(tasks))]


def _initial_layers(count: int, inputs: int, generator: torch.Generator) -> list[torch.Tensor]:
    """As torch.nn.Linear starts, and the same for every task."""
    shapes = [(inputs, HIDDEN), (1, HIDDEN), (HIDDEN, 1), (1, 1)]
    return [
        ((2 * torch.rand(shape, generator=generator, dtype=torch.float64) - 1) / fan_in**0.5)
        .repeat(count, 1, 1)
        .requires_grad_()
        for shape, fan_in in zip(shapes, [inputs, inputs, HIDDEN, HIDDEN], strict=True)
    ]


def _stacked(tasks: list[Task], half: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Inputs, targets, and a mask of the rows that are not padding."""
    size = max(len(task.targets[half::2]) for task in tasks)
    sides = np.zeros((len(tasks[0].sides), len(tasks), size, tasks[0].sides.shape[2]))
    targets, present = np.zeros((2, len(tasks), size))
    for index, task in enumerate(tasks):
        own = len(task.targets[half::2])
        sides[:, index, :own] = task.sides[:, half::2]
        targets[index, :own], present[index, :own] = task.targets[half::2], 1
    return torch.from_numpy(sides), torch.from_numpy(targets), torch.from_numpy(present)


def _loss(
    layers: list[torch.Tensor], sides: torch.Tensor, targets: torch.Tensor, present: torch.Tensor
) -> torch.Tensor:
    """(1 - CCC) + NMSE for each task. The targets have variance 1, so their squared error is the NMSE."""
    hidden, hidden_bias, output, output_bias = layers
    outputs = (torch.relu(sides @ hidden + hidden_bias) @ output + output_bias)[..., 0]
    scores = (outputs[0] - outputs[1]) / 2 if len(outputs) == 2 else outputs[0]
    shares = present / present.sum(dim=1, keepdim=True).clamp(min=1)
    error = (shares * (scores - targets) ** 2).sum(dim=1)
    covariance = (shares * scores * (targets - (shares * targets).sum(dim=1, keepdim=True))).sum(dim=1)
    # The denominator of CCC is the squared error plus twice the covariance.
    return error / (error + 2 * covariance + 1e-6) + error
