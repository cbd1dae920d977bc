"""What a run's total takes in, and how its parts were made to agree with it."""

from lib.study.aggregating import BOTTOM_UP, SHRUNK, WLS
from lib.study.summary.phrases import FEW, date, listed
from lib.study.summary.tables import Tables

MOVED = "Each total was forecast by itself too, and then totals and parts were moved"
METHODS = {
    BOTTOM_UP: "Each total is the sum of its parts' forecasts (bottom-up).",
    WLS: f"{MOVED} until they agreed, the least certain the most (weighted least "
    "squares). That did better in the trials than adding up the parts.",
    SHRUNK: f"{MOVED} until they agreed, by how large their past misses were and how "
    "they went together (MinT). That did better in the trials than adding up the "
    "parts.",
}


def method(run: Tables) -> list[str]:
    """How the forecasts were reconciled, if there was anything to reconcile."""
    hierarchy = run.forecaster.hierarchy
    return [METHODS[hierarchy.method]] if hierarchy and hierarchy.parts else []


def uncounted(run: Tables) -> list[str]:
    """The series that are not in the total: sums of others, and those that ended."""
    sums = {name: own for name, own in run.sums.items() if name in run.kinds}
    lines = []
    if sums:
        each = [
            f"{name} is the sum of {listed([*map(str, parts[:FEW])], len(parts))}"
            for name, parts in [*sums.items()][:FEW]
        ]
        if more := len(sums) - len(each):
            each.append(
                f"{more:,} more series {'are sums' if more > 1 else 'is a sum'}"
            )
        lines.append(f"{'; '.join(each)}. The total counts only the parts.")
    whole, parts = run.summed
    inside = {part.name for part in parts} | set(sums)
    if whole and (rest := [b for b in run.briefs if b.name not in inside]):
        each = [
            f"{b.name} (last value {date(b.history['ds'][-1], b.timeline)})"
            for b in rest[:FEW]
        ]
        lines.append(
            "Left out of the total, for not being on the same dates as the others: "
            f"{listed(each, len(rest))}."
        )
    return lines
