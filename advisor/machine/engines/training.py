"""The training run, as the built-in and CPU engines report it."""

import math
import statistics
from collections.abc import Callable
from typing import Protocol

import numpy as np

from advisor.machine.engines.network import Array, Shape, Trainer, relative_error
from advisor.machine.engines.timing import repeats_for_burst, rounds
from advisor.machine.messages import report

CHECKED_SHAPE = Shape(256, 128)  # not square, so that a transposed index shows
_CHECKED_STEPS = 3


class Trains(Protocol):
    shape: Shape

    def train(self, steps: int) -> float: ...

    @property
    def loss(self) -> float: ...

    @property
    def gradients(self) -> list[Array]: ...

    @property
    def parameters(self) -> list[Array]: ...


def gradient_error(trainer: Trains) -> float:
    """The worst relative error in an untrained network's first gradients and updates, against the 64-bit reference.

    The reference follows the trainer's gradients, or Adam would blow rounding in a tiny one up into a whole step.
    """
    reference, errors = Trainer(trainer.shape, np.float64), []
    first = [values.copy() for values in reference.parameters]

    def moved(parameters: list[Array]) -> list[Array]:
        return [now - then for now, then in zip(parameters, first, strict=True)]

    for _ in range(_CHECKED_STEPS):
        trainer.train(1)
        reference.find_gradients()
        errors.append(relative_error(trainer.gradients, reference.gradients))
        reference.update([gradient.astype(np.float64) for gradient in trainer.gradients])
    return max(*errors, relative_error(moved(trainer.parameters), moved(reference.parameters)))


def train(trainer: Trains, seconds: float, between: Callable[[], None]) -> None:
    """`between` is run after each burst, untimed."""
    shape, steps = trainer.shape, trainer.train

    def finite_loss() -> float | None:
        return value if math.isfinite(value := trainer.loss) else None

    steps(1)
    first = last = finite_loss()
    repeats, rates = repeats_for_burst(steps), []
    for _ in rounds(seconds, at_least=10):
        rates.append(shape.batch * repeats / steps(repeats))
        last = finite_loss()
        report("step", workload="network", samples_per_second=rates[-1], loss=last)
        between()
    report(
        "training",
        workload="network",
        description=shape.describe(),
        precision="fp32",
        batch=shape.batch,
        samples_per_second=statistics.median(rates),
        loss_first=first,
        loss_last=last,
    )
