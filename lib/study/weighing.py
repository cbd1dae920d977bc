"""Weigh the members: start from their priors, and move as far as the evidence goes."""

from collections.abc import Mapping, Sequence

import numpy as np

from lib.evaluation import diebold_mariano
from lib.study.evidence import Evidence
from lib.study.members import COMBINATION
from lib.study.replay import Round

TRUST = 2.5
CLOSE = 0.5  # a member whose error is within this of the best, in logs, is close to it
ALIKE = 0.25  # the correlation assumed between what two series say of a member
SMALLEST = 0.02  # of the weight; a member with less is dropped


def weigh(
    rounds: Sequence[Round], evidence: Sequence[Evidence]
) -> list[dict[str, float]]:
    """Each series' weights, from its own backtest and that of the others.

    A member loses weight by how far it is behind the best, times the square root of
    the number of separate errors that say so. A small gap counts for little, since an
    average of models that are nearly as good usually beats the best of them.
    """
    own = [_relative_errors(e) for e in evidence]
    counts = np.array([e.separate for e in evidence])
    tested = int(np.count_nonzero(counts))
    total = counts.sum() / (1 + ALIKE * max(tested - 1, 0))
    shared = {}
    for name in {name for errors in own for name in errors}:
        seen = [i for i, errors in enumerate(own) if name in errors]
        shared[name] = np.average([own[i][name] for i in seen], weights=counts[seen])

    found = []
    for fit, errors, count in zip(rounds, own, counts, strict=True):
        names = [name for name, prior in fit.priors.items() if prior]
        if not names:  # too young for any model that would see its season
            found.append({"Persistence": 1.0})
            continue
        usual = np.array([shared.get(name, 0) for name in names])
        apart = [errors.get(name, u) - u for name, u in zip(names, usual, strict=True)]
        relative = usual + np.array(apart) * min(1, np.sqrt(count / (total or 1)))
        behind = relative - relative.min()
        lost = TRUST * np.sqrt(total) * behind**2 / (behind + CLOSE)
        weights = np.array([fit.priors[name] for name in names]) * np.exp(-lost)
        weights[weights < SMALLEST * weights.sum()] = 0
        shares = zip(names, (weights / weights.sum()).tolist(), strict=True)
        found.append({name: share for name, share in shares if share})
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
