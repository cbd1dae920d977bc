"""The code that every chapter shares.

It is laid out in the order that data travels: ``panels`` and ``data``; ``features``,
``windowing``, ``splits`` and ``scaling``; ``forecaster``, the interface; the models,
from ``baselines`` to ``networks``; ``evaluation``; ``calibration`` and ``adjusting``,
which wrap a model; ``plots``; ``study``. ``docs/source.md`` is a route through it.
``course`` holds the command line and the machinery of the book.
"""

import logging
import os
import warnings

# TensorFlow reads these when it is imported. The first silences its start-up notices.
# The second turns off oneDNN, whose rounding depends on the processor.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# Otherwise the first process to use a GPU takes all its memory from the other workers.
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# Keras would otherwise follow ~/.keras/keras.json, which another project may have set.
os.environ.setdefault("KERAS_BACKEND", "tensorflow")
# ONNX Runtime, in chapter 21, would otherwise send usage data to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# joblib gives each worker process its share of the cores in this variable. TensorFlow
# does not read it, and would have every worker's threads compete for all the cores.
if threads := os.environ.get("OMP_NUM_THREADS"):
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", threads)
    os.environ.setdefault("TF_NUM_INTEROP_THREADS", threads)

# Each new model is traced once, which TensorFlow takes for a mistake by the fifth.
logging.getLogger("tensorflow").addFilter(lambda r: "retracing" not in r.getMessage())
# On import, Optuna asks for notebook widgets to draw a bar that the course never shows.
warnings.filterwarnings("ignore", "IProgress not found")
