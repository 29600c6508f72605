"""The rules on time at their edges, on periods that are set by hand."""

import pytest

from reportgen.evaluation.parts import Period, Timeline, Trend
from reportgen.judging.periods import decline, immature_outcomes
from reportgen.stats.estimate import Estimate
from tests.judging.facts import HEALTHY, altered

STEP = 1e-6


def kind(latest, earlier=0.8, p_value=1.0, loses="no", before=None, immature=(), after=(), searched=1.0):
    periods = [Period(f"p{n}", {"auc": Estimate(*each)}) for n, each in enumerate(before or [(earlier,)])]
    periods.append(Period("last", {"auc": Estimate(*latest)}))
    periods += [Period("too small", {"auc": Estimate(*each)}) for each in after]
    trend, fall = (Trend("last", "auc", Estimate(*latest), earlier, each, [], loses) for each in (p_value, searched))
    found = list(decline(altered(HEALTHY, timeline=Timeline(periods, trend, list(immature), fall))))
    assert all(
        (each.evidence["period"], each.evidence["latest"], each.evidence["earlier"]) == ("last", latest[0], earlier)
        for each in found
    )
    return found[0].evidence["kind"] if found else None


@pytest.mark.parametrize(
    ("latest", "more", "expected"),
    [
        ((0.749, 0.7, 0.8), {"p_value": 0.029}, "worse"),
        ((0.751, 0.7, 0.8), {"p_value": 0.0}, None),
        ((0.7, 0.6, 0.8), {"p_value": 0.03}, None),
        ((0.7, 0.6, 0.8), {"searched": 0.049}, "worse"),
        ((0.7, 0.6, 0.8), {"searched": 0.05}, None),
        ((0.6, 0.5, 0.7 - STEP), {}, "chance"),
        ((0.6, 0.5 + STEP, 0.69), {}, None),
        ((0.6, 0.5, 0.7), {"p_value": 0.0}, "worse"),
        ((0.55, 0.45, 0.651), {"earlier": 0.7}, None),
        ((0.55, 0.45, 0.651), {"earlier": 0.7, "p_value": 0.0}, "chance"),
        ((0.45, 0.4, 0.49), {"earlier": 0.549}, None),
    ],
)
def test_a_drop_must_be_large_and_sure(latest, more, expected):
    assert kind(latest, **more) == expected


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"loses": "surely"}, "loses-money"),
        ({"loses": "maybe"}, None),
        ({"loses": "maybe", "p_value": 0.0}, "loses-money"),
        ({"loses": "no", "p_value": 0.0}, "worse"),
        ({"loses": "surely", "immature": ["last"]}, None),
    ],
)
def test_losing_money_is_a_decline_only_where_the_earlier_periods_gained(more, expected):
    assert kind((0.74, 0.7, 0.78), **more) == expected


FALLING = [(0.9, 0.87, 0.93), (0.88, 0.85, 0.91), (0.86, 0.83, 0.89), (0.84, 0.8, 0.88), (0.85, 0.8, 0.9)]


@pytest.mark.parametrize(
    ("latest", "more", "expected"),
    [
        ((0.8, 0.77, 0.829), {"before": FALLING}, "worse"),
        ((0.8, 0.77, 0.83), {"before": FALLING}, None),
        ((0.811, 0.8, 0.82), {"before": FALLING}, None),
        ((0.8, 0.77, 0.82), {"before": FALLING[:4]}, None),
        ((0.8, 0.77, 0.82), {"before": [*FALLING[:4], (0.86, 0.8, 0.9)]}, None),
        ((0.8, 0.77, 0.82), {"before": [*FALLING[:3], (0.95, 0.9, 1), *FALLING[3:]]}, "worse"),
        ((0.8, 0.77, 0.82), {"before": FALLING, "after": [(0.1, 0.05, 0.2)]}, None),
    ],
)
def test_a_steady_fall_needs_no_sudden_drop(latest, more, expected):
    assert kind(latest, **more) == expected


def test_immature_periods_are_set_against_the_others():
    periods = [
        Period(name, {"positives": Estimate(hits), "cases": Estimate(200)})
        for name, hits in zip("abcd", [50, 70, 20, 4], strict=True)
    ]
    (finding,) = immature_outcomes(altered(HEALTHY, timeline=Timeline(periods, None, ["c", "d"])))
    assert (finding.severity, finding.evidence) == (
        "caution",
        {"periods": ["c", "d"], "rate": 0.06, "earlier_rate": 0.3},
    )


def test_outcomes_still_to_come_are_set_against_all_earlier_periods():
    counts = {"a": 30, "b": 20, "c": 10, "d": 6, "e": 2}
    periods = [Period(name, {"positives": Estimate(n), "cases": Estimate(100)}) for name, n in counts.items()]
    (finding,) = immature_outcomes(altered(HEALTHY, timeline=Timeline(periods, None, ["d", "e"])))
    assert (finding.evidence["rate"], finding.evidence["earlier_rate"]) == (0.04, 0.2)
