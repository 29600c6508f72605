"""How was this made?"""

from reportgen.evaluation.record import Source
from reportgen.settings.options import COLUMNS, LOOK, NONE, OPTIONS, Settings, flag
from reportgen.story.blocks import Entries, Entry, Section
from reportgen.story.facts import Facts
from reportgen.story.messages import Message, Text, keyed
from reportgen.story.reading import columns_read
from reportgen.story.terms import metric


def method(facts: Facts) -> Section:
    evaluation, reading = facts.evaluation, facts.reading
    classes = [Message("method_classes", names=reading.classes)]
    classes += [Message("method_positive", positive=reading.positive)] if facts.two else []
    versions = ", ".join(f"{program} {version}" for program, version in evaluation.versions.items())
    entries = [
        *(source_entry(role, source) for role, source in reading.sources.items()),
        Entry(Message("entry_columns"), columns_read(facts)),
        Entry(Message("entry_classes"), classes),
        Entry(Message("entry_settings"), _given(facts.settings)),
        Entry(Message("entry_rows"), _rows(facts)),
        Entry(Message("entry_methods"), _methods(facts)),
        Entry(Message("entry_terms"), [*([Message("terms_of_two_classes")] if facts.two else []), Message("terms")]),
        Entry(Message("entry_software"), [f"{versions}; {evaluation.created:%Y-%m-%d %H:%M} UTC."]),
    ]
    heading = Message("method_heading", rows=facts.test["rows"], day=evaluation.created.date())
    return Section("method", heading, [Entries([entry for entry in entries if entry.sentences])])


def source_entry(role: str, source: Source) -> Entry:
    name = source.name or Message("source_standard_input" if source.sha256 else "source_in_memory")
    return Entry(keyed("source", role.partition("/")[0]), [name], f"SHA-256 {source.sha256}" if source.sha256 else None)


def _given(settings: Settings) -> list[Text]:
    """The options that shaped the numbers, as they are typed. The columns are listed with those that were found."""
    given: list[Text] = []
    defaults = Settings()
    for name in Settings.__struct_fields__:
        value, option = getattr(settings, name), OPTIONS[name]
        names_a_column = option.help.value == "COLUMN" or (option.help.group, option.help.value) == (COLUMNS, "VALUE")
        if value == getattr(defaults, name) or option.help.group == LOOK or (names_a_column and value != NONE):
            continue
        if option.is_switch:
            given.append(flag(name))
            continue
        for each in value if isinstance(value, tuple) else [value]:
            given.append(f"{flag(name)}\xa0{str(each).removesuffix('.0') if isinstance(each, float) else each}")
    return given


def _rows(facts: Facts) -> list[Text]:
    two, test = facts.two, facts.test
    said: list[Text] = [] if facts.finding("rows-skipped") else [Message("no_row_skipped")]
    if facts.results.train:
        said.append(Message("training_rows_compared", rows=facts.results.train.metrics["rows"]))
    # Remarks without words of their own are told as findings.
    said += [keyed("remark", remark).otherwise(Message("plain", text="")) for remark in facts.reading.remarks]
    if two and two.rounding_error is not None:
        said.append(Message("scores_rounded", error=two.rounding_error))
    if facts.many and metric(test, "log_loss").reason == "not-probabilities":
        said.append(Message("class_scores_no_probabilities"))
    elif two and two.scores == "ranks":
        said.append(Message("scores_no_probabilities"))
    elif two and not two.calibration and metric(test, "brier").value is not None:
        said.append(Message("losses_only", brier=test["brier"], log_loss=test["log_loss"]))
    return [*said, Message("weights_are_summed")] if facts.weighted else said


def _methods(facts: Facts) -> list[Text]:
    reading, decision = facts.reading, facts.decision or facts.answering
    applies = {
        "method_least_cost"
        if facts.many and facts.many.pricing and facts.many.pricing.chances
        else "method_highest_class": facts.many,
        "method_flag_lower" if facts.lower else "method_flag_higher": facts.has_scores and not facts.by_value,
        "method_flag_by_value": facts.by_value,
        "method_groups" if reading.groups or (reading.repeats or 1) > 1 else "method_independent": True,
        "method_repeats": (reading.repeats or 1) > 1,
        "method_periods": facts.money and facts.results.timeline and facts.results.timeline.fall,
        "method_chances": facts.two and facts.two.chances and facts.by_value,
        "method_amounts": facts.money and facts.money.per_case,
        "method_cross_fitting": decision and decision.tuned_on == "test",
        "method_best_of_several": facts.evaluation.league and facts.evaluation.league.flattery,
        "method_holm": facts.results.segments,
    }
    return [Message(key) for key, applicable in applies.items() if applicable]
