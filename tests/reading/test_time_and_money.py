"""Dates, periods and amounts."""

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError
from tests.reading.support import cases, read, rows_of, saved, shuffled

DAYS = pd.Series(pd.date_range("2025-11-20 09:30", periods=200, freq="19h"))
GERMAN = dict(enumerate(["Januar", "Februar", "März", "April", *["?"] * 6, "November", "Dezember"], 1))


def names_of(rows):
    return [rows.periods.names[code] for code in rows.periods.codes]


FORMATS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%b %d, %Y"]
FORMATS += ["%A, %d %B %Y", "%Y-%m-%dT%H:%M:%S.%f+02:00", "%m/%d/%Y %I:%M:%S %p", "%Y-%m-%d %H:%M:%S UTC"]
WRITTEN = {form: DAYS.dt.strftime(form) for form in FORMATS} | {
    "German": DAYS.map(lambda day: f"{day.day}. {GERMAN[day.month]} {day.year}"),
    "seconds": DAYS.map(pd.Timestamp.timestamp),
    "milliseconds": DAYS.map(pd.Timestamp.timestamp) * 1000,
    "Excel": (DAYS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1),
}


@pytest.mark.parametrize("form", WRITTEN)
def test_dates_as_people_write_them(form):
    rows = rows_of(saved(cases(when=WRITTEN[form])), time="when", period="day")
    assert names_of(rows) == DAYS.dt.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    "values", [DAYS, DAYS.dt.date, DAYS.dt.tz_localize("Asia/Tokyo"), DAYS.astype("datetime64[ns]")]
)
def test_typed_dates_keep_their_own_day(values):
    assert names_of(rows_of(cases(when=values), time="when", period="day")) == DAYS.dt.strftime("%Y-%m-%d").tolist()


@pytest.mark.parametrize(
    ("text", "name", "dates"),
    [
        *(
            (text, "2024-02", ("2024-02-01", "2024-02-29"))
            for text in ("2024-02", "202402", "2/2024", "Feb-24", "février 2024")
        ),
        ("Q4 2026", "2026-Q4", ("2026-10-01", "2026-12-31")),
        ("2026-W01", "2026-W01", ("2025-12-29", "2026-01-04")),
        ("2026", "2026", ("2026-01-01", "2026-12-31")),
    ],
)
def test_longer_spans(text, name, dates):
    found = read(cases(when=text), time="when")
    assert (found.candidates[0].test.periods.names, found.reading.dates) == ([name], dates)


@pytest.mark.parametrize(("period", "form"), [("week", "%G-W%V"), ("month", "%Y-%m"), ("year", "%Y")])
def test_periods_are_in_order_of_time(period, form):
    frame = shuffled(cases(when=DAYS))
    rows = rows_of(frame, time="when", period=period)
    assert (names_of(rows), rows.periods.names) == (frame.when.dt.strftime(form).tolist(), sorted(set(names_of(rows))))


@pytest.mark.parametrize(
    ("step", "distinct", "period"),
    [
        ("D", 10, "day"),
        ("D", 50, "week"),
        ("D", 200, "month"),
        ("ME", 3, "month"),
        ("10D", 200, "quarter"),
        ("ME", 200, "year"),
    ],
)
def test_the_period_follows_from_the_dates(step, distinct, period):
    dates = pd.date_range("2020-01-31", periods=distinct, freq=step)
    assert read(cases(when=np.resize(dates, 200)), time="when").reading.period == period


def test_day_and_month_are_asked_about_only_where_no_row_tells():
    frame = cases(when=["01/02/2026", "01/03/2026"] * 100)
    with pytest.raises(InputError, match=r'line 2, column "when".*--date-order'):
        read(saved(frame), time="when")
    days = [read(frame, time="when", date_order=order).reading.dates[1] for order in ("dmy", "mdy")]
    assert days == ["2026-03-01", "2026-01-03"]
    late = cases(3000, when=["01/02/2026"] * 2999 + ["13/02/2026"])
    assert read(saved(late), time="when").reading.dates == ("2026-02-01", "2026-02-13")


def test_only_a_segment_named_like_the_time_of_scoring_is_the_time():
    frame = cases(scored_on=DAYS, signup_month=DAYS.dt.strftime("%Y-%m"), month=np.arange(200) % 12 + 1)
    found = read(frame, segment="scored_on")
    assert (found.reading.recognised, found.candidates[0].test.segments["scored_on"].names[0]) == (["time"], "2025-11")
    for options in ({}, {"segment": "signup_month"}, {"segment": "month"}, {"segment": "scored_on", "time": "none"}):
        assert rows_of(frame, **options).periods is None


