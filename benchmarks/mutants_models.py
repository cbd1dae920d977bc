"""Stand-ins for Keras, without which the mutants would take an hour to mark."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np

from lib.networks import Network


@dataclass
class Model:
    """A linear model whose forecasts depend on all that it has been taught."""

    outputs: int = 1
    taught: float = 0
    losses: list[float] = field(default_factory=list)

    def compile(self, optimizer: str, loss: Any, **_: Any) -> None:
        if callable(loss):
            rows = np.sin(np.arange(30, dtype="float32")).reshape(-1, 3)
            self.losses.append(float(np.mean(loss(rows[:, :1], rows[:, 1:]))))

    def fit(self, X: np.ndarray, y: np.ndarray, epochs: int = 1, **_: Any) -> Any:
        lesson = np.sin(self.predict(X)) * np.cos(1 + np.reshape(y, (len(X), -1)))
        self.taught += epochs * lesson.mean() / 100
        return SimpleNamespace(epoch=range(epochs))

    def predict(self, X: np.ndarray, **_: Any) -> np.ndarray:
        rows = np.reshape(X, (len(X), -1))
        return rows @ self.weights(rows.shape[1]) + self.taught + X.shape[1] / 100

    def predict_on_batch(self, X: np.ndarray) -> np.ndarray:
        return self.predict(X)

    def weights(self, inputs: int) -> np.ndarray:
        return np.cos(np.arange(inputs * self.outputs)).reshape(inputs, -1) / 2


class Sequential(Model):
    """Takes the place of the ``Flatten`` and ``Dense`` that the checks build."""

    def __init__(self, layers: list) -> None:
        super().__init__(layers[-1].units)
        self.input_shape = layers[0].shape
        self.seed = np.random.default_rng().integers(2**32)

    def compile(self, optimizer: str, loss: Any, **_: Any) -> None:
        self.loss: Callable = loss

    def compute_loss(self, X: np.ndarray, y: Any, forecast: Any) -> float:
        return np.mean(self.loss(y, forecast))

    def weights(self, inputs: int) -> np.ndarray:
        limit = np.sqrt(6 / (inputs + self.outputs))  # as Keras draws them
        return np.random.default_rng(self.seed).uniform(
            -limit, limit, (inputs, self.outputs)
        )


@dataclass
class Layer:
    units: int
    weights: list[np.ndarray]

    def get_weights(self) -> list[np.ndarray]:
        return [part.copy() for part in self.weights]

    def set_weights(self, weights: list[np.ndarray]) -> None:
        self.weights = weights


@dataclass(kw_only=True)
class Untrained(Network):
    def _learn(self, training: Any, validation: Any, everything: Any) -> Any:
        weight = np.sin(self.seed + training[1].sum())
        return lambda X: weight * X[:, -1]

    def _inspect(self, parts: Any, framed: Any) -> None:
        pass
