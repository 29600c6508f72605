"""Everything that the slider shows, written out for each stop. The script only looks it up."""

from typing import Any

from reportgen.evaluation.results import Stops
from reportgen.stats.metrics import METRICS
from reportgen.writers.environment import Words
from reportgen.writers.formats import Formats, exact
from reportgen.writers.pictures import CELLS, matrix_counts


def slider_data(stops: Stops, words: Words) -> dict[str, Any]:
    formats: Formats = words.context["formats"]
    rows, dots = [], []
    for index, threshold in enumerate(stops.thresholds):
        observed = {name: values[index] for name, values in stops.observed.items()}
        applied = {name: values[index] for name, values in stops.applied.items()}
        counts = matrix_counts({cell: observed[cell] or 0 for cell in CELLS}, formats.fractional)
        rows.append(
            {
                "threshold": exact(threshold),
                "sentence": words.reading_of(threshold, observed | counts, applied),
                "brief": words.brief(observed, applied),
                **{name: formats.count(count) for name, count in counts.items()},
                **{name: formats.show(observed[name], words.metrics[name]["form"]) for name in METRICS},
            }
        )
        dots.append([round(observed[name] or 0, 4) for name in ("recall", "fpr", "share_flagged")])
    return {
        "names": list(rows[0]),
        "texts": [list(row.values()) for row in rows],
        "dots": dots,
        "chosen": stops.chosen,
        "costRatios": stops.cost_ratios,
        "costStops": stops.cost_stops,
    }
