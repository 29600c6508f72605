"""One archived version as a history sees it, and what can be said of one against another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.digest import Digest
from reportgen.evaluation.record import Source
from reportgen.settings.options import AMOUNTS
from reportgen.stats.estimate import Estimate, Metrics
from reportgen.stats.intervals import difference
from reportgen.story.terms import metric

Flaw = Literal["damaged", "no-checksums", "newer"]
ALIKE_IN_LENGTH = 0.005
_PRICING = (*AMOUNTS, "success_rate", "currency", "prevalence", "population")


class Unusable(NamedTuple):
    """A version whose figures cannot be trusted or read. It keeps its place, and is named."""

    name: str
    created: datetime
    flaw: Flaw


@dataclass(frozen=True)
class Version:
    name: str
    created: datetime
    digest: Digest

    @property
    def test(self) -> Metrics:
        return self.digest.results.test.metrics

    @property
    def decision(self) -> Decision | None:
        return self.digest.results.decision

    @property
    def rule(self) -> Metrics:
        """What its page one says of its rule, with the `threshold`. Empty where that page shows none."""
        results, verdict = self.digest.results, self.digest.verdict
        if verdict.rules_out or results.decision is None:
            return {}
        if results.top_of_list and verdict.shows == "top-of-list":
            threshold, shown = results.top_of_list.threshold, results.top_of_list.metrics
        else:
            threshold, shown = results.decision.threshold, results.decision.expected
        is_priced = results.decision.money is not None and results.decision.money.kind != "ratio"
        return shown | {
            "threshold": Estimate(None if results.decision.rule == "predicted" else threshold),
            "gain": metric(shown, "gain") if is_priced else Estimate(),
        }

    @property
    def pricing(self) -> tuple[object, ...]:
        """Gains can be compared only where this is the same."""
        return (self.digest.methods, *(getattr(self.digest.settings, name) for name in _PRICING))

    @property
    def scale(self) -> tuple[object, ...]:
        """Thresholds mean the same only where this is the same."""
        return self.decision and self.decision.ranked_by, self.digest.settings.direction

    @property
    def class_sizes(self) -> tuple[object, ...]:
        classes = self.digest.results.classes
        sizes = [(name, each.metrics.positives.value) for name, each in classes.items()]
        totals = (metric(self.test, name).value for name in ("cases", "positives"))
        return (self.digest.reading.positive, *totals, *sizes)


def data_sets(versions: Sequence[Version]) -> dict[str, int]:
    """Each version's test set, numbered from 1: the same size of each class and, where known, the same ids."""
    hashes = defaultdict(set)
    for version in versions:
        if version.digest.reading.cases_hash:
            hashes[version.class_sizes].add(version.digest.reading.cases_hash)
    numbers: dict[object, int] = {}
    found = {}
    for version in versions:
        reading, sizes = version.digest.reading, version.class_sizes
        # Without ids, a version goes with those that have them, unless they are of several sets.
        cases = reading.cases_hash if len(hashes[sizes]) > 1 else None
        found[version.name] = numbers.setdefault((sizes, cases), len(numbers) + 1)
    return found


class Change(NamedTuple):
    measure: str
    new: Estimate
    old: Estimate
    lead: Estimate
    # Case by case, from the newer version's own report.
    paired: bool

    @property
    def standing(self) -> Literal["better", "worse", "unclear"]:
        low, high = self.lead.bounds
        return "better" if low > 0 else "worse" if high < 0 else "unclear"


def change_between(new: Version, old: Version) -> Change | None:
    """Judged on what the decision is for, where both made the same kind. None where they share no measure."""
    for measure, ours, theirs in _measures(new, old):
        first, second = metric(ours, measure), metric(theirs, measure)
        if first.value is not None and second.value is not None:
            if paired := _paired_lead(new, old, measure, first.value - second.value):
                return Change(measure, first, second, paired, paired=True)
            return Change(measure, first, second, difference(first, second), paired=False)
    return None


def _measures(new: Version, old: Version) -> list[tuple[str, Metrics, Metrics]]:
    if new.decision is None or old.decision is None:
        return [("accuracy", new.test, old.test)]
    of_the_decision = []
    if new.pricing == old.pricing:
        of_the_decision.append(("gain", new.rule, old.rule))
        if new.digest.settings.capacity and new.digest.settings.capacity == old.digest.settings.capacity:
            # Of lists of one length, the precision counts the hits, and its range knows that the length is fixed.
            lengths = (metric(each.rule, "flagged").number for each in (new, old))
            measure = "precision" if math.isclose(*lengths, rel_tol=ALIKE_IN_LENGTH) else "recall"
            of_the_decision.append((measure, new.rule, old.rule))
    return [*of_the_decision, ("auc", new.test, old.test), ("balanced_accuracy", new.test, old.test)]


def _paired_lead(new: Version, old: Version, measure: str, gap: float) -> Estimate | None:
    """Where the older version's predictions were the newer one's baseline, and came to the same figure there."""
    comparison = new.digest.comparison
    baseline = new.digest.reading.sources.get("baseline", Source()).sha256
    if not (comparison and comparison.paired and baseline):
        return None
    lead = metric(comparison.differences, f"{measure}_difference")
    is_that_version = baseline == old.digest.reading.sources.get("predictions", Source()).sha256
    is_that_gap = lead.low is not None and abs(lead.number - gap) <= 1e-9 * max(abs(gap), 1)
    return lead if is_that_version and is_that_gap else None
