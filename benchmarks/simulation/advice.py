"""What the advice earns on new cases, on real models' scores."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from scipy.special import logit

from benchmarks.simulation.worlds import facts_of
from reportgen.judging.findings import findings_of
from reportgen.judging.verdict import verdict_of
from reportgen.reading.predictions import Rows
from reportgen.settings.options import Settings

TRAINING_ROWS, POOL_ROWS = 5000, 200_000
# The share of negatives, and the share of labels that are noise.
TASKS = ((0.55, 0.05), (0.75, 0.12), (0.92, 0.02))
KINDS = ("forest", "boosting, class weights", "naive Bayes", "logistic, class weights", "boosting, undersampled")
TEST_SIZES = (1000, 5000, 20_000)
PRICINGS = ("A false alarm costs a fixed sum", "Both costs follow the amount")
# Advice is wrong where another option is better by this share of the best one's score.
MARGIN = 0.05


@cache
def pool_of(task, kind):
    """The outcomes of many new cases, and a model's scores on them."""
    from sklearn.datasets import make_classification
    from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB

    negatives, noise = TASKS[task]
    inputs, outcome = make_classification(
        TRAINING_ROWS + POOL_ROWS, 12, n_informative=6, weights=[negatives], flip_y=noise, class_sep=0.8,
        random_state=30 + task,
    )  # fmt: skip
    seen = np.arange(TRAINING_ROWS)
    if "undersampled" in kind:
        is_positive = outcome[seen] == 1
        seen = np.append(seen[is_positive], seen[~is_positive][: is_positive.sum()])
    weights = "balanced" if "class weights" in kind else None
    model = {
        "forest": RandomForestClassifier(100, random_state=0),
        "boosting": HistGradientBoostingClassifier(class_weight=weights, random_state=0),
        "naive Bayes": GaussianNB(),
        "logistic": LogisticRegression(class_weight=weights),
    }[kind.partition(",")[0]].fit(inputs[seen], outcome[seen])
    return Rows(outcome[TRAINING_ROWS:] == 1, model.predict_proba(inputs[TRAINING_ROWS:])[:, 1])


def _with_amounts(pool, pricing, generator):
    rate, miss = pool.outcome.mean(), generator.lognormal(0, 1, len(pool.outcome))
    if pricing == PRICINGS[0]:
        return replace(pool, amounts={"cost_fn": miss}), Settings(cost_fn="miss", cost_fp=2 * rate)
    false_alarm = miss * rate / (1 - rate) * generator.lognormal(0.2, 0.3, len(miss))
    return replace(pool, amounts={"cost_fn": miss, "cost_fp": false_alarm}), Settings(cost_fn="miss", cost_fp="alarm")


def _platt(test, scores):
    from sklearn.linear_model import LogisticRegression

    def log_odds(values):
        return logit(np.clip(values, 0.001, 0.999))[:, None]

    return LogisticRegression(C=1e6).fit(log_odds(test.score), test.outcome).predict_proba(log_odds(scores))[:, 1]


def _isotonic(test, scores):
    from sklearn.isotonic import IsotonicRegression

    return IsotonicRegression(out_of_bounds="clip").fit(test.score, test.outcome).predict(scores)


