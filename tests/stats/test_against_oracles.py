"""Random inputs with ties, against scikit-learn, SciPy, statsmodels and brute force."""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from sklearn import metrics as sk
from sklearn.isotonic import IsotonicRegression
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import reportgen
from reportgen.stats.arrays import BLOCK
from reportgen.stats.distributions import beta_cdf, chi_square_p, critical_value, holm, two_sided_p
from reportgen.stats.isotonic import isotonic
from reportgen.stats.sorting import count_rows, count_rows_in_place, falling_order, sum_rows
from tests.gallery import many_classes, model
from tests.support import tied_sample


def oracle(actual, score, threshold, weight=None):
    flagged, w = (score >= threshold).astype(int), {"sample_weight": weight}
    tn, fp, fn, tp = sk.confusion_matrix(actual, flagged, labels=[0, 1], **w).ravel()
    fpr, tpr, _ = sk.roc_curve(actual, score, **w)
    expected = {
        **{"tp": tp, "fp": fp, "fn": fn, "tn": tn, "fpr": fp / (fp + tn), "ks": (tpr - fpr).max()},
        "accuracy": sk.accuracy_score(actual, flagged, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, flagged, **w),
        "informedness": sk.balanced_accuracy_score(actual, flagged, adjusted=True, **w),
        "recall": sk.recall_score(actual, flagged, **w),
        "specificity": sk.recall_score(actual, flagged, pos_label=0, **w),
        "f1": sk.f1_score(actual, flagged, **w),
        "kappa": sk.cohen_kappa_score(actual, flagged, **w),
        "auc": sk.roc_auc_score(actual, score, **w),
        "gini": 2 * sk.roc_auc_score(actual, score, **w) - 1,
        "average_precision": sk.average_precision_score(actual, score, **w),
        "brier": sk.brier_score_loss(actual, score, **w),
        "log_loss": sk.log_loss(actual, score, **w),
    }
    if 0 < flagged.sum() < len(flagged):
        precision, npv = (sk.precision_score(actual, flagged, pos_label=side, **w) for side in (1, 0))
        mcc = sk.matthews_corrcoef(actual, flagged, **w)
        return expected | {"precision": precision, "npv": npv, "markedness": precision + npv - 1, "mcc": mcc}
    return expected | {"mcc": None, "markedness": None, "npv" if flagged.all() else "precision": None}


def picked(metrics, names):
    return {name: metrics[name] for name in names}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(15))
def test_binary_metrics_agree_with_scikit_learn(seed, weighted):
    actual, score = tied_sample(seed)
    weight = np.random.default_rng(seed).lognormal(size=len(actual)) if weighted else None
    found = reportgen.evaluate(y_true=actual, y_score=score, sample_weight=weight).metrics
    expected = oracle(actual, score, 0.5, weight)
    assert picked(found, expected) == approx(expected, abs=1e-9)
    for name, value in found.items():
        if found.get(f"{name}_low") is not None:
            assert found[f"{name}_low"] - 1e-12 <= value <= found[f"{name}_high"] + 1e-12, name


def test_many_blocks_give_the_same_numbers():
    actual, score = model(3 * BLOCK + 17).values()
    found = reportgen.evaluate(y_true=actual, y_score=score).metrics
    expected = oracle(actual, score, 0.5)
    expected["calibration_slope"] = sm.Logit(actual, sm.add_constant(np.log(score / (1 - score)))).fit(disp=0).params[1]
    recalibrated = sk.brier_score_loss(actual, IsotonicRegression().fit_transform(score, actual))
    expected["brier_miscalibration"] = expected["brier"] - recalibrated
    assert picked(found, expected) == approx(expected, abs=1e-7)


def placements(actual, score):
    wins = np.sign(score[actual == 1][:, None] - score[actual == 0][None, :]) / 2 + 0.5
    return wins.mean(axis=1), wins.mean(axis=0)