def test_a_capacity_sets_the_period_and_finds_the_time():
    reading = read(cases(scored_on=DAYS, signup_date=DAYS), capacity="5/week").reading
    assert (reading.period, reading.columns["time"]) == ("week", ["scored_on"])


def test_rows_without_a_time_are_counted():
    frame = cases(when=["", "NA", "9999-12-31", *DAYS.dt.strftime("%Y-%m-%d")[3:]])
    assert read(saved(frame), time="when").reading.skipped == {"no-time": 3}


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (["2026-01-05", "soon"], {"time": "when"}, 'line 3, column "when": "soon" is not a date'),
        (["2026-01-05", "2026-02-30"], {"time": "when"}, "not a date"),
        (["13/01/2026", "01/13/2026"], {"time": "when"}, "not in the order of the other dates"),
        (["2026-01", "2026-02"], {"time": "when", "period": "week"}, "gives only the month"),
        (["2026-01", "2026-02"], {"time": "when", "period": "year", "capacity": "5/month"}, "one period"),
        (["2026-01", "2026-02"], {"capacity": "5/month"}, '--time. The columns are "when"'),
        (["2026-01", "2026-02"], {"capacity": "5/month", "time": "none"}, "needs a time"),
    ],
)
def test_refused_times(values, options, message):
    with pytest.raises(InputError, match=message):
        read(saved(cases(when=values * 100)), **options)


def amounts(texts, separator=",", **options):
    frame = cases(len(texts), amount=texts)
    name = saved(frame, sep=separator, decimal="," if separator == ";" else ".")
    return read(name, cost_fp=1, cost_fn="amount", **options)


@pytest.mark.parametrize(
    ("texts", "separator", "values"),
    [
        (["$1,234.50", "$ 7", "$-", "$1,000"], ",", [1234.5, 7, 0, 1000]),
        (["1.234,50 €", "7 €", "12,- €", "1.000 €"], ";", [1234.5, 7, 12, 1000]),
        (["1.234,50", "7", "0", "1.000"], ",", [1234.5, 7, 0, 1000]),
        (["CHF 1'234.50", "CHF 7", "0", "1e3"], ",", [1234.5, 7, 0, 1000]),
        (["1\u202f234,5", "7", "0", "1 000"], ";", [1234.5, 7, 0, 1000]),
        (["₹1,23,456", "₹7", "0", "₹1,000.25"], ",", [123456, 7, 0, 1000.25]),
    ],
)
def test_money_as_people_write_it(texts, separator, values):
    assert amounts(texts, separator).candidates[0].test.amounts["cost_fn"].tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((text, "is negative") for text in ("-5", "($5.00)", "5-", "-$5")),
        *((text, "is not a") for text in ("call us", "TBD", "5%", "1.2k", "$")),
        ("€5", r"in €, and earlier amounts are in \$"),
        ("inf", "past the limit"),
    ],
)
def test_a_bad_amount_has_its_line(text, message):
    with pytest.raises(InputError, match=f'line 4, column "amount": .*{message}'):
        amounts(["$1", "2", text, "4"])


def test_an_amount_that_could_be_either_is_asked_about(write):
    name = write("actual;predicted;amount\n1;1;1.250\n0;1;20\n")
    with pytest.raises(InputError, match="--decimal"):
        read(name, cost_fp=1, cost_fn="amount")
    assert rows_of(name, cost_fp=1, cost_fn="amount", decimal="comma").amounts["cost_fn"].tolist() == [1250, 20]


def test_blank_amounts_are_counted_unless_they_follow_the_outcome():
    found = amounts(["", *["5"] * 9] * 20)
    assert (found.reading.skipped, found.candidates[0].test.size) == ({"no-amount": 20}, 180)
    with pytest.raises(InputError, match=r"blank for 0% of the positive cases and 100% of the others.*--cost-fn"):
        amounts(np.where(cases().actual, "5", ""))


def test_training_rows_need_no_amounts_and_no_time():
    found = read(
        cases(amount=3, when=DAYS), train=cases(50).drop(columns="id"), cost_fp="amount", cost_fn=9, time="when"
    )
    train = found.candidates[0].train
    assert (train.size, train.amounts, train.periods, found.reading.columns["cost_fp"]) == (50, {}, None, ["amount"])
