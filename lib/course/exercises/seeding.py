"""Make a check repeatable, and leave the learner's own random numbers as they were."""

import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed Python, NumPy and, if they have been imported, Keras and TensorFlow.

    Examples
    --------
    >>> def draw():
    ...     with seeded(0):
    ...         return random.random(), np.random.default_rng().random()
    >>> draw() == draw()
    True
    """
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)  # Keras draws a new layer's weights from this
        np.random.seed(seed)  # noqa: NPY002
        # Where a generator that is made without a seed gets one.
        entropy = random.Random(seed).getrandbits
        undo.enter_context(patch("numpy.random.bit_generator.randbits", entropy))

        # Neither library has a public way to read its state and put it back.
        if keras := sys.modules.get("keras.src.backend.common.global_state"):
            # Layers are numbered afresh too, since errors quote their names.
            fresh = {"global_seed_generator": None, "object_name_uids": None}
            undo.enter_context(patch.dict(vars(keras.GLOBAL_STATE_TRACKER), fresh))
        if eager := sys.modules.get("tensorflow.python.eager.context"):
            context = eager.context()
            undo.enter_context(
                patch.multiple(context, create=True, _seed=None, _rng=None)
            )
            sys.modules["tensorflow"].random.set_seed(seed)
        yield
