"""One evaluation as every section looks at it, and the phrases that they share."""

from functools import cached_property

from reportgen.evaluation.alternatives import Alternatives, alternatives_of, has_room_for_everyone, spare_places_pay
from reportgen.evaluation.decisions import Decision, Money, OperatingPoint
from reportgen.evaluation.record import Evaluation, Finding
from reportgen.evaluation.results import ManyClasses, TwoClasses
from reportgen.evaluation.top_of_list import as_page_one_has, under_the_list
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.story.messages import Message, Number, Quantity, Text, keyed
from reportgen.story.pictures import CELLS
from reportgen.story.terms import metric, short_names

# Above this share of positives, the story is told from the side of the rare negatives.
MOSTLY_POSITIVE = 0.8
# From this share of the capacity, spare places are worth a place in the advice.
WORTH_FILLING = 0.1


class Facts:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.settings, self.reading, self.verdict = evaluation.settings, evaluation.reading, evaluation.verdict
        # Under page one's rule. Those of `evaluation` are under the rule of the flat metrics.
        self.results = as_page_one_has(evaluation)
        self.test = self.results.test.metrics
        self.two = self.results if isinstance(self.results, TwoClasses) else None
        self.many = self.results if isinstance(self.results, ManyClasses) else None
        self.decision: Decision | None = self.two.decision if self.two else None
        self.money: Money | None = self.decision.money if self.decision else None
        # For many classes: the decision to answer only when sure.
        self.answering = self.many.rule if self.many else None
        self.top_of_list = self.two.top_of_list if self.two and self.verdict.shows == "top-of-list" else None

    @property
    def shown(self) -> Metrics:
        """The figures of page one."""
        return (
            self.results.decision.expected
            if isinstance(self.results, TwoClasses)
            else self.test | self.results.expected
        )

    @property
    def threshold(self) -> float | None:
        """Of page one."""
        return self.decision.threshold if self.decision else None

    @cached_property
    def alternatives(self) -> Alternatives:
        assert self.two
        baseline = self.evaluation.baseline
        current = baseline.results if baseline else None
        if self.top_of_list and isinstance(current, TwoClasses) and current.scores != "classes":
            current = under_the_list(current) if current.top_of_list else None
        return alternatives_of(self.settings, self.two, current.rule if current else None, self.evaluation.comparison)

    @property
    def at_usual_threshold(self) -> Message | None:
        """For the breakdowns of an evaluation that was saved without them under page one's list."""
        return Message("at_usual_threshold") if self.top_of_list and self.two and not self.two.under_the_list else None

    @property
    def priced(self) -> bool:
        """There are amounts of money, and not just a ratio of costs."""
        return self.money is not None and self.money.kind != "ratio"

    @property
    def has_only_answers(self) -> bool:
        """Of two classes, with no score and no costs: then nothing says that anyone is flagged or acted on."""
        return self.two is not None and not self.has_scores and self.money is None

    @property
    def is_offer(self) -> bool:
        return self.money is not None and self.money.kind == "offer"

    @property
    def cannot_act_on_all(self) -> bool:
        return self.decision is not None and not has_room_for_everyone(self.decision)

    @property
    def no_model_could_pay(self) -> bool:
        return self.money is not None and self.money.hit <= 0 and not self.money.per_case

    @property
    def has_scores(self) -> bool:
        return self.two is not None and self.two.scores != "classes"

    @property
    def lower(self) -> bool:
        return self.settings.direction == "lower"

    @property
    def by_value(self) -> bool:
        return self.decision is not None and self.decision.ranked_by == "value"

    @property
    def weighted(self) -> bool:
        return "weight" in self.reading.columns

    @property
    def fractional(self) -> bool:
        """The weights are so small that counts are fractions of a case."""
        return self.test["cases"].number < 0.5 * self.test["rows"].number

    @property
    def projected(self) -> bool:
        """Page one is for other cases than the tested ones."""
        return self.decision is not None and self.decision.production is not None

    @property
    def mostly_positive(self) -> bool:
        """A list that is cut short is about its positives, however common they are."""
        is_short_list = self.top_of_list or (self.decision and self.decision.capacity)
        return self.two is not None and not is_short_list and MOSTLY_POSITIVE < self.shown["prevalence"].number < 1

    @property
    def advises_the_model(self) -> bool:
        return self.verdict.recommends

    @property
    def does_without_model(self) -> bool:
        return self.verdict.action in ("do-nothing", "act-on-all")

    @property
    def advises_a_rule(self) -> bool:
        """For it or, where it loses money or gains too little, against it."""
        return self.advises_the_model or self.verdict.code in ("loses-money", "behind-everyone")

    @property
    def fills_up(self) -> bool:
        """A tie leaves much of the capacity spare, and the tied cases are worth drawing from."""
        capacity = self.decision.capacity if self.decision else None
        if not capacity or not capacity.tied or capacity.per or capacity.filled or capacity.drawn_from:
            return False
        assert self.decision
        return capacity.spare >= max(1, WORTH_FILLING * capacity.allowed) and spare_places_pay(self.decision)

    @cached_property
    def better_rule(self) -> OperatingPoint | None:
        """The one that does far better than page one's."""
        finding = self.finding("poor-threshold")
        if not (finding and self.two and self.advises_a_rule) or self.top_of_list:
            return None
        point = self.money.best if self.money else self.two.balanced
        # A migrated evaluation may lack its counts.
        if point is None or any(cell not in point.metrics for cell in CELLS):
            return None
        return point if self.money is None or self.some_rule_pays else None

    @property
    def some_rule_pays(self) -> bool:
        """The best one does, and beyond doubt unless page one's gains too."""
        assert self.money
        best = metric(self.money.best.metrics, "gain")
        is_in_doubt = best.bounds[0] <= 0 and not metric(self.shown, "gain").number > 0
        return best.number > 0 and not is_in_doubt

    @property
    def how_to_choose(self) -> Message:
        """The way to a better rule."""
        return Message("choose_by_costs" if self.money else "give_costs")

    @property
    def skill_measure(self) -> str:
        """The measure that tells the model from guessing."""
        if self.many:
            return "accuracy"
        return "auc" if metric(self.test, "auc").value is not None else "balanced_accuracy"

    @cached_property
    def class_names(self) -> dict[str, str]:
        return short_names(self.many.classes if self.many else [])

    @cached_property
    def model_names(self) -> dict[str, str]:
        return short_names((model.name for model in self.evaluation.models), 40)

    @property
    def model_name(self) -> str:
        return self.model_names[self.evaluation.models[0].name]

    @property
    def current_test(self) -> Metrics:
        """The baseline's counterpart of `test`, with its accuracy for this test's mix of classes."""
        baseline, comparison = self.evaluation.baseline, self.evaluation.comparison
        assert baseline and comparison
        tested = baseline.results.test.metrics
        if comparison.mix == "as-tested":
            return tested
        return tested | {"accuracy": Estimate(self.shown["accuracy"].number - comparison.lead.number)}

    def finding(self, code: str) -> Finding | None:
        """The worst with this code, of those about the reported model."""
        about_it = (finding for finding in self.evaluation.findings if "models" not in finding.evidence)
        return next((finding for finding in about_it if finding.code == code), None)

    def column(self, role: str) -> str:
        return next(iter(self.reading.columns.get(role, ())), "")

    def gain(self, amount: Number) -> Quantity:
        """With the digits that tell page one's gains apart, so that one amount looks the same everywhere."""
        assert self.money
        current = self.alternatives.current.gain if self.alternatives.current else Estimate()
        better = metric(self.better_rule.metrics, "gain") if self.better_rule else None
        return Quantity(amount, "money", (metric(self.shown, "gain"), current, better, self.money.everyone))

    @property
    def counted_on(self) -> Message:
        """The cases that money and page one's counts are for."""
        number = self.settings.population or self.test["cases"]
        if self.settings.prevalence and not self.settings.population:
            return Message("cases_at_rate", number=number)
        return Message("cases_weighted" if self.weighted and not self.projected else "cases_counted", number=number)

    @property
    def order(self) -> Message:
        """The head of the list: "with the highest scores"."""
        return Message("order_value" if self.by_value else "order_lower" if self.lower else "order_higher")

    @property
    def reverse_order(self) -> Message:
        """The end of the list: "with the lowest scores"."""
        if self.by_value:
            return Message("order_last")
        return Message("order_higher" if self.lower else "order_lower")

    @property
    def share_missed(self) -> Estimate:
        """Of page one's positives."""
        recall = self.shown["recall"]
        value, low, high = (None if each is None else 1 - each for each in (recall.value, recall.high, recall.low))
        return Estimate(value, low, high)

    def cut(self, threshold: float, *, by_value: bool | None = None) -> Message:
        """The cases that a threshold takes: "that score 0.5 or more"."""
        if self.by_value if by_value is None else by_value:
            return Message("cut_value", threshold=threshold)
        if not self.lower:
            return Message("cut_higher", threshold=threshold)
        return Message("cut_fewer" if threshold % 1 == 0 and threshold > 1 else "cut_lower", threshold=threshold)

    @property
    def costs(self) -> Message:
        """What the money rests on, as a sentence."""
        assert self.money
        if self.money.kind == "ratio":
            ratio = self.money.false_alarm
            return Message("costs_equal") if ratio == 1 else Message("costs_ratio", ratio=ratio)
        if self.money.kind == "errors":
            return Message("costs_errors", false_alarm=self.amount("cost_fp"), miss=self.amount("cost_fn"))
        cost, value, success = self.amount("action_cost"), self.amount("case_value"), self.settings.success_rate or 1
        if success < 1:
            return Message("costs_offer", cost=cost, value=value, success=success)
        return Message("costs_sure_offer", cost=cost, value=value)

    def amount(self, option: str) -> Text:
        given = getattr(self.settings, option)
        return Message("amount_in_column", column=given) if isinstance(given, str) else Quantity(given, "price")

    def skill(self, measure: str | None = None) -> Message:
        """How the model compares with guessing."""
        measure = measure or self.skill_measure
        estimate = metric(self.test, measure)
        likely = likely_range(estimate, "per_hundred" if measure == "auc" else "percent")
        return keyed("skill", measure, value=estimate, likely=likely, guess=self.results.guessing.get("accuracy"))


def likely_range(estimate: Estimate, form: str) -> Text:
    """For the end of a clause: " (likely 61% to 68%)", or nothing where there is no range."""
    return "" if estimate.low is None else Message("likely_in_brackets", estimate=estimate, form=form)


def size_of(amount: Estimate) -> Estimate:
    """Without its sign, for a sentence that says "gains" or "loses" itself."""
    return amount.rescaled(-1) if amount.number < 0 else amount
