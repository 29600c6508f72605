"""A model's history: whether the latest version is better than the one before, and then every version's figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, get_args

from msgspec.structs import replace

from reportgen.evaluation.record import Evaluation
from reportgen.evaluation.versions import Change, Flaw, Unusable, Version, data_sets
from reportgen.settings.options import Settings
from reportgen.stats.estimate import Estimate
from reportgen.story.criteria import criterion_form, criterion_title, in_own_terms
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Quantity, Text, keyed
from reportgen.story.page_one.page import page_one_of
from reportgen.story.tables import Cell, Column, Row, Table, ranged
from reportgen.story.targets import target_text
from reportgen.story.terms import form_of, metric, title

OF_THE_TEST = {"two-classes": ("auc",), "many-classes": ("cost", "accuracy", "balanced_accuracy", "macro_f1", "auc")}
OF_THE_RULE = ("recall", "precision", "threshold", "gain")


class Trend(NamedTuple):
    title: Text
    form: str
    # Oldest first, for `History.names`. The line breaks before each of `breaks`.
    estimates: list[Estimate]
    breaks: list[int]


class Latest(NamedTuple):
    """Of the latest intact version."""

    evaluation: Evaluation
    # Against the intact one before it. None where there is none, or where they share no measure.
    change: Change | None


class History(NamedTuple):
    model: str
    # Of the latest intact version, for the page's look.
    settings: Settings
    headline: list[Text]
    lead: list[Text]
    notices: list[Text]
    # Oldest first.
    names: list[str]
    # To be drawn.
    trends: list[Trend]
    table: Table


def history_of(
    model: str,
    versions: Sequence[Version | Unusable],
    latest: Latest,
    links: Mapping[str, str],
    most_rows: int | None = None,
) -> History:
    """`versions` are oldest first, and at least one is intact. `links` lead to their reports, by name."""
    intact = [version for version in versions if isinstance(version, Version)]
    sets = data_sets(intact)
    headline, lead = _opening(versions, intact, sets, latest)
    trends = list(_trends(versions, intact[-1], sets))
    currencies = {currency for version in intact if (currency := version.digest.settings.currency)}
    rows = []
    for index, version in list(enumerate(versions))[::-1][:most_rows]:
        figures = [ranged(trend.estimates[index], trend.form) for trend in trends]
        rows.append(_row(version, figures, sets, len(currencies) > 1)._replace(link=links.get(version.name)))
    notes = _notes(intact, sets)
    if len(rows) < len(versions):
        notes = [Message("history_cut", shown=len(rows), versions=len(versions)), *notes]
    return History(
        model=model,
        settings=replace(intact[-1].digest.settings, currency=min(currencies) if len(currencies) == 1 else None),
        headline=headline,
        lead=lead,
        notices=list(_notices(versions)),
        names=[version.name for version in versions],
        trends=trends if len(intact) > 1 else [],
        table=Table(
            Message("history_table"),
            _columns(trends),
            rows,
            ("notes-below", "long", "sortable"),
            titled=True,
            notes=notes,
        ),
    )


def _columns(trends: list[Trend]) -> list[Column]:
    return [
        Column(Message("history_column_version"), 12),
        Column(Message("history_column_data"), 9),
        *(Column(trend.title, 17 if trend.form == "money" else None) for trend in trends),
        Column(Message("history_column_verdict"), 23, words=True),
    ]


def _opening(
    versions: Sequence[Version | Unusable], intact: list[Version], sets: dict[str, int], found: Latest
) -> tuple[list[Text], list[Text]]:
    latest, judged = versions[-1], intact[-1]
    standing, reasons = _against_previous(intact, sets, found.change)
    advice = Message("history_advice", version=judged.name, action=keyed("action", judged.digest.verdict.action))
    missed = [target_text(gate) for gate in judged.digest.gates if not gate.met]
    details = [*reasons, advice, *_cautions(found.evaluation)]
    details += [Message("history_missed", targets=missed)] if missed else []
    if isinstance(latest, Unusable):
        before = Message("history_last_intact", version=judged.name)
        return [keyed("history_latest", latest.flaw, version=latest.name)], [
            before,
            standing,
            _targets(judged),
            *details,
        ]
    if not judged.digest.gates:
        return [standing], [*details, _targets(judged)]
    return [standing, _targets(judged)], details


def _cautions(evaluation: Evaluation) -> list[Text]:
    """The titles of those on its page one."""
    titles = [remark.title for remark in page_one_of(Facts(evaluation)).cautions if remark.tone != "note"]
    return [Message("history_cautions", number=len(titles)), *titles] if titles else []


def _against_previous(intact: list[Version], sets: dict[str, int], change: Change | None) -> tuple[Text, list[Text]]:
    """A sentence that answers, and those that say why."""
    if len(intact) == 1:
        return Message("history_only", version=intact[0].name), []
    old, new = intact[-2:]
    pair = {"version": new.name, "previous": old.name}
    not_comparable = Message("history_not_comparable", **pair)
    for version in (new, old):
        if version.digest.verdict.action in ("check", "more-data"):
            verdict = keyed("verdict", version.digest.verdict.code)
            return not_comparable, [Message("history_in_doubt", version=version.name, verdict=verdict)]
    if change is None:
        return not_comparable, [Message("history_no_measure")]
    is_priced = metric(new.rule, "gain").value is not None
    form, negatives = criterion_form(change.judged_on, is_priced), metric(new.rule, "negatives").number
    now, before = (in_own_terms(change.judged_on, score, negatives) for score in (change.new, change.old))
    figures = Message(
        "history_figures",
        measure=title("auc") if change.judged_on == "auc" else criterion_title(change.judged_on, is_priced),
        new=Quantity(now, form, (before,)),
        old=Quantity(before, form, (now,)),
        **pair,
    )
    if sets[new.name] != sets[old.name]:
        return not_comparable, [figures, Message("history_other_data")]
    if change.lead.low is None:
        return not_comparable, [figures, Message("history_no_range")]
    key = "history_difference_points" if form == "percent" else "history_difference"
    reasons: list[Text] = [figures, Message(key, lead=in_own_terms(change.judged_on, change.lead, 0), form=form)]
    if change.is_from_report:
        reasons.append(Message("history_from_report", version=new.name))
    if change.judged_on == "balanced_accuracy" and new.rule and old.rule:
        recalls = {"new": new.rule["recall"].value, "old": old.rule["recall"].value}
        reasons.append(Message("history_recalls", **recalls, **pair))
    if change.standing == "too-close" and not change.paired:
        reasons.append(Message("history_pair_them", **pair))
    return keyed("history", "unclear" if change.standing == "too-close" else change.standing, **pair), reasons


def _targets(version: Version) -> Message:
    gates = version.digest.gates
    missed = sum(not gate.met for gate in gates)
    if not gates:
        return Message("history_no_targets")
    if not missed:
        return Message("history_met" if version.digest.passed else "history_blocked", targets=len(gates))
    if missed == len(gates):
        return Message("history_missed_all", targets=len(gates))
    return Message("history_missed_some", missed=missed, targets=len(gates))


def _notices(versions: Sequence[Version | Unusable]) -> Iterator[Text]:
    for flaw in get_args(Flaw):
        if names := [each.name for each in versions if isinstance(each, Unusable) and each.flaw == flaw]:
            yield keyed("history_notice", flaw, versions=names)


def _trends(versions: Sequence[Version | Unusable], latest: Version, sets: dict[str, int]) -> Iterator[Trend]:
    def breaks(comparable: Callable[[Version], object]) -> list[int]:
        marks = [(index, comparable(each)) for index, each in enumerate(versions) if isinstance(each, Version)]
        return [index for (_, before), (index, mark) in pairwise(marks) if mark != before]

    tests = [each.test if isinstance(each, Version) else {} for each in versions]
    rules = [each.rule if isinstance(each, Version) else {} for each in versions]
    by_data = breaks(lambda version: sets[version.name])
    by_prices = breaks(lambda version: (sets[version.name], version.pricing))
    own_breaks = {"threshold": breaks(lambda version: version.scale), "gain": by_prices, "cost": by_prices}
    measures = dict.fromkeys(OF_THE_TEST[latest.digest.results.kind], tests) | dict.fromkeys(OF_THE_RULE, rules)
    if latest.decision and latest.decision.rule == "predicted":
        measures = {"balanced_accuracy": tests} | measures
    for name, figures in measures.items():
        estimates = [metric(each, name) for each in figures]
        if any(estimate.value is not None for estimate in estimates):
            form = "exact" if name == "threshold" else form_of(name)
            yield Trend(title(name), form, estimates, own_breaks.get(name, by_data))


def _row(version: Version | Unusable, figures: list[Cell], sets: dict[str, int], names_currency: bool) -> Row:
    if isinstance(version, Unusable):
        return Row(version.name, [Cell(), *figures, Cell(keyed("history_flaw", version.flaw), look="marked")])
    digest, verdict = version.digest, version.digest.verdict
    remarks = [
        Message("history_target_met" if gate.met else "history_target_missed", target=target_text(gate))
        for gate in digest.gates
    ]
    if names_currency and digest.settings.currency:
        remarks.append(Message("history_currency", currency=digest.settings.currency))
    if version.rule and version.decision and version.decision.ranked_by == "value":
        remarks.append(Message("history_by_value"))
    standing = Cell(
        keyed("action", verdict.action) if verdict.code == "usable" else keyed("verdict", verdict.code),
        Message("history_remarks", remarks=remarks) if remarks else None,
        "" if verdict.recommends and digest.passed else "marked",
    )
    data = Cell(Message("history_set", number=sets[version.name]), Quantity(metric(version.test, "rows"), "count"))
    return Row(version.name, [data, *figures, standing], Message("history_date", day=version.created.date()))


def _notes(intact: list[Version], sets: dict[str, int]) -> list[Text]:
    notes: list[Text] = [Message("history_as_page_one")]
    if (count := len(set(sets.values()))) > 1:
        notes.append(Message("history_sets", sets=count))
    elif len(intact) > 1:
        by_ids = all(version.digest.reading.cases_hash for version in intact)
        notes.append(Message("history_same_ids" if by_ids else "history_same_sizes"))
    return notes
