"""One archived version as a history sees it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from reportgen.evaluation.changes import changed_since
from reportgen.evaluation.decisions import Decision
from reportgen.evaluation.digest import Digest
from reportgen.evaluation.record import METHODS
from reportgen.evaluation.results import Criterion, Standing
from reportgen.settings.options import AMOUNTS
from reportgen.stats.estimate import Estimate, Metrics

Flaw = Literal["damaged", "no-checksums", "newer"]
_PRICING = (*AMOUNTS, "cost_ratio", "success_rate", "currency", "prevalence", "population")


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
            "gain": shown.get("gain", Estimate()) if is_priced else Estimate(),
        }

    @property
    def pricing(self) -> tuple[object, ...]:
        """Gains can be compared only where this is the same."""
        has_changed = changed_since(self.digest)
        methods = self.digest.methods if has_changed("gain") or has_changed("expected/gain") else METHODS
        return (methods, *self.digest.reading.prices, *(getattr(self.digest.settings, name) for name in _PRICING))

    @property
    def scale(self) -> tuple[object, ...]:
        """Thresholds mean the same only where this is the same."""
        return self.decision and self.decision.ranked_by, self.digest.settings.direction

    @property
    def class_sizes(self) -> tuple[object, ...]:
        classes = self.digest.results.classes
        sizes = [(name, each.metrics.positives.value) for name, each in classes.items()]
        totals = (self.test.get(name, Estimate()).value for name in ("cases", "positives"))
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
    """A version against the one before it."""

    judged_on: Criterion
    new: Estimate
    old: Estimate
    # More is better, whatever it is judged on.
    lead: Estimate
    standing: Standing
    # From the newer version's own report; and there case by case.
    is_from_report: bool = False
    paired: bool = False
