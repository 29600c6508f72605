"""What the rules look at, and the cut-offs that several of them share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.parts import Skill
from reportgen.evaluation.record import Finding, Reading
from reportgen.evaluation.results import Comparison, ManyClasses, Model, TwoClasses
from reportgen.settings.options import Settings
from reportgen.stats.estimate import Estimate

# On the scale of the AUC, where guessing gets 0.5.
CHANCE = 0.5
HARDLY_BETTER = 0.55
USEFUL = 0.70
# Stands in for half an interval's width where the groups are too few for one.
UNKNOWN_REACH = 0.05
# Cases of the rarer class.
FEW_CASES = 30
# Below the usual 0.05, as the tests are approximate and false alarms must stay under 5%.
SIGNIFICANCE = 0.03


@dataclass(frozen=True)
class Facts:
    settings: Settings
    reading: Reading
    models: list[Model]
    comparison: Comparison | None = None

    @property
    def results(self) -> TwoClasses | ManyClasses:
        return self.models[0].results

    @property
    def two_classes(self) -> TwoClasses | None:
        return self.results if isinstance(self.results, TwoClasses) else None

    @property
    def many_classes(self) -> ManyClasses | None:
        return self.results if isinstance(self.results, ManyClasses) else None

    @property
    def decision(self) -> Decision | None:
        """Whom to flag or, for many classes, when to answer."""
        return self.results.rule

    @property
    def baseline(self) -> Model | None:
        return self.models[-1] if self.models[-1].role == "baseline" else None

    def of(self, model: Model) -> "Facts":
        """The same view of another of the run's models."""
        return Facts(self.settings, self.reading, [model])

    def metric(self, name: str) -> Estimate:
        return self.results.test.metrics[name]

    @property
    def rows(self) -> float:
        return self.metric("rows").number

    @property
    def rarer_cases(self) -> float:
        return self.results.rarer_cases

    @property
    def one_class(self) -> bool:
        if self.many_classes:
            return len(self.many_classes.weakest) < 2
        return not (self.metric("positives").value and self.metric("negatives").value)

    @property
    def skill_measure(self) -> Skill:
        if self.many_classes:
            return "accuracy"
        return "balanced_accuracy" if self.metric("auc").value is None else "auc"

    @property
    def skill(self) -> Estimate:
        """How well the model is told from guessing, on the AUC's scale."""
        if self.many_classes and (pricing := self.many_classes.pricing):
            # Answering by cost lowers the accuracy on purpose.
            return self.on_auc_scale(pricing.likeliest["accuracy"], pricing.likeliest_guessing)
        return self.on_auc_scale(self.metric(self.skill_measure))

    def on_auc_scale(self, skill: Estimate, guessing: float | None = None) -> Estimate:
        if self.many_classes:
            guessing = guessing or self.many_classes.guessing["accuracy"] or 0
            factor = (1 - CHANCE) / (1 - guessing) if guessing < 1 else 0
            skill = skill.rescaled(factor, CHANCE - factor * guessing)
        if skill.value is not None and skill.low is None:
            return Estimate(skill.value, skill.value - UNKNOWN_REACH, skill.value + UNKNOWN_REACH)
        return skill

    @property
    def beats_chance(self) -> bool:
        low, high = self.skill.bounds
        return not self.one_class and low > CHANCE and high >= HARDLY_BETTER


Rule = Callable[[Facts], Iterator[Finding]]