@pytest.mark.parametrize("seed", range(15))
def test_delong_agrees_with_all_pairs(seed):
    actual, score = tied_sample(seed)
    actual[2:4] = 0, 1
    other = np.round(score + np.random.default_rng(seed).normal(0, 0.3, len(score)), 1)
    found = reportgen.evaluate({"actual": actual, "score": score, "old": other}, baseline_score="old").metrics
    own, theirs = placements(actual, score), placements(actual, other)
    assert found["auc_se"] ** 2 == approx(sum(side.var(ddof=1) / len(side) for side in own), abs=1e-12)
    gap = own[0].mean() - theirs[0].mean()
    error = np.sqrt(sum((a - b).var(ddof=1) / len(a) for a, b in zip(own, theirs, strict=True)))
    assert found["auc_difference_low"] == approx(gap - 1.959964 * error, abs=1e-6)
    assert found["auc_difference_p"] == approx(2 * stats.norm.sf(abs(gap) / error), rel=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_capture_is_the_mean_over_orders_within_ties(seed):
    actual, score = tied_sample(seed)
    found = reportgen.evaluate(y_true=actual, y_score=score).metrics
    chance = np.array([actual[score == each].mean() for each in np.sort(score)[::-1]])
    for percent in range(10, 100, 10):
        taken = np.clip(len(score) * percent / 100 - np.arange(len(score)), 0, 1)
        assert found[f"capture_at_{percent}"] == approx(chance @ taken / actual.sum())
        assert found[f"lift_at_{percent}"] == approx(found[f"capture_at_{percent}"] * 100 / percent)


def test_wilson_intervals():
    found = reportgen.evaluate(
        {"actual": [1, 1, 0, 0], "score": [0.9, 0.1, 0.9, 0.1], "n": [37, 8, 11, 90]}, count="n"
    ).metrics
    for name, hits, size in [("recall", 37, 45), ("precision", 37, 48), ("accuracy", 127, 146), ("npv", 90, 98)]:
        assert (found[f"{name}_low"], found[f"{name}_high"]) == approx(proportion_confint(hits, size, method="wilson"))
    jaccard = proportion_confint(37, 56, method="wilson")[0]
    assert found["f1_low"] == approx(2 * jaccard / (1 + jaccard))


@pytest.mark.parametrize("stretch", [0.3, 1, 4])
def test_calibration_fits_agree_with_statsmodels(stretch):
    actual, score = model(500).values()
    logit = stretch * np.log(score / (1 - score)) + 0.7
    # Scores of exactly 0 and 1 are left out of the fits.
    found = reportgen.evaluate(y_true=[*actual, 1, 0], y_score=[*1 / (1 + np.exp(-logit)), 0, 1]).metrics
    slope = sm.GLM(actual, sm.add_constant(logit), sm.families.Binomial()).fit()
    intercept = sm.GLM(actual, np.ones(500), sm.families.Binomial(), offset=logit).fit()
    assert (found["calibration_slope_low"], found["calibration_slope_high"]) == approx(
        tuple(slope.conf_int()[1]), abs=1e-4
    )
    assert found["calibration_intercept"] == approx(intercept.params[0], abs=1e-6)
    parts = found["brier_miscalibration"] - found["brier_discrimination"] + found["brier_uncertainty"]
    assert parts == approx(found["brier"])


def test_slope_is_undefined_where_classes_do_not_overlap():
    assert reportgen.evaluate(y_true=[0, 0, 1, 1], y_score=[0.1, 0.4, 0.4, 0.9]).metrics["calibration_slope"] is None


def test_net_benefit_by_hand():
    found = reportgen.evaluate(
        {"actual": [1, 0, 0], "score": [0.9, 0.9, 0.1], "n": [30, 20, 50]}, count="n", threshold=0.2
    )
    assert found.metrics["net_benefit"] == approx(0.30 - 0.20 * 0.25)


def test_helper_distributions():
    generator = np.random.default_rng(0)
    for degrees in range(1, 12):
        assert chi_square_p(1.7 * degrees, degrees) == approx(stats.chi2.sf(1.7 * degrees, degrees))
    p_values = generator.random(9) ** 3
    assert holm(list(p_values)) == approx(list(multipletests(p_values, method="holm")[1]))
    cases, rates = generator.uniform(1, 9, 20), generator.random(20)
    assert isotonic(rates * cases, cases) == approx(
        IsotonicRegression().fit_transform(range(20), rates, sample_weight=cases)
    )


@pytest.mark.parametrize("degrees", [1, 2.5, 9, 29, 400, 2000])
def test_students_t(degrees):
    assert critical_value(degrees) == approx(stats.t.ppf(0.975, degrees))
    assert [two_sided_p(t, degrees) for t in (0, 0.3, 2, 9)] == approx(list(2 * stats.t.sf([0, 0.3, 2, 9], degrees)))


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (0.5, 900), (3, 7), (4000.5, 90_000), (2e6, 5e6)])
def test_the_beta_distribution(a, b):
    shares = [0.001, 0.05, 0.5, 0.99]
    assert [beta_cdf(x, a, b) for x in stats.beta.ppf(shares, a, b)] == approx(shares, abs=2e-4 if a > 1e6 else 1e-8)


def awkward_scores(seed, rows):
    """Neighbouring floats, both zeros, tiny and huge values, and ties that cross the blocks."""
    generator = np.random.default_rng(seed)
    pools = [
        0.5 + np.arange(3000) * 2.0**-53,
        np.array([0.0, -0.0, 5e-324, -5e-324, 1e-310, 1e300, -1e300]),
        generator.normal(size=rows),
        -1 - np.arange(50) * 2.0**-52,
    ]
    return generator.choice(np.concatenate(pools[: seed + 1]), rows), generator.random(rows) < 0.3