def shortfalls(task, kind, pricing, rows, runs):
    """Each rule's mean loss on new cases, as a share of what the best rule adds to acting on everyone or nobody.

    The best rule has the chances of an isotonic fit to the whole pool. Also gives the bias of the expected gain.
    """
    generator = np.random.default_rng(22)
    pool, settings = _with_amounts(pool_of(task, kind), pricing, generator)
    miss, false_alarm = pool.amounts["cost_fn"], pool.amounts.get("cost_fp", settings.cost_fp)
    reward, break_even = np.where(pool.outcome, miss, -false_alarm), false_alarm / (miss + false_alarm)
    best_rewards = reward * (_isotonic(pool, pool.score) >= break_even)
    best = best_rewards.sum()
    added, found = best - max(reward.sum(), 0), []
    for _ in range(runs):
        drawn = generator.integers(POOL_ROWS, size=rows)
        test = pool.take(drawn)
        results = facts_of(settings, test)[0].results
        order = np.argsort(-test.score)
        flags = {
            "A tuned threshold on the score": pool.score >= test.score[order][np.argmax(reward[drawn][order].cumsum())],
            "The score as a chance": pool.score >= break_even,
            "Platt scaling": _platt(test, pool.score) >= break_even,
            "An isotonic fit": _isotonic(test, pool.score) >= break_even,
            "reportgen": results.chances.at(pool.score) >= break_even,
        }
        gains = {name: reward[each].sum() for name, each in flags.items()}
        promised = results.decision.expected["gain"].rescaled(POOL_ROWS / rows)
        # The best rule's luck in this test is taken out of the error, which leaves the bias to be seen.
        luck = best_rewards[drawn].sum() * POOL_ROWS / rows - best
        found.append(
            {name: (best - gain) / added for name, gain in gains.items()}
            | {"Bias of the expected gain": (promised.value - luck - gains["reportgen"]) / added}
            | {"Its range covers": promised.low <= gains["reportgen"] <= promised.high}
        )
    return {name: float(np.mean([each[name] for each in found])) for name in found[0]}


def _gain(cost_ratio):
    return lambda flags, outcome, _: (flags & outcome).mean() - cost_ratio * (flags & ~outcome).mean()


def _on_pool(score):
    """For a goal other than money, a model is as good as its best rule on the pool."""

    def best(_, outcome, scores):
        hits = outcome[np.argsort(-scores)].cumsum()
        return score(hits, np.arange(1, len(hits) + 1))

    return best


def _auc(_, outcome, scores):
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(outcome, scores) - 0.5


# The settings, and an option's true score on them, which is 0 for doing without a model.
GOALS = {
    "Money, cheap false alarms": (Settings(cost_ratio=0.08), _gain(0.08)),
    "Money, dear false alarms": (Settings(cost_ratio=4), _gain(4)),
    "Hits in a capacity": (Settings(capacity="10%"), _on_pool(lambda hits, flagged: hits[len(hits) // 10])),
    "Recall at a floor on precision": (
        Settings(min_precision=0.7),
        _on_pool(lambda hits, flagged: hits[(hits >= 0.7 * flagged) & (flagged > 100)].max(initial=0)),
    ),
    "False alarms at a floor on recall": (
        Settings(min_recall=0.8),
        _on_pool(lambda hits, flagged: (len(hits) - hits[-1]) - (flagged - hits)[hits >= 0.8 * hits[-1]][0]),
    ),
    "F1": (Settings(optimize="f1"), _on_pool(lambda hits, flagged: (2 * hits / (flagged + hits[-1])).max())),
    "Ranking": (Settings(), _auc),
}


def actions(goal, rows, runs):
    """For each run of each pair of models: the action, and whether another option was better by the margin."""
    (settings, score), generator, found = GOALS[goal], np.random.default_rng(23), []
    for task, new, old in product(range(len(TASKS)), KINDS, KINDS):
        if new == old:
            continue
        pool, current = pool_of(task, new), pool_of(task, old).score
        for _ in range(runs):
            drawn = generator.integers(POOL_ROWS, size=rows)
            facts = facts_of(settings, pool.take(drawn), baseline=current[drawn])[0]
            action = verdict_of(facts, findings_of(facts), []).action
            own, theirs = (
                score(scores >= model.results.decision.threshold, pool.outcome, scores)
                if settings.cost_ratio
                else _true_score(goal, task, kind)
                for model, kind, scores in zip(facts.models, (new, old), (pool.score, current), strict=True)
            )
            earned = {"switch": own, "keep": theirs}
            if settings.cost_ratio:
                earned |= {"act-on-all": score(np.ones(POOL_ROWS, dtype=bool), pool.outcome, None), "do-nothing": 0}
            best = max(earned.values())
            # To refuse this model is to stay with the current one.
            found.append((action, best - earned.get(action, theirs) > MARGIN * abs(best)))
    return found


@cache
def _true_score(goal, task, kind):
    pool = pool_of(task, kind)
    return GOALS[goal][1](None, pool.outcome, pool.score)
