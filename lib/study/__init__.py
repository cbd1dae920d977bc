"""The whole method of the course, for one series or many: ``course forecast``.

Read ``procedure`` first. ``traits`` and ``adjusting`` make each series plain,
``members`` lists the models, and ``replay`` backtests them on ``workers``. From that
``evidence``, ``weighing`` combines them and ``intervals`` sizes the ``noise``;
``choosing`` joins the two. ``tables``, ``totals`` and ``findings`` hold the results.
"""

from lib.study.findings import Study, Update
from lib.study.fitted import FittedForecaster
from lib.study.procedure import study
from lib.study.storage import load_forecaster, save_forecaster
from lib.study.updating import update

__all__ = [
    "FittedForecaster",
    "Study",
    "Update",
    "load_forecaster",
    "save_forecaster",
    "study",
    "update",
]