@pytest.mark.parametrize(("rows", "sign"), [(1, 1), (50, 1), (50, -1), (2 * BLOCK + 5, 1), (3 * BLOCK, -1)])
@pytest.mark.parametrize("seed", range(4))
def test_both_ways_of_sorting_give_the_running_counts(seed, rows, sign):
    scores, positive = awkward_scores(seed, rows)
    scores *= sign
    order, ranked = falling_order(scores)
    assert (ranked == np.sort(scores)[::-1]).all() and (scores[order] == ranked).all()
    assert (order == np.argsort(-scores, kind="stable"))[ranked != 0].all()
    distinct, position = np.unique(-scores + 0.0, return_inverse=True)
    summed, positions = sum_rows(scores, positive, [("tp", None), ("fp", np.ones(rows))], by_row=True)
    assert (positions == position).all()
    for sweep in (count_rows(scores, positive), summed):
        assert (sweep.scores == -distinct).all() and not np.signbit(sweep.scores[sweep.scores == 0]).any()
        assert (sweep.running["tp"][1:] == np.bincount(position, positive).cumsum()).all()
        assert (sweep.running["fp"][1:] == np.bincount(position, ~positive).cumsum()).all()


@pytest.mark.parametrize("kind", ["f2", "f4", ">f8", "i1", "i8"])
def test_scores_of_any_number_type_are_ranked_alike(kind):
    actual = np.random.default_rng(1).random(300) < 0.4
    scores = np.random.default_rng(2).integers(-20, 20, 300) + 9 * actual
    report = reportgen.evaluate(y_true=actual, y_score=scores.astype(kind))
    assert report.metrics["auc"] == approx(sk.roc_auc_score(actual, scores))


def test_the_back_test_by_grade():
    counts = {"actual": [1, 0] * 3, "score": [0.02, 0.02, 0.1, 0.1, 0.3, 0.3], "n": [15, 485, 28, 272, 31, 69]}
    report = reportgen.evaluate(counts, count="n")
    grades = report.evaluation.results.calibration.grades
    assert [(grade.lowest, grade.cases, grade.rate.value) for grade in grades] == [
        (0.02, 500, 0.03),
        (0.1, 300, 28 / 300),
        (0.3, 100, 0.31),
    ]
    assert grades[0].p_value == approx(stats.beta.cdf(0.02, 15.5, 485.5))
    assert report.metrics["observed_to_expected"] == approx(74 / (10 + 30 + 30))
    assert report.metrics["backtest_p"] == approx(stats.beta.cdf(70 / 900, 74.5, 826.5))


@pytest.mark.parametrize("seed", range(8))
def test_multiclass_agrees_with_scikit_learn(seed):
    data = many_classes(3 + seed, 200, seed=seed)
    actual, scores = data["actual"], np.column_stack(list(data.values())[1:])
    names = np.array([name.removeprefix("prob_") for name in list(data)[1:]])
    predicted = names[scores.argmax(axis=1)]
    w = {"sample_weight": np.random.default_rng(seed).lognormal(size=200) if seed % 2 else None}
    expected = {
        "accuracy": sk.accuracy_score(actual, predicted, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, predicted, **w),
        "mcc": sk.matthews_corrcoef(actual, predicted, **w),
        "kappa": sk.cohen_kappa_score(actual, predicted, **w),
        "macro_f1": sk.f1_score(actual, predicted, average="macro", **w),
        "weighted_f1": sk.f1_score(actual, predicted, average="weighted", **w),
        "macro_precision": sk.precision_score(actual, predicted, average="macro", zero_division=0, **w),
        "macro_auc": sk.roc_auc_score(actual, scores, multi_class="ovr", **w),
        "log_loss": sk.log_loss(actual, scores, **w),
        "class/kind 1/recall": sk.recall_score(actual == "kind 1", predicted == "kind 1", **w),
    }
    if w["sample_weight"] is None:
        expected["auc"] = sk.roc_auc_score(actual, scores, multi_class="ovo")
    assert picked(reportgen.evaluate(y_true=actual, y_score=scores, **w).metrics, expected) == approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_sorting_in_place_keeps_every_row_and_gives_the_same_sweep(seed):
    actual, score = tied_sample(seed, most_rows=200_000 if seed % 2 else 50)
    positive, scores = actual == 1, score.copy()
    sweep, expected = count_rows_in_place(scores, positive), count_rows(score, actual == 1)
    assert np.array_equal(sweep.scores, expected.scores)
    assert all(np.array_equal(sweep.running[name], expected.running[name]) for name in ("tp", "fp"))
    for outcome in (0, 1):
        assert np.array_equal(np.sort(scores[positive == outcome]), np.sort(score[actual == outcome]))
