"""Rewrite a study's forecaster in format 2 as format 3. Its parts are already so."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from lib.saving.nodes import Node, instance, mapping

FORMS = {"plain": "adjusted", "flat": "deseasonalised", "warped": "transformed"}
LEVELS = [1, 20, 40, 50, 60, 70, 80, 85, 90, 95, 98, 99, 99.9]  # of every `Spread`


def upgrade(old: dict[str, Any], read: Callable[[Node], np.ndarray]) -> Node:
    """From the forecaster's settings. ``read`` gives the array that a node names."""
    pools, as_is = old.pop("pools", []), old.pop("as_is", True)
    series, adjustments, ensembles, forms = [], [], [], {}
    for name, node in old["series"]["items"]:
        own = node["settings"]
        models: dict[str, Node] = {}
        pool = [] if own["pool"] is None else pools[own["pool"]]["items"]
        for member, row in own["members"]["items"] + pool:
            forms[member], model = (
                FORMS[row["settings"]["form"]],
                row["settings"]["model"],
            )
            # A model that several series share is written out only the first time.
            models[member] = (
                {"type": "reference", "to": id(model)} if "id" in model else model
            )
            model["id"] = id(model)
        learned = models["Persistence"]["learned"]  # the horizon, and the last date
        choice, scale = _choice(own["choice"], learned["horizon"], read)
        used = choice["settings"]["weights"]
        if (recommended := choice["settings"]["recommended"]) != "Combination":
            used = mapping({recommended: 1.0})
        ensemble = instance("Ensemble", members=mapping(models), weights=used)
        ensembles.append(
            [name, ensemble | {"learned": learned | {"copies": mapping({})}}]
        )

        record = own.get("record") or _record(learned["last_seen"])
        adjustment = {"as_is": True} | own["adjustment"]["settings"] | {"scale": scale}
        adjustments.append(
            [name, instance("Adjustment", timeline=own["timeline"], **adjustment)]
        )
        series.append(
            [
                name,
                instance(
                    "Fitted", timeline=own["timeline"], choice=choice, record=record
                ),
            ]
        )

    pretrained = "Chronos-2" in forms
    combination = instance("Combination", as_is=as_is, pretrained=pretrained)
    combination["learned"] = learned | {
        "adjustments": {"type": "dict", "items": adjustments},
        "ensembles": {"type": "dict", "items": ensembles},
        "forms": mapping(forms),
    }
    new = {"series": {"type": "dict", "items": series}, "combination": combination}
    return instance("FittedForecaster", **old | new)


def _choice(
    node: Node, horizon: int, read: Callable[[Node], np.ndarray]
) -> tuple[Node, Node | None]:
    """The choice, and the scale of its errors if that is not the usual one."""
    old, scale = node["settings"], None
    if node["type"] == "Winner":  # from format 1: one model, and two fixed intervals
        sizes = old["calibration"]["settings"]
        deviation = read(sizes["above"])[:, 0] / NormalDist().inv_cdf(0.9)
        # How its steps' errors go together is not known, so take the worst.
        sizes |= {"levels": _tuple([80, 95]), "correlation": 1.0}
        sizes["deviation"], scale = _numbers(deviation), sizes["scale"]
    else:
        spread = old["spread"]["settings"]
        sizes = {side: spread[side] for side in ("below", "above", "deviation")}
        sizes |= {"scale": instance("Scale"), "levels": _tuple(LEVELS)}
        by_step = spread["size"] * np.arange(1, horizon + 1) ** spread["growth"]
        sizes |= {"by_step": _numbers(by_step), "correlation": spread["together"]}
    choice = instance(
        "Choice",
        weights=old.get("weights", mapping({})),
        recommended=old["recommended"],
        calibration=instance("Calibration", **sizes),
    )
    return choice, scale


def _record(last_seen: Node) -> Node:
    """Format 1 remembers no value and no forecast, but only where its rows ended."""
    date = int(pd.Timestamp(last_seen["iso"]).as_unit("us").asm8.astype(int))
    empty = {"ds": [], "columns": mapping({}), "factor": 1.0}
    return instance(
        "Record", dates=[date], values=_numbers(np.array([np.nan])), **empty
    )


def _numbers(values: np.ndarray) -> Node:
    return {"type": "numbers", "items": values.tolist()}


def _tuple(items: list) -> Node:
    return {"type": "tuple", "items": items}
