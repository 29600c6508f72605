"""The list goes by the right column, has every row, and changes no cell."""

import csv
import json
import random
import subprocess
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

import reportgen
from reportgen import InputError
from reportgen.reading.formats.short_floats import as_printed
from tests.gallery import model
from tests.support import COMMAND

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
DATA = pd.DataFrame(model(600))
TEXTS = [
    *["250.10", "250.1", "250.0", "250", "1.600", "1,600", "1,5", "007", "12E3", "1e-05", "-0", "+49", "-12.5", " 8 "],
    *["0.12345678901234567891", "0.30000000000000004", "12345678901234567890", "NA", "null", "nan", "TRUE", "50%"],
    *[
        "a; -b",
        "one\n- item(s)",
        "x\t=y",
        "=1+1",
        "@me",
        "- so",
        "it's",
        '"so"',
        "é€😀",
        "_x000D_",
        "<r>a</r>",
        "Total",
    ],
    *["2026-01-02", "1/2", None],
]
VALUES = {
    "text": TEXTS,
    "whole": [0, -3, 12, 10**14, 2**60, None],
    "fraction": [0.1, 0.1 + 0.2, -2.5, 1e-9, 3.0, 1e20, None],
    "truth": [True, False, None],
    "day": [date(2026, 1, 2), date(9999, 12, 31), date(1850, 5, 6), None],
    "moment": [datetime(2026, 1, 2, 3, 4, 5), datetime(9999, 12, 31, 1), datetime(2026, 1, 2, 3, 4, 5, 678901), None],
    "decimal": [Decimal("12.50"), Decimal("12345678901234.56789"), Decimal(3), None],
}
# The kinds that each input format can hold.
KINDS = {
    ".csv": ["text"],
    ".jsonl": ["text", "whole", "fraction", "truth"],
    ".xlsx": ["text", "truth", "day"],
    ".parquet": list(VALUES),
    "frame": list(VALUES),
}


@pytest.fixture(scope="module")
def report():
    return reportgen.evaluate(DATA, threshold=0.3)


def written(columns, form):
    rows, path = list(zip(*columns.values(), strict=True)), Path(f"new{form}")
    if form == "frame":
        return pa.table(pl.from_arrow(pa.table(columns)))
    if form == ".parquet":
        pq.write_table(pa.table(columns), path, use_deprecated_int96_timestamps=True)
    elif form == ".jsonl":
        path.write_text("".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows))
    elif form == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([list(columns), *rows])
    else:
        book = openpyxl.Workbook()
        for row in [list(columns), *rows]:
            book.active.append(
                [value.replace("_x0", "_x005F_x0") if isinstance(value, str) else value for value in row]
            )
        for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(path)
    return path


