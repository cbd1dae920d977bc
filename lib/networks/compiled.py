"""A Keras model inside a training loop that is compiled once, and then reused.

``fit`` spends seconds tracing each new model, then calls into TensorFlow for every
small operation of every batch. Here the model's own ``train_step`` is compiled, with
XLA, inside a loop over many batches. Another seed or fold reuses that loop: it only
needs new weights and a reset optimizer.
"""

from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import tree

from lib.errors import InputError
from lib.framing import Inputs

CHUNK = 128  # batches in one call. Being fixed, it suits any number of rows.
PIECE = 1024  # samples in one call, when nothing is learned


class Compiled:
    """One model, and the TensorFlow functions that train and run it."""

    def __init__(self, model: keras.Model, window: Any, targets: int, batch: int):
        self.model, self.batch = model, batch
        model.optimizer.build(model.trainable_variables)
        self.new_optimizer = [v.numpy() for v in model.optimizer.variables]
        X = for_shapes(lambda shape: tf.TensorSpec((None, *shape)), window)
        y = tf.TensorSpec((None, targets))
        self.step = _graph(lambda X, y: model.train_step((X, y))["loss"], X, y)
        self.test = _graph(lambda X, y: model.test_step((X, y))["loss"], X, y)
        self.outputs = _graph(lambda X: model(X, training=False), X)
        self.steps = tf.function(self._steps, jit_compile=True, autograph=False)
        self.buffers = tree.map_structure(
            lambda spec: np.zeros((CHUNK, batch, *spec.shape[1:]), "float32"), (X, y)
        )
        # Trace the step inside the loop first. XLA cannot compile one that was traced
        # outside it, as happens when there is less than a whole batch.
        self.steps.get_concrete_function(*self.buffers, np.array(0, "int32"))

    def start_from(self, fresh: keras.Model) -> None:
        """Take on a new model's weights and dropout seeds, and forget all training."""
        for own, new in zip(self.model.variables, fresh.variables, strict=True):
            own.assign(new)
        for own, new in zip(
            self.model.optimizer.variables, self.new_optimizer, strict=True
        ):
            own.assign(new)

    def slow_down(self, factor: float) -> None:
        """Multiply the learning rate by ``factor``."""
        rate = self.model.optimizer.learning_rate
        if not isinstance(rate, keras.Variable):
            raise InputError(
                "The optimizer's schedule already sets the learning rate, so decay "
                "cannot; drop one of the two."
            )
        rate.assign(rate * factor)

    def epoch(self, X: Inputs, y: np.ndarray, order: np.ndarray) -> float:
        """One pass through the samples; returns the mean loss, as Keras keeps it."""
        self.model.reset_metrics()
        whole = len(order) - len(order) % self.batch
        batches = order[:whole].reshape(-1, self.batch)
        arrays = list(zip(*map(tree.flatten, (self.buffers, (X, y))), strict=True))
        for start in range(0, len(batches), CHUNK):
            rows = batches[start : start + CHUNK]
            for buffer, samples in arrays:
                buffer[: len(rows)] = samples[rows]
            loss = self.steps(*self.buffers, np.array(len(rows), "int32"))
        if len(rest := order[whole:]):  # XLA would compile again for each batch size
            loss = self.step(*_take((X, y), rest))
        return float(loss)

    def evaluate(self, X: Inputs, y: np.ndarray) -> float:
        """The mean loss, with nothing learned."""
        self.model.reset_metrics()
        return float([self.test(*piece) for piece in _pieces((X, y))][-1])

    def predict(self, X: Inputs) -> np.ndarray:
        return np.concatenate([self.outputs(piece) for piece in _pieces(X)])

    def _steps(self, X: Any, y: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
        def advance(i: tf.Tensor, _: tf.Tensor) -> tuple:
            return i + 1, self.step(tree.map_structure(lambda x: x[i], X), y[i])

        return tf.while_loop(lambda i, _: i < count, advance, (0, 0.0))[1]


def for_shapes(make: Callable[[tuple], Any], window: Any) -> Any:
    """``make(shape)`` for a window's one shape, or for each of its named ones."""
    if isinstance(window, dict):
        return {name: make(shape) for name, shape in window.items()}
    return make(window)


def _graph(function: Callable, *signature: Any) -> Callable:
    return tf.function(function, input_signature=signature, autograph=False)


def _take(samples: Any, rows: np.ndarray | slice) -> Any:
    return tree.map_structure(lambda x: np.asarray(x[rows], "float32"), samples)


def _pieces(samples: Any) -> Iterator[Any]:
    for start in range(0, len(tree.flatten(samples)[0]), PIECE):
        yield _take(samples, slice(start, start + PIECE))
