"""The top of the list, which stands in for a poor default threshold in the report, though not in the flat metrics."""

from msgspec.structs import asdict, replace

from reportgen.evaluation.alternatives import alternative_with
from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.stats.estimate import Estimate
from reportgen.stats.measuring import values

# A threshold is poor with less than this share of the best informedness.
POOR_INFORMEDNESS = 0.5


def wastes_the_ranking(results: TwoClasses) -> bool:
    """Whether a fixed threshold gets far less out of the scores than another would."""
    if results.decision.rule not in ("default", "given") or results.decision.tuned_on or not results.balanced:
        return False
    used, best = results.test.metrics["informedness"], results.balanced.metrics["informedness"]
    # The two share their cases, so their difference is surer than two separate intervals suggest.
    is_sure = used.number < best.bounds[0] and used.bounds[1] < best.number
    is_one_answer = results.test.metrics["share_flagged"].value in (0, 1)
    return (used.number < POOR_INFORMEDNESS * best.number and is_sure) or is_one_answer


def as_page_one_has(evaluation: Evaluation) -> TwoClasses | ManyClasses:
    results = evaluation.results
    shows_list = evaluation.verdict.shows == "top-of-list"
    return under_the_list(results) if isinstance(results, TwoClasses) and shows_list else results


def under_the_list(results: TwoClasses) -> TwoClasses:
    """The results with the top of the list as their rule."""
    top, decision = results.top_of_list, results.decision
    assert top
    counted = results.test.metrics | (top.counted or top.metrics) | {"threshold": Estimate(top.threshold)}
    cells = alternative_with(counted).cells
    return replace(
        results,
        test=replace(results.test, metrics=counted),
        guessing=values(cells.at_random(counted["share_flagged"].number)),
        decision=replace(
            decision,
            threshold=top.threshold,
            expected=top.metrics,
            production=top.metrics if decision.production else None,
            tuned_on=None,
            nearly_as_good=None,
        ),
        **(asdict(results.under_the_list) if results.under_the_list else {}),
    )
