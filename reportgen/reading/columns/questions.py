"""Where a role is unclear, finds out what else will be, so that one message asks for all of it."""

from contextlib import suppress

import numpy as np
from msgspec import structs

from reportgen.errors import InputError, Question, quoted
from reportgen.reading import vocabulary
from reportgen.reading.columns.assigning import KnownOutcomes, assign_roles
from reportgen.reading.columns.roles import Roles
from reportgen.reading.formats.table import Table
from reportgen.reading.spelling import key, tidied
from reportgen.settings.options import Settings, flag


def roles_or_questions(table: Table, settings: Settings, elsewhere: KnownOutcomes | None) -> tuple[Table, Roles]:
    try:
        return assign_roles(table, settings, elsewhere)
    except Question as first:
        likely = _with_what_follows(first.likely, table, settings, elsewhere)
        if len(likely) <= len(first.likely):
            raise
        answers = " ".join(f"{flag(option)} {quoted(value)}" for option, value in likely.items())
        more = " and ".join(flag(option) for option in likely if option not in first.likely)
        raise Question(f"{first} It will need {more} too. Check this guess: {answers}.", likely) from None


def _with_what_follows(
    likely: dict[str, str], table: Table, settings: Settings, elsewhere: KnownOutcomes | None
) -> dict[str, str]:
    """Supposes each likely answer in turn. Only the first rows are looked at."""
    with suppress(InputError):
        while likely:
            try:
                spread, roles = assign_roles(table, structs.replace(settings, **likely), elsewhere)
            except Question as further:
                if not further.likely.keys() - likely.keys():
                    break
                likely = likely | further.likely
            else:
                return likely | (_likely_positive(spread, roles) if settings.positive is None else {})
    return likely


def _likely_positive(table: Table, roles: Roles) -> dict[str, str]:
    """Of two classes that are no conventional pair: the one that scores higher or, without a score, the rarer."""
    classes = table.sample_keys(roles.label) if roles.label else set()
    if not roles.label or len(classes) != 2 or vocabulary.are_conventional(classes):
        return {}
    outcomes, column = table.sample(roles.label), roles.models[0].score
    scores = table.sample_values(column) if column else [None] * len(outcomes)

    def likelihood(each: str) -> float:
        own = [score for text, score in zip(outcomes, scores, strict=False) if key(text) == each]
        known = [score for score in own if score is not None and np.isfinite(score)]
        return float(np.mean(known)) if known else -len(own)

    best = max(sorted(classes), key=likelihood)
    return {"positive": next(tidied(text) for text in outcomes if key(text) == best)}
