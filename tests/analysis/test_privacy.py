"""Tries to read one case's amount or outcome back from a report."""

import io
import json
from itertools import combinations, permutations

import numpy as np
import openpyxl
import pandas as pd
import pytest

import reportgen
from reportgen import InputError
from tests.gallery import model

PRICINGS = {
    "by value": {"cost_fp": 5, "cost_fn": "amount"},
    "by score": {"cost_fp": 5, "cost_fn": "amount", "threshold": 0.4},
    "both amounts": {"cost_fp": "amount", "cost_fn": "amount"},
    "a capacity": {"cost_fp": 5, "cost_fn": "amount", "capacity": 60},
    "an offer": {"case_value": "amount", "action_cost": 200, "success_rate": 1},
}


def priced(rows, seed=0):
    """The amounts have so many digits that none is matched by chance."""
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(model(rows, seed=seed)).assign(amount=generator.lognormal(7, 0.6, rows).round(6))
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def numbers_in(value, path=()):
    """Each number of a JSON value, under its path without the positions in lists."""
    if isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else (("", each) for each in value):
            yield from numbers_in(each, (*path, key))
    elif isinstance(value, int | float):
        yield path, value


def series_of(report):
    """Every run of like figures in the saved evaluation, the page's data and the workbook."""
    page = report.content(".html").decode()
    scripts = [part.partition(">")[2].partition("</script")[0] for part in page.split('type="application/json"')[1:]]
    assert scripts
    series = {}
    for path, number in numbers_in([json.loads(text) for text in (report.content(".json"), *scripts)]):
        series.setdefault(path, []).append(number)
    for sheet in openpyxl.load_workbook(io.BytesIO(report.content(".xlsx"))):
        for column in sheet.iter_cols(values_only=True):
            series[sheet.title, column[0]] = [cell for cell in column if isinstance(cell, int | float)]
    return [np.array(each, dtype=float) for each in series.values() if each]


def recovered(series, frame, costs):
    """The amounts that a figure, or the step between two, gives away; as money, or as a share of all at stake."""
    steps = np.abs(np.concatenate([part for each in series for part in (each, np.diff(each))]))
    steps = np.concatenate([steps, steps[steps < 1] * frame.amount[frame.actual == 1].sum()])
    guesses = np.sort(np.concatenate([steps + cost * times for cost in costs for times in range(-3, 4)]))
    amounts = frame.amount.to_numpy()
    return amounts[np.searchsorted(guesses, amounts - 1e-7) < np.searchsorted(guesses, amounts + 1e-7)]


def test_the_search_does_find_amounts_in_exact_steps():
    frame = priced(150)
    gains = np.cumsum(np.where(frame.actual, frame.amount, -5))
    assert len(recovered([gains], frame, [5])) == frame.actual.sum()


@pytest.mark.parametrize("rows", [150, 400])
@pytest.mark.parametrize("pricing", PRICINGS)
def test_no_step_shows_an_amount(pricing, rows):
    frame = priced(rows, seed=rows).assign(region=lambda f: f.index % 9)
    frame["scored_on"] = [f"2026-{n % 7 + 1:02}-15" for n in range(rows)]
    report = reportgen.evaluate(frame, segment="region", time="scored_on", **PRICINGS[pricing])
    found = recovered(series_of(report), frame, [5, 200])
    # The rule's own money is exact, so a rule that misses a single case tells its amount.
    assert len(found) <= (report.metrics["fn"] == 1)


def test_the_rules_own_money_is_exact_and_a_small_segments_is_withheld():
    frame = priced(600).assign(region="rest")
    caught = frame[(frame.actual == 1) & (frame.score >= 0.4)]
    frame.loc[[*caught.index[:2], *frame.index[frame.actual == 0][:30]], "region"] = "small"
    metrics = reportgen.evaluate(frame, segment="region", **PRICINGS["by score"]).metrics
    assert metrics["gain"] == pytest.approx(caught.amount.sum() - 5 * metrics["fp"])
    # The other segment's gain would give the small one's by subtraction.
    assert [metrics[f"segment/region/{name}/gain"] for name in ("small", "rest")] == [None, None]


def exact_sets(report, frame):
    """For each breakdown with exact counts, the rows of each of its sets."""
    found = {}
    for column in {segment.column for segment in report.evaluation.results.segments if not segment.is_rounded}:
        segments = [each for each in report.evaluation.results.segments if each.column == column]
        sets = [frame[column].eq(each.value).to_numpy() for each in segments]
        pool = ~np.any(sets, axis=0)
        found[column] = [rows if rows.any() else pool for rows in sets]
        assert [each.metrics["rows"].number for each in segments] == [rows.sum() for rows in found[column]]
    sizes = [int(period.metrics["rows"].number) for period in report.evaluation.results.timeline.periods]
    found["time"] = [np.repeat(range(len(sizes)), sizes) == index for index in range(len(sizes))]
    return found


@pytest.mark.parametrize("seed", range(25))
def test_no_set_differs_from_others_by_a_few_rows(seed):
    generator = np.random.default_rng(seed)
    months = np.sort(generator.choice(7, 220, p=generator.dirichlet([0.7] * 7)))
    cities = generator.choice(9, 220, p=generator.dirichlet([0.7] * 9))
    frame = priced(220, seed).assign(
        scored_on=[f"2026-{n + 1:02}-15" for n in months],
        month=[f"m{n}" for n in months],
        city=[f"c{n}" for n in cities],
        country=[f"k{n // 3}" for n in cities],
        nearly=[f"n{n // 3}" for n in np.roll(cities[:3], 1).tolist() + cities[3:].tolist()],
    )
    report = reportgen.evaluate(frame, segment=["month", "country", "city", "nearly"], time="scored_on")
    breakdowns = exact_sets(report, frame)
    for outer, inner in permutations(breakdowns.values(), 2):
        unions = [np.any(some, axis=0) for size in range(1, len(inner) + 1) for some in combinations(inner, size)]
        differences = {int(np.count_nonzero(rows != union)) for rows in outer for union in unions}
        assert not differences & set(range(1, 10))
    for segment in report.evaluation.results.segments:
        counts = [segment.metrics[name].number for name in ("rows", "tp", "fp", "fn", "tn")]
        assert not segment.is_rounded or [count % 10 for count in counts] == [0] * 5


@pytest.mark.parametrize(
    ("column", "pattern"),
    [
        ("patient", "p{}"),
        ("email", "x{}"),
        ("name", "x{}"),
        ("Customer Name", "n{}"),
        ("account_no", "{}"),
        ("contact", "a{}@b.org"),
    ],
)
def test_people_are_no_segments(column, pattern):
    frame = priced(300).assign(**{column: [pattern.format(n // 20) for n in range(300)]})
    with pytest.raises(InputError, match="would show individuals"):
        reportgen.evaluate(frame, segment=column)


def test_a_clinic_is_a_segment_even_as_the_group():
    frame = priced(300).assign(clinic=[f"c{n // 20}" for n in range(300)])
    assert reportgen.evaluate(frame, segment="clinic", group="clinic").metrics["segment/clinic/c3/rows"] == 20


def test_the_floor_counts_people_rather_than_their_rows():
    frame = priced(900).assign(patient_id=np.arange(900) // 15)
    frame["ward"] = np.select([frame.patient_id < 2, frame.patient_id < 20, frame.patient_id < 40], list("abc"), "d")
    assert "a" not in [each.value for each in reportgen.evaluate(frame, segment="ward").evaluation.results.segments]
