"""The cost options and their columns -> what a flag is worth on each row."""

import numpy as np

from reportgen.reading.predictions import Rows
from reportgen.settings.options import Settings
from reportgen.stats.arrays import Numbers
from reportgen.stats.cells import Payoff

# An amount that is 0 on this share of one class, and on under half of the other, records the outcome.
NEARLY_ALL = 0.95


def payoff_of(settings: Settings, rows: Rows) -> Payoff | None:
    """None without costs, or where these rows lack their columns."""
    if not settings.amount_columns.keys() <= rows.amounts.keys():
        return None

    def amount(option: str) -> Numbers:
        column = rows.amounts.get(option)
        if column is None:
            return getattr(settings, option)
        return float(column[0]) if column.min() == column.max() else column

    if settings.cost_ratio is not None:
        return Payoff("ratio", 1.0, settings.cost_ratio)
    if settings.cost_fp is not None:
        return Payoff("errors", amount("cost_fn"), amount("cost_fp"))
    if settings.action_cost is not None:
        return Payoff("offer", (settings.success_rate or 1.0) * amount("case_value"), amount("action_cost"))
    return None


def follows_outcome(rows: Rows) -> bool:
    """Such as the loss that a fraud turned out to cause: ranking by it would read the answer."""
    if rows.outcome.all() or not rows.outcome.any():
        return False
    for column in rows.amounts.values():
        is_zero = column == 0
        shares = sorted(float(np.mean(is_zero[side])) for side in (rows.outcome, ~rows.outcome))
        if shares[0] < 0.5 and shares[1] >= NEARLY_ALL:
            return True
    return False
