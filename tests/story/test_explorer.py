"""The explorer's figures, before any browser."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.story.explorer import explorer_of
from reportgen.story.explorer_columns import CELLS, Column
from reportgen.writers.explorer import texts_of
from reportgen.writers.words import Words
from tests.gallery import model, report_of


@pytest.mark.parametrize("name", ["weighted", "production", "five scores", "1 in 10,000"])
def test_counts_are_whole_add_up_and_never_run_backwards(name):
    columns = explorer_of(report_of(name).evaluation).columns
    tp, fp, fn, tn = counts = np.array([columns[cell].values for cell in CELLS])
    assert (counts % 1 == 0).all() and (counts >= 0).all()
    assert (np.diff(tp) >= 0).all() and (np.diff(fp) >= 0).all()
    assert np.ptp(tp + fn) == np.ptp(fp + tn) == 0 and (columns["flagged"].values == tp + fp).all()


def test_with_a_population_every_figure_is_for_it():
    report = reportgen.evaluate(model(), threshold=0.6, prevalence=0.02, population=100_000, cost_fp=1, cost_fn=40)
    explorer, expected = explorer_of(report.evaluation), report.evaluation.results.decision.expected
    shown = {name: column.values[explorer.shown] for name, column in explorer.columns.items()}
    assert sum(shown[cell] for cell in CELLS) == 100_000
    for name in ("flagged", "tp", "precision", "accuracy", "gain"):
        assert shown[name] == pytest.approx(expected[name].value, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "warning"), [("excellent", None), ("behind", "explorer_not_recommended"), ("died", "explorer_ruled_out")]
)
def test_a_model_that_is_not_recommended_is_explored_under_a_warning(name, warning):
    found = explorer_of(report_of(name).evaluation).warning
    assert (found and found.key) == warning


def test_there_is_nothing_to_explore_without_scores():
    assert explorer_of(report_of("classes only").evaluation) is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(-1, 1) | st.sampled_from([0, 0.05, 0.0995, 0.99999, 1, np.nan]), min_size=1, max_size=60),
    st.sampled_from(["percent", "decimal", "money", "exact"]),
)
def test_writing_a_column_at_once_is_writing_each_value(values, form):
    formats = Words("de", currency="€").formats
    each = [formats.show(None if np.isnan(value) else value + 0.0, form) for value in values]
    assert texts_of({"a": Column(np.array(values) + 0.0, form)}, formats) == {"a": each}