def read_back(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pydict()
    if path.suffix == ".xlsx":
        rows = CalamineWorkbook.from_path(str(path)).get_sheet_by_index(0).to_python()
    else:
        with path.open(newline="") as file:
            rows = list(csv.reader(file))
    return {name: cells for name, *cells in zip(*rows, strict=True)}


def is_same(found, given, ending):
    if given is None:
        return found in (None, "")
    if isinstance(given, str):
        if isinstance(found, str):
            return found == given or (ending == ".csv" and given[0] in "=@+-" and found == f"'{given}")
        # A number must print as the text did. A spreadsheet shows no point after a whole one.
        shown = repr(found).removesuffix(".0")
        return given in ([shown] if ending == ".xlsx" else [shown, repr(found)])
    if isinstance(given, date):
        return datetime.fromisoformat(str(found)) == datetime.fromisoformat(str(given))
    return str(found).lower() == str(given).lower() or Decimal(str(found)) == Decimal(str(given))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", KINDS)
def test_read_back_every_cell_has_its_value(report, form, seed):
    generator, columns = random.Random(seed), {"score": [(30 - n) / 31 for n in range(30)]}
    for n in range(25):
        pool = VALUES[generator.choice(KINDS[form])]
        columns[f"c{n}x"] = generator.choices(generator.sample(pool, generator.choice([1, 2, 2, 3])), k=30)
    if form == ".xlsx":
        # A workbook holds no day before 1900.
        columns = {
            name: [None if each == date(1850, 5, 6) else each for each in cells] for name, cells in columns.items()
        }
        columns["score"] = [round(score, 4) for score in columns["score"]]
    data = written(columns, form)
    for output in map(Path, ["list.csv", "list.xlsx", "list.parquet"]):
        report.apply(data, output=output)
        found = read_back(output)
        for name, given in columns.items():
            pairs = zip(found[name], given, strict=True)
            assert [pair for pair in pairs if not is_same(*pair, output.suffix)] == [], output


def test_a_decimal_comma_keeps_its_amounts(write):
    priced = reportgen.evaluate(DATA.assign(amount=DATA.index + 50), threshold=0.3, cost_fp=90, cost_fn="amount")
    name = write("score;amount;size;age;weight\n0,90;1.600;1.625;31;2,5\n0,1;12,50;3;;7\n")
    assert priced.apply(name).select(range(5)).to_pydict() == {
        "score": [0.9, 0.1],
        "amount": [1600, 12.5],
        "size": ["1.625", "3"],
        "age": [31, None],
        "weight": [2.5, 7],
    }


def test_a_formula_within_a_cell_is_kept_out_of_a_csv_file(report):
    data = {"score": [0.5], "note": ['so;=HYPERLINK("x")']}
    with pytest.raises(InputError, match=r"Write \.xlsx"):
        report.apply(data, output="list.csv")
    assert report.apply(data, output="list.xlsx")["note"].to_pylist() == data["note"]


def test_columns_of_one_name_are_all_kept(report, write):
    table = pa.Table.from_arrays([pa.array(each) for each in ([0.2, 0.9], ["a", "b"], ["c", "d"])], ["score", "x", "x"])
    pq.write_table(table, "new.parquet")
    for data in (table, table.to_pandas(), "new.parquet", write("score,x,x\n0.2,a,c\n0.9,b,d\n")):
        returned = report.apply(data, output="list.parquet")
        assert pq.read_table("list.parquet").select(["x", "x_2"]).to_pydict() == {"x": ["b", "a"], "x_2": ["d", "c"]}
        assert list(map(str, returned["x_2"])) == ["d", "c"]


def test_views_within_lists_are_written(report):
    table = pa.table(pl.DataFrame({"score": [0.2, 0.9], "tags": [["a"], ["b"]], "who": [{"x": "c"}, {"x": "d"}]}))
    found = report.apply(table, output="list.csv").select(["tags", "who"])
    assert found.to_pylist()[0] == {"tags": ["b"], "who": {"x": "d"}}


def test_the_rule_goes_by_its_own_column_and_says_so(cli):
    DATA.rename(columns={"score": "forest"}).assign(id=DATA.index).to_csv("a.csv", index=False)
    pd.DataFrame(model(600, separation=0.5)).assign(id=DATA.index).to_csv("b.csv", index=False)
    reportgen.evaluate(["a.csv", "b.csv"], threshold=0.3).save("rule.json")
    refused = cli("apply", "rule.json", "b.csv", "-o", "list.csv")
    assert (refused.code, 'no column "forest"' in refused.err, Path("list.csv").exists()) == (2, True, False)
    assert 'goes by "forest"' in cli("apply", "rule.json", "a.csv", "-o", "list.csv").out
    assert 'goes by "score"' in cli("apply", "rule.json", "b.csv", "--score", "score", "-o", "list.csv").out


def test_arrays_had_no_name_to_go_by():
    report = reportgen.evaluate(y_true=DATA.actual, y_score=DATA.score, threshold=0.3)
    assert report.apply({"probability": [0.2, 0.9]})["decision"].to_pylist() == ["act", "pass"]


def test_logits_stay_logits_in_a_batch_with_no_negative_value():
    logits = pd.DataFrame({"actual": DATA.actual, "output": [[0, np.log(p / (1 - p))] for p in DATA.score]})
    report = reportgen.evaluate(logits, score="output", threshold=0.5)
    assert report.apply({"output": [[5, 3], [0.1, 0.4]]}).select(["output", "decision"]).to_pylist() == [
        {"output": "[0.1, 0.4]", "decision": "act"},
        {"output": "[5, 3]", "decision": "pass"},
    ]
    with pytest.raises(InputError, match="the rule is for logits"):
        report.apply({"output": [[0.3, 0.7]]})


def test_probabilities_are_refused_under_a_rule_for_confidences():
    says = (DATA.score > 0.5).astype(int)
    report = reportgen.evaluate({"actual": DATA.actual, "predicted": says, "confidence": 0.5 + abs(DATA.score - 0.5)})
    with pytest.raises(InputError, match=r"mostly values under 0\.5"):
        report.apply({"predicted": says, "confidence": DATA.score})


POINTS = DATA.assign(score=(300 + 500 * DATA.score).round())


@pytest.mark.parametrize(
    ("tested", "scores", "decisions"),
    [
        (DATA, [0.9, 999, 0.1, -1], ["act", "pass", None, None]),
        (DATA, [1.0000001, 0], ["act", "pass"]),
        (DATA, [12, 64, 8], None),
        (DATA, [0.2] * 50 + [3.5], None),
        (DATA, [-2.2, 0.4, 1.1], None),
        (POINTS, [700, 9999, -1, 310], ["act", "pass", None, None]),
        (POINTS, [0.2, 0.9], None),
        (POINTS, [700, 0], ["act", None]),
        (DATA.assign(score=100 * DATA.score), [80, -1, -9], ["act", None, None]),
        (DATA.assign(score=100 * DATA.score), np.linspace(-3, 3, 16), None),
        (DATA.assign(score=np.ceil(10 * DATA.score)), [1] * 30, ["pass"] * 30),
        (DATA.assign(score=100 * DATA.score), np.linspace(0.01, 0.9, 30), None),
        (DATA.assign(score=100 * DATA.score), [99, 0.5], ["act", "pass"]),
    ],
)
def test_a_stray_code_is_no_score_and_another_scale_is_refused(tested, scores, decisions):
    report = reportgen.evaluate(tested, min_recall=0.7)
    if decisions:
        assert report.apply({"score": scores})["decision"].to_pylist() == decisions
    else:
        with pytest.raises(InputError, match=r'"score" holds .* but the rule is for'):
            report.apply({"score": scores})


@pytest.mark.parametrize("last", ["Total,1,0.9", "Somme,0,0.2", "Total,1,"])
def test_a_case_may_be_called_total(report, write, last):
    rows = [f"firm {n},{n % 2},0.{n % 9 + 1}" for n in range(40)]
    name = write("\n".join(["company,actual,score", *rows, last]))
    metrics = reportgen.evaluate(name).metrics
    assert metrics["rows"] + metrics["rows_skipped"] == len(report.apply(name)) == 41


def test_a_totals_row_is_left_out_aloud(report, write):
    with pytest.warns(UserWarning, match="A totals row"):
        assert len(report.apply(write("company,score\na,0.5\nb,0.75\nc,0.25\nTotal,1.5\n"))) == 3


@pytest.mark.parametrize("other", ["Acme,500", "Acme,"])
def test_a_case_may_be_called_target(write, other):
    report = reportgen.evaluate(POINTS.rename(columns={"score": "points"}), score="points", threshold=500)
    name = write(f"company,points\n{other}\nTarget,610\nScore,400\nZenith,450\n")
    assert len(report.apply(name)) == 4


@pytest.mark.parametrize("kind", [np.float32, np.float16])
def test_short_floats_are_the_numbers_that_they_print_as(kind):
    generator = np.random.default_rng(0)
    sizes = generator.random(50_000) * 10.0 ** generator.integers(-30, 5, 50_000)
    values = np.concatenate([sizes, -sizes[:99], sizes.round(3), 2.0 ** np.arange(-40, 15), [0, np.inf, np.nan]])
    np.testing.assert_array_equal(as_printed(values.astype(kind)), values.astype(kind).astype(str).astype(float))


def test_32_bit_scores_give_the_same_counts_in_every_format():
    exact = DATA.round(1)
    short = exact.astype({"score": np.float32})
    short.to_parquet("short.parquet")
    inputs = [short, "short.parquet", pl.from_pandas(short), duckdb.from_df(short), short.to_dict("series")]
    inputs.append({"actual": list(short.actual), "score": list(short.score.to_numpy())})
    flagged = [reportgen.evaluate(each, threshold=0.7).metrics["flagged"] for each in inputs]
    assert flagged == [(exact.score >= 0.7).sum()] * 6
    assert (reportgen.evaluate(exact, threshold=0.7).apply(short).decision == "act").sum() == flagged[0]


def test_no_detour_leads_to_an_input(cli, report):
    report.save("rule.json")
    DATA.to_csv("in.csv", index=False)
    Path("parts").mkdir()
    DATA.to_parquet("parts/0.parquet")
    before = [Path(name).read_bytes() for name in ("in.csv", "parts/0.parquet", "rule.json")]
    for arguments in (
        "apply rule.json in.csv -o none/../in.csv",
        "apply rule.json parts -o parts/0.parquet",
        "apply rule.json parts -o parts/list.parquet",
        "report parts -o parts/report.json",
        "report in.csv --baseline rule.json -o none/../rule.json",
    ):
        assert cli(*arguments.split()).code == 2
    with Path("in.csv").open("rb") as piped:
        done = subprocess.run(
            [*COMMAND, "apply", "rule.json", "-", "-o", "in.csv"], stdin=piped, capture_output=True, check=False
        )
    assert b"is an input of this run" in done.stderr
    assert [Path(name).read_bytes() for name in ("in.csv", "parts/0.parquet", "rule.json")] == before
