"""Several models, and the model in use."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk

import reportgen
from reportgen import InputError
from tests.gallery import labelled, many_classes, model

COSTS = {"cost_fp": 10, "cost_fn": 50}


def blurred(score, amount, seed):
    logit = np.log(score / (1 - score)) + np.random.default_rng(seed).normal(0, amount, len(score))
    return 1 / (1 + np.exp(-logit))


DATA = model(1000)
DATA |= {"twin": blurred(DATA["score"], 0.15, 1), "old": blurred(DATA["score"], 1.5, 2)}
ACTUAL = DATA["actual"]


def test_the_league_names_the_best_and_those_that_cannot_be_told_from_it():
    report = reportgen.evaluate(DATA, score=["old", "twin", "score"])
    aucs = {name: sk.roc_auc_score(ACTUAL, DATA[name]) for name in ("score", "twin", "old")}
    standings = report.evaluation.league.standings
    assert [(each.name, each.tied) for each in standings] == [
        (name, name != "old") for name in sorted(aucs, key=aucs.get, reverse=True)
    ]
    assert {name: report.metrics[f"model/{name}/auc"] for name in aucs} == approx(aucs)
    assert report.metrics["auc"] == approx(max(aucs.values()))
    pair = reportgen.evaluate(DATA, score=standings[0].name, baseline_score="old").metrics
    assert standings[-1].behind.value == approx(pair["auc_difference"])
    assert pair["auc_difference_low"] - 0.01 < standings[-1].behind.low <= pair["auc_difference_low"] + 1e-9


def test_the_winner_among_equals_is_said_to_be_flattered():
    equals = {f"m{seed}": blurred(model(300)["score"], 1.5, seed) for seed in range(8)}
    league = reportgen.evaluate(y_true=model(300)["actual"], y_score=equals).evaluation.league
    assert sum(each.tied for each in league.standings) > 1
    assert 0.01 < league.flattery < 0.04


def test_models_are_judged_on_what_the_decision_is_for():
    """One model finds a fifth of the positives for sure and nothing else; the other is middling throughout."""
    data = model(3000, separation=0.9)
    generator = np.random.default_rng(3)
    data["sharp"] = np.where(
        (data["actual"] == 1) & (generator.random(3000) < 0.2), 0.99, generator.uniform(0.1, 0.4, 3000)
    )
    for options, criterion, action in [
        ({}, "auc", "keep"),
        ({"capacity": 150}, "tp", "switch"),
        ({"cost_fp": 50, "cost_fn": 10}, "gain", "switch"),
    ]:
        report = reportgen.evaluate(data, score="sharp", baseline_score="score", **options)
        assert (report.evaluation.comparison.judged_on, report.action) == (criterion, action)
        league = reportgen.evaluate(data, score=["score", "sharp"], **options).evaluation.league
        assert league.standings[0].name == ("sharp" if action == "switch" else "score")


def test_the_difference_in_gain_is_paired_case_by_case():
    found = reportgen.evaluate(
        DATA, score="score", baseline_score="old", threshold=0.2, baseline_threshold=0.6, **COSTS
    ).metrics
    gaps = np.where(ACTUAL, 50, -10) * ((DATA["score"] >= 0.2) * 1 - (DATA["old"] >= 0.6))
    assert gaps.sum() > 0
    assert (found["gain_difference"], found["baseline/threshold"]) == (approx(gaps.sum()), 0.6)
    assert found["gain_difference_low"] == approx(gaps.sum() - 1.959964 * gaps.std() * 1000**0.5, rel=1e-4)


FIGURES = {
    "recall": lambda actual, score: sk.recall_score(actual, score >= 0.5),
    "precision": lambda actual, score: sk.precision_score(actual, score >= 0.5),
    "accuracy": lambda actual, score: np.mean(actual == (score >= 0.5)),
    "net_benefit": lambda actual, score: np.mean((2 * actual - 1) * (score >= 0.5)),
    "capture_at_30": lambda actual, score: actual[np.argsort(-score)[:300]].sum() / actual.sum(),
}


@pytest.mark.parametrize("name", FIGURES)
def test_each_difference_has_the_interval_of_a_paired_bootstrap(name):
    def gap(rows):
        return FIGURES[name](ACTUAL[rows], DATA["score"][rows]) - FIGURES[name](ACTUAL[rows], DATA["old"][rows])

    found = reportgen.evaluate(DATA, score="score", baseline_score="old").metrics
    error = np.std([gap(rows) for rows in np.random.default_rng(0).integers(1000, size=(200, 1000))])
    assert found[f"{name}_difference"] == approx(gap(slice(None)))
    assert found[f"{name}_difference_high"] - found[f"{name}_difference"] == approx(1.96 * error, rel=0.15)


def test_many_classes_are_compared_on_accuracy():
    new = many_classes(4, 800) | {"id": np.arange(800)}
    guesses = np.where(np.arange(800) % 2, new["actual"], np.roll(new["actual"], 1))
    report = reportgen.evaluate(new, baseline={"id": new["id"], "actual": new["actual"], "predicted": guesses})
    own = np.char.add("kind ", np.array([new[f"prob_kind {n}"] for n in range(4)]).argmax(axis=0).astype(str))
    gaps = (own == new["actual"]) * 1 - (guesses == new["actual"])
    assert report.metrics["accuracy_difference_low"] == approx(gaps.mean() - 1.959964 * gaps.std() / 800**0.5, abs=1e-5)
    f1 = [sk.f1_score(new["actual"], each, average="macro") for each in (own, guesses)]
    assert report.metrics["macro_f1_difference"] == approx(f1[0] - f1[1])
    assert report.action == "switch"


def test_folds_that_disagree_widen_the_comparison():
    fold = np.arange(1000) % 5
    rival = np.where(fold == 0, DATA["old"][::-1], DATA["twin"])
    plain, folded = (
        reportgen.evaluate(DATA | {"old": rival} | more, score="score", baseline_score="old")
        for more in ({}, {"fold": fold})
    )
    assert (plain.action, folded.action) == ("switch", "keep")


def test_a_baseline_file_is_paired_by_id_or_said_not_to_be(samples, write):
    def compared(baseline):
        return reportgen.evaluate(samples / "churn.csv", baseline=baseline, cost_fp=1, cost_fn=3)

    header, *lines = (samples / "churn_baseline.csv").read_text().splitlines()
    paired = compared(write("\n".join([header, *reversed(lines)])))
    assert paired.metrics == approx(compared(samples / "churn_baseline.csv").metrics)
    assert paired.evaluation.verdict.against_baseline == "better"
    bare = compared(write("\n".join(",".join(line.split(",")[0:3:2]) for line in [header, *lines])))
    assert bare.metrics["auc_difference_p"] == approx(paired.metrics["auc_difference_p"])
    unpaired = compared(write("\n".join([header, *lines[:5000]]))).evaluation
    assert not unpaired.comparison.paired
    assert unpaired.baseline.results.decision.expected["cases"].value == approx(2818)
    with pytest.raises(InputError, match="different outcomes"):
        compared(write("\n".join([header, *(line.replace(",No,", ",Yes,") for line in lines[:50]), *lines[50:]])))


@pytest.mark.parametrize("options", [{}, COSTS, {"capacity": 100}])
def test_a_model_against_itself_is_kept(options):
    report = reportgen.evaluate(DATA | {"old": DATA["score"] / 2}, score="score", baseline_score="old", **options)
    assert (report.metrics["auc_difference_p"], report.evaluation.verdict.code) == (1, "no-clear-lead")


def test_a_baseline_with_one_class_is_not_comparable():
    report = reportgen.evaluate(model(), baseline={"actual": [1] * 40, "score": np.linspace(0.1, 0.9, 40)})
    assert (report.evaluation.verdict.against_baseline, report.action) == ("not-comparable", "keep")


@pytest.mark.parametrize("options", [COSTS, {"cost_ratio": 0.2}, {"capacity": "10%"}])
@pytest.mark.parametrize("saved", [False, True])
def test_fewer_positives_in_its_test_do_not_make_the_current_model_look_worse(options, saved):
    baseline = model(6000, rate=0.15, seed=4)
    if saved:
        reportgen.evaluate(baseline, **options).save(baseline := "old.json")
    report = reportgen.evaluate(model(), baseline=baseline, **options)
    assert report.action == "keep"


@pytest.mark.parametrize("saved", [False, True])
def test_a_baseline_on_other_cases_is_priced_on_these(saved):
    options = {"cost_fp": 2, "cost_fn": 9, "threshold": 0.3}
    baseline = other = model(6000, rate=0.15, seed=4)
    if saved:
        reportgen.evaluate(baseline, **options).save(baseline := "old.json")
    metrics = reportgen.evaluate(model(), baseline=baseline, **options).metrics
    recall, fpr = (np.mean(other["score"][other["actual"] == outcome] >= 0.3) for outcome in (1, 0))
    assert metrics["baseline/gain"] == approx(9 * 900 * recall - 2 * 2100 * fpr)
    assert metrics["baseline/cost"] == approx(9 * 900 * (1 - recall) + 2 * 2100 * fpr)
    assert metrics["gain_difference"] == approx(metrics["gain"] - metrics["baseline/gain"])


@pytest.mark.parametrize("saved", [False, True])
def test_a_test_rich_in_a_hard_class_does_not_make_the_current_model_look_worse(saved):
    drawn = many_classes(3, 9000, seed=1)
    kept = (drawn["actual"] == "kind 0") | (np.arange(9000) % 4 == 0)
    baseline = {name: values[kept] for name, values in drawn.items()}
    if saved:
        reportgen.evaluate(baseline).save(baseline := "old.json")
    report = reportgen.evaluate(many_classes(3, 3000), baseline=baseline)
    assert report.metrics["accuracy"] > report.evaluation.baseline.results.test.metrics["accuracy"].high
    assert (report.evaluation.verdict.against_baseline, report.action) == ("too-close", "keep")


def routed(**classes):
    """Each class with its cases and how many of them are right. The rest are taken for the first other class."""
    actual, predicted = [], []
    for name, (cases, right) in classes.items():
        actual += [name] * cases
        predicted += [name] * right + [next(other for other in classes if other != name)] * (cases - right)
    return {"actual": actual, "predicted": predicted}


def against(baseline, data, saved):
    if saved:
        reportgen.evaluate(baseline).save(baseline := "old.json")
    return reportgen.evaluate(data, baseline=baseline)


@pytest.mark.parametrize("saved", [False, True])
def test_another_mix_among_the_smaller_classes_does_not_decide(saved):
    old = routed(large=(1000, 800), easy=(200, 180), hard=(800, 400))
    report = against(old, routed(large=(1000, 800), easy=(800, 720), hard=(200, 100)), saved)
    assert (report.metrics["accuracy_difference"], report.action) == (approx(0), "keep")
    assert report.metrics["balanced_accuracy_difference"] == approx(0) and report.metrics["macro_f1_difference"] is None
    # At this mix, the current model's recalls give as many right answers as the new one's.
    assert [row[1] for row in report.document.summary.tables[0].rows[:2]] == ["1,620", "1,620"]
    assert b"Macro F1" not in report.content(".html")
    twice_the_size = against(old, routed(large=(2000, 1800), easy=(400, 360), hard=(1600, 800)), saved)
    assert (twice_the_size.evaluation.comparison.judged_on, twice_the_size.action) == ("accuracy", "switch")
    assert b"Macro F1" in twice_the_size.content(".html")


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "lead", "action"),
    [((950, 500), (7200, 400), 0.8 - 0.905, "keep"), ((700, 900), (8550, 300), 0.915 - 0.72, "switch")],
)
def test_this_tests_mix_decides_as_it_would_on_the_same_cases(old, new, lead, action, saved):
    report = against(
        routed(a=(1000, old[0]), b=(1000, old[1]), c=(1000, old[1])),
        routed(a=(9000, new[0]), b=(500, new[1]), c=(500, new[1])),
        saved,
    )
    assert (report.metrics["accuracy_difference"], report.action) == (approx(lead), action)
    assert report.metrics["balanced_accuracy_difference"] * lead < 0


@pytest.mark.parametrize("saved", [False, True])
def test_a_hard_class_that_only_one_test_holds_does_not_decide(saved):
    shared = dict.fromkeys("abc", (1000, 800))
    with_it, without = routed(**shared, hard=(1000, 400)), routed(**shared)
    gone, added = against(with_it, without, saved=True), against(without, with_it, saved)
    for report in (gone, added):
        assert (report.metrics["accuracy_difference"], report.action) == (approx(0), "keep")
        assert report.evaluation.verdict.against_baseline == "too-close"
        assert report.metrics["balanced_accuracy_difference"] is None
        assert ("lacked some of these classes" in report.document.summary.lead) == (report is added)
    # Wilson's longer arms are 0.02592 at 800 of 1,000, and 0.03074 at 400. The plain difference's are near 0.02.
    moved = np.hypot(0.02592 / 12 * np.sqrt(3), 0.03074 / 4)
    assert gone.metrics["accuracy_difference_high"] == approx(0.0202 + moved, abs=4e-4)
    # On a quarter of the cases, the current model could be right always or never, against 40%.
    moved = 0.02592 / 12 * np.sqrt(3)
    assert added.evaluation.comparison.lead.bounds == approx((-0.1702 - moved, 0.1202 + moved), abs=4e-4)
    assert against(with_it, routed(**dict.fromkeys("abc", (1000, 900))), saved=True).action == "switch"


def test_the_best_of_many_leads_by_no_more_than_everything():
    data = routed(**dict.fromkeys("abc", (10, 10)))
    rivals = {f"model {n}": data | {"predicted": np.roll(data["predicted"], n)} for n in range(6)}
    report = against(routed(a=(10, 1), b=(10, 0), c=(10, 0)), rivals, saved=True)
    assert report.metrics["accuracy_difference"] == approx(report.metrics["expected/accuracy"] - 1 / 30)
    assert report.metrics["accuracy_difference_high"] == 1


def test_a_saved_baseline_of_fifty_classes_can_lose_in_another_mix():
    old = routed(**{f"kind {n}": (40 + n, 20 + n // 2) for n in range(50)})
    for right, action in [(0.9, "switch"), (0.5, "keep")]:
        new = routed(**{f"kind {n}": (100 - n, round((100 - n) * right)) for n in range(50)})
        assert against(old, new, saved=True).action == action


def spoken(classes, seed, skill=0.8):
    """Twenty speakers, each of whom is understood better or worse in every class. The class `hard` is never right."""
    generator = np.random.default_rng(seed)
    actual, speaker = np.tile(classes, 400), np.repeat(np.arange(20), 20 * len(classes))
    right = (generator.random(len(actual)) < generator.normal(skill, 0.08, 20)[speaker]) & (actual != "hard")
    return {"actual": actual, "predicted": np.where(right, actual, np.where(actual == "a", "b", "a")), "who": speaker}


def test_classes_that_share_groups_are_not_taken_for_independent():
    def action(seed, skill):
        reportgen.evaluate(spoken([*"abcdef", "hard"], seed), group="who").save("old.json")
        new = spoken([*"abcdef"], seed + 100, skill)
        return reportgen.evaluate(new, group="who", baseline="old.json").action

    assert "switch" not in [action(seed, 0.8) for seed in range(8)]
    assert action(0, 0.95) == "switch"


def test_a_shared_class_without_a_range_does_not_take_the_leads_away():
    def with_one_rare_case(data):
        return {name: np.append(data[name], each) for name, each in zip(data, ("rare", "rare", 0), strict=True)}

    old, new = with_one_rare_case(spoken([*"abcdef"], 1, 0.3)), with_one_rare_case(spoken([*"abcdefg"], 2, 0.9))
    assert reportgen.evaluate(new, group="who", baseline=old).action == "switch"


def test_one_shared_class_is_no_comparison():
    report = against(routed(a=(900, 600), x=(900, 600), y=(900, 600)), routed(**dict.fromkeys("abc", (900, 800))), True)
    assert report.evaluation.verdict.against_baseline == "not-comparable"
    assert "two or more classes" in report.document.summary.lead


def test_a_saved_baseline_may_spell_its_classes_otherwise():
    old = routed(Cat=(900, 600), dog=(500, 300), bird=(300, 200))
    report = against(old, routed(cat=(900, 800), dog=(500, 450), bird=(300, 250)), saved=True)
    assert (report.evaluation.comparison.judged_on, report.action) == ("accuracy", "switch")
    reportgen.evaluate(labelled(model(), "Stays", "Leaves"), positive="Stays").save("stays.json")
    with pytest.raises(reportgen.InputError, match="same --positive"):
        reportgen.evaluate(labelled(model(), "leaves", "stays"), positive="leaves", baseline="stays.json")


@pytest.mark.parametrize("form", ["saved", "judged otherwise"])
def test_the_best_of_many_must_clear_a_higher_bar_against_any_baseline(form):
    scores = {f"model {n}": model(seed=n)["score"] for n in range(1, 7)}
    options = {"baseline": {"actual": model(seed=9)["actual"], "predicted": model(seed=9)["score"] > 0.5}}
    if form == "saved":
        reportgen.evaluate(model(seed=9)).save("old.json")
        options = {"baseline": "old.json"}
    best = reportgen.evaluate(model() | scores, score=list(scores), **options).evaluation
    winner = model() | {"score": scores[best.models[0].name]}
    alone = reportgen.evaluate(winner, **options).evaluation.comparison.lead
    lead = best.comparison.lead
    assert alone.value - best.league.flattery <= lead.value <= alone.value
    assert 1.15 < (alone.value - lead.low) / (alone.value - alone.low) < 1.4


def test_the_gain_does_not_decide_where_only_one_model_keeps_to_the_capacity():
    data = model() | {"old": model(seed=1)["score"]}
    held = reportgen.evaluate(data, score="score", baseline_score="old", baseline_threshold=0.2, capacity=100, **COSTS)
    reportgen.evaluate(model(seed=1), capacity=100, **COSTS).save("old.json")
    roomier = reportgen.evaluate(model(), baseline="old.json", capacity=600, **COSTS)
    alike = reportgen.evaluate(model(), baseline="old.json", capacity=100, **COSTS)
    assert [each.evaluation.comparison.judged_on for each in (held, roomier, alike)] == ["auc", "auc", "gain"]


def test_a_saved_evaluation_is_an_unpaired_baseline_with_its_money_restated():
    old = reportgen.evaluate(model(6000, separation=0.7, seed=4), **COSTS)
    old.save("old.json")
    report = reportgen.evaluate(model(), baseline="old.json", **COSTS)
    assert report.metrics["gain_difference"] == approx(
        report.metrics["expected/gain"] - old.metrics["expected/gain"] / 2
    )
    assert (report.evaluation.comparison.paired, report.evaluation.comparison.judged_on, report.action) == (
        False,
        "gain",
        "switch",
    )
    with pytest.raises(InputError, match="stays at the threshold"):
        reportgen.evaluate(model(), baseline="old.json", baseline_threshold=0.123)
    with pytest.raises(InputError, match="other classes"):
        reportgen.evaluate(many_classes(3, 90), baseline="old.json")
