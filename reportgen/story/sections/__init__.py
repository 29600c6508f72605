"""The analyst's part. Each function gives one section, or None where it has nothing to say."""

from collections.abc import Callable

from reportgen.settings.options import SECTIONS
from reportgen.story.blocks import Section
from reportgen.story.facts import Facts
from reportgen.story.sections import (
    answering,
    calibration,
    capture,
    classes,
    errors,
    measures,
    method,
    models,
    periods,
    robustness,
    segments,
    separation,
    threshold,
    weak_spots,
)

# By the name that `--sections` takes, whose order is that of `settings.options.Section`.
TELLERS: dict[str, tuple[Callable[[Facts], Section | None], ...]] = {
    "verdict": (),
    "models": (models.league,),
    "errors": (errors.errors, classes.errors),
    "threshold": (threshold.threshold, answering.answering),
    "capture": (capture.capture,),
    "separation": (separation.separation, classes.separation),
    "measures": (measures.measures,),
    "calibration": (calibration.calibration,),
    "periods": (periods.periods,),
    "robustness": (models.baseline, robustness.robustness, segments.segments, weak_spots.weak_spots),
    "method": (method.method,),
}


def sections_of(facts: Facts) -> list[Section]:
    chosen = [name for name in SECTIONS if name in facts.settings.sections]
    return [section for name in chosen for tell in TELLERS[name] if (section := tell(facts))]
