from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.spatial import ConvexHull

import reportgen
from reportgen.stats.catalogue import MEASURES
from reportgen.stats.cells import Projection
from reportgen.stats.goals import assured_recall, mixed_goal, precision_floor, recall_floor
from reportgen.stats.sorting import count_rows
from reportgen.stats.thresholds import best_cut, shortest_between
from tests.gallery import model
from tests.support import tied_sample


def matrices(actual, score):
    """Every way of flagging, fewest flagged first, in exact arithmetic."""
    for threshold in [np.inf, *np.unique(score)[::-1]]:
        flagged = score >= threshold
        yield tuple(Fraction(int((a & f).sum())) for f in (flagged, ~flagged) for a in (actual == 1, actual == 0))


def signed_square(top, bottom):
    return top * abs(top) / bottom


GOALS = [
    ({"optimize": "f1"}, lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn)),
    ({"optimize": "accuracy"}, lambda tp, fp, fn, tn: tp + tn),
    ({"optimize": "precision"}, lambda tp, fp, fn, tn: tp / (tp + fp)),
    ({"optimize": "Youden"}, lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn)),
    ({"optimize": "markedness"}, lambda tp, fp, fn, tn: tp / (tp + fp) + tn / (tn + fn)),
    ({"optimize": "mcc"}, lambda tp, fp, fn, tn: signed_square(tp * tn - fp * fn, (tp + fp) * (tn + fn))),
    ({"optimize": "recall=2,precision=1"}, lambda tp, fp, fn, tn: 2 * tp / (tp + fn) + tp / (tp + fp)),
    ({"optimize": {"recall": 1, "specificity": 2}, "mean": "geometric"}, lambda tp, fp, fn, tn: tp * tn**2),
    ({"optimize": "recall=4,precision", "mean": "harmonic"}, lambda tp, fp, fn, tn: tp / (5 * tp + 4 * fn + fp)),
    ({"cost_ratio": 0.25}, lambda tp, fp, fn, tn: 4 * tp - fp),
    ({"action_cost": 30, "case_value": 200, "success_rate": 0.4}, lambda tp, fp, fn, tn: 80 * tp - 30 * (tp + fp)),
    ({"cost_fp": 1, "cost_fn": 6, "prevalence": 0.1}, lambda tp, fp, fn, tn: 6 * tp / (tp + fn) - 9 * fp / (fp + tn)),
    ({"min_recall": 0.75}, lambda tp, fp, fn, tn: 4 * tp >= 3 * (tp + fn)),
    ({"capacity": 7}, lambda tp, fp, fn, tn: tp + fp if tp + fp <= 7 else -1),
    (
        {"min_precision": 0.6},
        lambda tp, fp, fn, tn: (1, tp, 0) if 5 * tp >= 3 * (tp + fp) > 0 else (0, tp / (tp + fp), tp),
    ),
]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("options", "value"), GOALS, ids=lambda each: str(each) if isinstance(each, dict) else "")
def test_the_chosen_threshold_is_the_best_and_reproduces_the_counts(options, value, seed):
    actual, score = tied_sample(seed)
    defined = []
    for cells in matrices(actual, score):
        try:
            defined.append((value(*cells), cells))
        except ZeroDivisionError:
            continue
    found = reportgen.evaluate(y_true=actual, y_score=score, **options).metrics
    if "capacity" in options and (score == score.max()).sum() > 7:
        assert found["tp"] == approx(7 * actual[score == score.max()].mean())
        return
    if len(defined) > 1:
        assert (found["tp"], found["fp"], found["fn"], found["tn"]) == max(defined, key=lambda pair: pair[0])[1]
    assert found["flagged"] == (score >= found["threshold"]).sum()


@pytest.mark.parametrize("separation", [-1, 0, 0.3, 1.5, 9])
def test_the_pruned_search_finds_what_a_full_scan_finds(separation):
    generator = np.random.default_rng(1)
    actual = generator.random(30_000) < 0.2
    sweep = count_rows(generator.normal(size=30_000) + separation * actual, actual)
    goals = [metric.merit for metric in MEASURES.values()] + [lambda c: c.tp - 0.3 * c.fp, recall_floor(0.9)]
    goals += [precision_floor(0.7), *(mixed_goal({"mcc": 1, "npv": 3}, mean) for mean in ("geometric", "harmonic"))]
    for projection in (Projection(), Projection(prevalence=0.01)):
        for goal in goals:
            values = goal(projection.apply(sweep.cells(np.arange(sweep.last + 1))))
            first_best = np.argmax(values >= np.nanmax(values) - 1e-12 * max(abs(np.nanmax(values)), 1e-3))
            assert (
                best_cut(sweep, lambda cells, goal=goal, projection=projection: goal(projection.apply(cells)))
                == first_best
            )


@pytest.mark.parametrize(
    ("below", "at_most", "shortest"),
    [
        (0.31187, 0.31291, 0.312),
        (0.2, 0.8, 0.6),
        (4, 5, 5),
        (0.1, 0.2, 0.2),
        (-3.2, 1.7, 0),
        (612, 1900, 1000),
        (-0.31, -0.29, -0.3),
        (2e-12, 3.5e-12, 3e-12),
        (0.3, 0.1 + 0.2, 0.1 + 0.2),
    ],
)
def test_shortest_decimal(below, at_most, shortest):
    assert shortest_between(below, at_most) == shortest


def test_nearly_as_good_range_is_exact():
    actual, score = model(400).values()
    report = reportgen.evaluate(y_true=actual, y_score=score, optimize="f1")
    low, high = report.evaluation.results.decision.nearly_as_good

    def f1(threshold):
        return 2 * actual[score >= threshold].sum() / ((score >= threshold).sum() + actual.sum())

    floor = report.metrics["f1"] - 0.01
    assert min(f1(each) for each in [low, high, *score[(score >= low) & (score <= high)]]) >= floor
    assert f1(score[score < low].max()) < floor
    assert f1(np.sort(score[score >= high])[1]) < floor


def test_the_hull_holds_the_best_cut_for_any_costs():
    actual, score = model(200_000).values()
    sweep = count_rows(score, actual == 1)
    for cost_ratio in np.geomspace(0.01, 100, 25):
        gains = sweep.running["tp"] - cost_ratio * sweep.running["fp"]
        assert gains[sweep.hull].max() == approx(gains.max())


@pytest.mark.parametrize("positives", [28, 29, 100, 1234])
def test_assured_recall_is_the_binomial_order_statistic(positives):
    misses = [k for k in range(positives) if stats.binom.cdf(k, positives, 0.1) <= 0.05]
    assert assured_recall(0.9, 0.95, positives) == (approx(1 - max(misses) / positives) if misses else None)


@pytest.mark.parametrize(
    ("rows", "rate", "lead"), [(4097, 0.5, 0), (65_536, 0.01, 3), (150_000, 0.3, 1), (70_000, 0.5, -2)]
)
def test_a_long_sweep_s_hull_is_scipy_s(rows, rate, lead):
    generator = np.random.default_rng(rows)
    positive = generator.random(rows) < rate
    sweep = count_rows(generator.normal(size=rows) + lead * positive, positive)
    tp, fp = sweep.running["tp"], sweep.running["fp"]
    # A point far below the curve's end leaves only the upper side, and that point, as corners.
    corners = ConvexHull([*zip(fp.tolist(), tp.tolist(), strict=True), (int(fp[-1]), -(10**9))]).vertices
    assert sweep.hull.tolist() == sorted(corners[corners <= sweep.last])
