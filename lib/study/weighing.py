"""Weigh the members: start from their priors, and move as far as the evidence goes."""

from collections.abc import Mapping, Sequence

import numpy as np

from lib.evaluation import diebold_mariano
from lib.study.evidence import Evidence
from lib.study.members import COMBINATION
from lib.study.replay import Round

TRUST = 3.0
ALIKE = 0.1  # the correlation assumed between what two series say of a member
SMALLEST = 0.02  # of the weight; a member with less is dropped


def weigh(
    rounds: Sequence[Round], evidence: Sequence[Evidence]
) -> list[dict[str, float]]:
    """Each series' weights, from its own backtest and that of the others.

    A member's prior is multiplied by its relative error to the power
    ``-TRUST * sqrt(n)``, where n counts the separate errors behind it. So one that
    misses by a tenth more loses a quarter of its say on one error, and most of it on 25.
    """
    own = [_relative_errors(e) for e in evidence]
    counts = np.array([e.separate for e in evidence])
    shared = {}
    for name in {name for errors in own for name in errors}:
        seen = [i for i, errors in enumerate(own) if name in errors]
        mean = np.average([own[i][name] for i in seen], weights=counts[seen])
        shared[name] = mean, counts[seen].sum() / (1 + ALIKE * (len(seen) - 1))

    found = []
    for fit, errors, count in zip(rounds, own, counts, strict=True):
        scores = {}
        for name, prior in fit.priors.items():
            mean, total = shared.get(name, (0, 0))
            apart = errors.get(name, mean) - mean
            if prior:
                lost = np.sqrt(total) * mean + np.sqrt(count) * apart
                scores[name] = np.log(prior) - TRUST * lost
        found.append(_shares(scores))
    return found


def recommend(fit: Round, evidence: Evidence, weights: Mapping[str, float]) -> str:
    """The combination. But a price keeps persistence until that is shown to lose."""
    if fit.outlook.traits.kind != "price":
        return COMBINATION
    best, errors = "Persistence", evidence.errors({"Persistence": 1})
    for name, blend in {"Drift": {"Drift": 1.0}, COMBINATION: weights}.items():
        if name == COMBINATION or name in fit.forecasts:
            rival = evidence.errors(blend)
            if _beats(rival, errors, evidence):
                best, errors = name, rival
    return best


def _beats(errors: np.ndarray, others: np.ndarray, evidence: Evidence) -> bool:
    both = np.isfinite(errors + others)
    whole = both.any(axis=1)
    if whole.sum() < 2:
        return False
    own, rival = (
        np.abs(e, where=both, out=0 * both + 0.0)[whole].sum(axis=1)
        for e in (errors, others)
    )
    # On a random walk some model always leads by luck, but seldom by half.
    if own.sum() < rival.sum() / 2:
        return True
    stride = np.median(np.diff(evidence.rows))
    overlap = int(np.ceil(errors.shape[1] / stride))
    return diebold_mariano(own - rival, overlap).high < 0


def _relative_errors(evidence: Evidence) -> dict[str, float]:
    """The log of each member's error over that of the priors' blend."""
    if not evidence.separate:
        return {}
    # Absolute errors would reward a slow seller's forecast of nothing, ever.
    power = 2 if evidence.rounds[-1].outlook.traits.kind == "intermittent" else 1
    usual, found = np.abs(evidence.errors()) ** power, {}
    tiny = (1e-9 * np.nanmean(np.abs(evidence.actual)) + 1e-30) ** power
    for name in {name for r in evidence.rounds for name in r.forecasts}:
        own = np.abs(evidence.errors({name: 1})) ** power
        if (both := np.isfinite(own + usual)).any():
            ratio = (own[both].mean() + tiny) / (usual[both].mean() + tiny)
            found[name] = float(np.log(ratio).clip(-3, 3))
    return found


def _shares(scores: Mapping[str, float]) -> dict[str, float]:
    weights = np.exp(np.array(list(scores.values())) - max(scores.values()))
    weights[weights < SMALLEST * weights.sum()] = 0
    shares = zip(scores, weights / weights.sum(), strict=True)
    return {name: float(share) for name, share in shares if share}
