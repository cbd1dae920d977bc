"""What plans, the calendar and closed days do to a series.

A regression measures each effect. Taking them out of the history leaves an adjusted
series, which any model can forecast, and putting them back applies the plan.
"""

from lib.effects.closures import slots
from lib.effects.effects import Effects
from lib.effects.responses import Response

__all__ = ["Effects", "Response", "slots"]
