"""What models are judged on, as the reader sees it."""

from reportgen.evaluation.results import Criterion
from reportgen.stats.estimate import Estimate
from reportgen.story.messages import Message, keyed
from reportgen.story.terms import form_of, title


def criterion_form(criterion: Criterion, is_priced: bool) -> str:
    """With only a ratio of costs, a gain is a number of misses."""
    return "count" if criterion == "gain" and not is_priced else form_of(criterion)


def criterion_title(criterion: Criterion, is_priced: bool) -> Message:
    name = "ratio" if criterion == "gain" and not is_priced else criterion
    return keyed("league_column", name).otherwise(title(criterion))


def in_own_terms(criterion: Criterion, score: Estimate, negatives: float) -> Estimate:
    """Negatives that are left alone are shown as the false alarms that remain, and a cost as a positive amount."""
    if criterion == "cost":
        return score.rescaled(-1)
    return score.rescaled(-1, negatives) if criterion == "tn" else score
