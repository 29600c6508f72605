import bz2
import gzip
import io
import json
import lzma
import random
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

import reportgen
from reportgen import InputError
from reportgen.reading import limits
from reportgen.reading.formats import delimited, table
from tests.support import ANSWER, ROWS, answer_in, csv_of

CLEAN = csv_of()
YES = {1: "yes", 0: "no"}


def confident(score):
    return f"{int(score >= 0.5)},{round(max(score, 1 - score), 2)}"


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": csv_of(row=lambda a, s: f'{a},"{s}"'.replace(".", ",")),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes with spaces": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", " "),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title with a comma": "Churn model, March\n\n" + CLEAN,
    "padded title": "Export,\n,\n" + CLEAN + ",\n\n",
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "totals row": CLEAN + "Total,3.5\n",
    "totals in the id column": csv_of("id,actual,score", lambda a, s: f"c{s},{a},{s}") + "Total,3,0.4375\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "joined files": CLEAN.replace("0,0.45", "\ufeffactual,score\n0,0.45"),
    "joined files with numbers for names": csv_of("y,0,1", lambda a, s: f"{a},{1 - s:.2f},{s}") + "y,0,1\n",
    "row count": CLEAN + "(8 rows)\n",
    "trailing commas": csv_of(row=lambda a, s: f"{a},{s},"),
    "unnamed index": csv_of(",actual,score", lambda a, s: f"{int(s * 100)},{a},{s}"),
    "R row names": csv_of('"actual" "score"', lambda a, s: f'"r{s}" {a} {s}'),
    "header case and spaces": csv_of(" Actual , SCORE "),
    "percent": csv_of(row=lambda a, s: f"{a},{s * 100:.0f} %"),
    "floats as classes": csv_of(row=lambda a, s: f"{a if s > 0.4 else float(a)},{s}"),
    "numpy's exponents": csv_of(row=lambda a, s: f"{a:.18e},{s:.18e}"),
    "minus one": csv_of(row=lambda a, s: f"{2 * a - 1},{s}"),
    "mixed case": csv_of(row=lambda a, s: f" {str(bool(a)).upper() if s > 0.4 else bool(a)},{s}"),
    "line break in a note": csv_of("actual,score,note", lambda a, s: f'{a},{s},"one,\ntwo ""2"""'),
    "p0 and p1": csv_of("p0,p1,target", lambda a, s: f"{1 - s:.2f},{s},{a}"),
    "p0 and p1 for booleans": csv_of("p0,p1,target", lambda a, s: f"{1 - s:.2f},{s},{bool(a)}"),
    "tidymodels": csv_of(".pred_No,.pred_Yes,truth", lambda a, s: f"{1 - s:.2f},{s},{YES[a].title()}"),
    "KNIME": csv_of("Churn,P (Churn=yes),P (Churn=no)", lambda a, s: f"{YES[a]},{s},{1 - s:.2f}"),
    "RapidMiner": csv_of("label,confidence(1),confidence(0)", lambda a, s: f"{a},{s},{1 - s:.2f}"),
    "SAS": csv_of("BAD,P_BAD0,P_BAD1", lambda a, s: f"{a},{1 - s:.2f},{s}"),
    "Spark": csv_of("label,rawPrediction,probability", lambda a, s: f'{a}.0,"[-2,2]","[{1 - s:.2f},{s}]"'),
    "PyCaret": csv_of("target,prediction_label,prediction_score", lambda a, s: f"{a},{confident(s)}"),
    "Weka": csv_of("actual,predicted,prediction", lambda a, s: f"{a},{confident(s)}"),
    "Keras": csv_of("label,prediction", lambda a, s: f"{a},[{s}]"),
    "score beside a feature": csv_of("y,credit_score,probability", lambda a, s: f"{a},{700 - a},{s}"),
    "only one candidate": csv_of("y,xgb"),
    "training flag": csv_of("actual,score,is_train", lambda a, s: f"{a},{s},0\n{a},{a},1"),
    "unnamed split": csv_of("actual,score,g", lambda a, s: f"{a},{s},2_Testing\n{a},{a},1_Training"),
}


@pytest.mark.parametrize("name", FORMS)
def test_ordinary_files_need_no_options(name, write):
    metrics = reportgen.evaluate(write(FORMS[name])).metrics
    assert answer_in(metrics) == ANSWER
    assert metrics["rows_skipped"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding, write):
    text = csv_of(row=lambda a, s: f"{'résilié' if a else 'fidèle'},{s}")
    assert answer_in(reportgen.evaluate(write(text, encoding=encoding), positive="RÉSILIÉ").metrics) == ANSWER


@pytest.mark.parametrize(
    ("yes", "no"), [("Severe", "None"), ("NA", "EU"), ("01", "1"), ("Total", "Partial"), ("#1", "#2")]
)
def test_classes_that_look_like_something_else(yes, no, write):
    text = csv_of(row=lambda a, s: f"{yes if a else no},{s}")
    assert answer_in(reportgen.evaluate(write(text), positive=yes).metrics) == ANSWER


def test_na_is_a_class_where_a_column_names_it(write):
    text = "actual,EU,NA,AS\nEU,.7,.2,.1\nNA,.2,.6,.2\nAS,.1,.1,.8\n"
    assert reportgen.evaluate(write(text)).metrics["class/NA/recall"] == 1


def test_a_rare_class_beyond_the_first_rows_finds_its_column(write):
    text = "actual,p_ok,p_bad\n" + "ok,0.9,0.1\n" * 3000 + "bad,0.2,0.8\n"
    assert reportgen.evaluate(write(text), positive="bad").metrics["auc"] == 1


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zip", zipped),
        ("zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed(ending, pack, write):
    assert answer_in(reportgen.evaluate(write(pack(CLEAN.encode()), f"p[1].csv.{ending}")).metrics) == ANSWER


def workbook(*sheets):
    book = openpyxl.Workbook()
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{index}")
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def open_document(frame):
    frame.to_excel(buffer := io.BytesIO(), index=False, engine="odf")
    return buffer.getvalue()


FRAME = pd.DataFrame(ROWS, columns=["actual", "score"])
TYPED = {
    "in.parquet": FRAME.to_parquet(),
    "vector.parquet": pd.DataFrame(
        {"label": FRAME.actual, "probability": [{"type": 1, "values": [1 - s, s]} for _, s in ROWS]}
    ).to_parquet(),
    "in.xlsx": workbook(
        [["Read me"]],
        [["Title"], [], ["Actual", "Score"], *ROWS[:4], [], *([bool(a), str(s)] for a, s in ROWS[4:]), ["Total", 3.5]],
    ),
    "in.ods": open_document(FRAME),
    "in.jsonl": FRAME.to_json(orient="records", lines=True).encode(),
    "in.json": FRAME.to_json(orient="records", indent=2).encode(),
    "nested.jsonl": "\n".join(
        json.dumps({"actual": YES[a], "scores": {"yes": s, "no": 1 - s}}) for a, s in ROWS
    ).encode(),
}


@pytest.mark.parametrize("name", TYPED)
def test_typed_formats(name, write):
    metrics = reportgen.evaluate(write(TYPED[name], name)).metrics
    assert (answer_in(metrics), metrics["rows_skipped"]) == (ANSWER, 0)


def test_a_wide_parquet_file_is_read_a_column_at_a_time(monkeypatch):
    monkeypatch.setattr(table, "BATCH_CELLS", 6)
    FRAME.to_parquet("groups.parquet", row_group_size=5)
    assert answer_in(reportgen.evaluate("groups.parquet").metrics) == ANSWER


def test_a_folder_of_parquet_parts():
    pd.concat([FRAME.assign(split="test"), FRAME.assign(split="train")]).to_parquet("parts", partition_cols=["split"])
    assert answer_in(reportgen.evaluate("parts").metrics) == ANSWER


@pytest.mark.parametrize("values", [["valid"] * 2000, ["test"] * 1500 + ["control"] * 500])
def test_other_columns_are_not_taken_for_a_split(values):
    report = reportgen.evaluate({"actual": [0, 1] * 1000, "score": [0.2, 0.7] * 1000, "status": values})
    assert (report.metrics["rows"], report.evaluation.reading.held_out) == (2000, False)


def test_doubles_are_read_exactly(write):
    low = 0.1234567890123456
    high = np.nextafter(low, 1)
    assert reportgen.evaluate(write(f"actual,score\n0,{low}\n1,{high}\n"), optimize="f1").metrics["threshold"] == high


@pytest.mark.parametrize(
    ("text", "rows"),
    [('1,0.9,"3,000"\n0,0.1,"1,200"', 4200), ("1;0,9;3.000\n0;0,1;1.200", 4200), ("1;0,9;3 000\n0;0,1;12", 3012)],
)
def test_grouped_digits(text, rows, write):
    header = "actual,score,n\n".replace(",", text[1])
    assert reportgen.evaluate(write(header + text), count="n").metrics["rows"] == rows


def test_missing_values_are_counted_and_reach_page_one(write):
    report = reportgen.evaluate(write(CLEAN + "NA,0.5\n1,\n,0.9\n0,NaN\n"))
    assert (answer_in(report.metrics), report.metrics["rows_skipped"]) == (ANSWER, 4)
    assert "4 rows were left out" in report.content(".md").decode()


def test_outcomes_are_joined_on_ids_as_text(write):
    write("id,target\n" + "".join(f"00{n},{s}\n" for n, (_, s) in enumerate(ROWS)) + "0099,0.5\n")
    write("id,target\n99,1\n" + "".join(f"00{n},{a}\n" for n, (a, _) in reversed(list(enumerate(ROWS)))), "truth.csv")
    report = reportgen.evaluate("in.csv", truth="truth.csv")
    assert answer_in(report.metrics) == ANSWER
    assert (report.evaluation.reading.skipped, report.evaluation.reading.unused_outcomes) == ({"unmatched": 1}, 1)
    write("id,target\n001,1\n001,0\n", "truth.csv")
    with pytest.raises(InputError, match='"001" occurs more than once'):
        reportgen.evaluate("in.csv", truth="truth.csv")


REFUSED = [
    ("", {}, "is empty"),
    ("actual,score\n", {}, "no data rows"),
    (CLEAN.partition("\n")[2], {}, "no header"),
    ("Title\n\n" + CLEAN + "\n1,high\n", {}, r'in.csv, line 13, column "score": "high" is not a number'),
    (CLEAN + "1,inf\n", {}, "line 10.*infinite"),
    (CLEAN + "maybe,0.5\n", {}, 'line 10, column "actual": "maybe"'),
    (CLEAN + "1,0,5\n", {}, "line 10.*2 values"),
    (CLEAN.replace(".", ","), {}, "line 2.*quotes"),
    ('actual,score,note\n1,0.9,a\n0,0.1,b\n1,0.2,"open\n0,0.3,c\n', {}, "line 4.*never closed"),
    ("actual;score\n1;1,234\n0;2,500\n", {}, "--decimal"),
    ("actual,score\n1,91%\n0,40\n", {}, "percent sign"),
    ("actual,score,n\n1,0.9,-3\n", {"count": "n"}, "negative"),
    ("actual,score,n\n1,0.9,2.5\n", {"count": "n"}, "--weight"),
    ("actual,score,n\n1,0.9,2\n0,0.1,\n", {"count": "n"}, "line 3.*missing"),
    ("actual,score,n\n1,0.9,30\n0,0.1,50\n", {}, "--count none"),
    (CLEAN, {"score": "scor"}, 'Did you mean "score"'),
    (CLEAN, {"positive": "2"}, "is not in"),
    ("actual,score,score\n1,0.9,0.1\n", {}, "2 columns named"),
    ("actual,score_1,score_2\n1,0.9,0.2\n0,0.3,0.4\n", {}, '"score_1", "score_2".*--score'),
    ("target,label,score\n1,0,0.9\n", {}, '"target", "label".*--label'),
    ("actual,score\n1,0.9\n2,0.3\n", {}, '"1", "2".*--positive'),
    ("actual,p0,p1\n1,0.9,0.1\n2,0.3,0.7\n", {"positive": "1"}, 'none for "2"'),
    ("actual,p0\n1,0.1\n0,0.7\n", {}, "positive class is"),
    ("actual,confidence\n1,0.9\n0,0.7\n", {}, "--score-kind"),
    ("actual,prediction\n12.5,11.9\n3.25,4.1\n7.75,7.2\n", {}, "regression"),
    ("actual,predicted\n" + "".join(f"{n},{n + 1}\n" for n in range(100)), {}, "regression"),
    ("actual,score,training\n1,0.9,1\n0,0.1,0\n", {}, "mark the train rows"),
    (csv_of("Purchase,Label,Score", lambda a, s: f"{a},{confident(s)}"), {}, '"Label", "Purchase".*--label'),
    ("y,score,sample\n1,0.9,train\n0,0.1,test\n1,0.7,oot\n", {}, "several held-out sets"),
    (CLEAN, {"require": "fpr<=5"}, "write 5%"),
    ("actual,predicted\n1,7\n0,3\n", {}, "--score"),
    ("actual,score,split\n1,0.9,train\n0,0.1,spare\n", {}, '"spare".*--split none'),
    (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 3 + bytes(50), {}, "not text"),
    (",".join(f"c{n}" for n in range(limits.COLUMNS + 1)) + "\n1", {}, "limit"),
    ("actual,score\n" + "".join(f"c{n},0.5\n" for n in range(limits.CLASSES + 1)), {}, "limit"),
    (f"actual,score\n{'x' * 1001},0.5\n", {}, "limit"),
    (f"actual,score,note\n1,0.5,{'x' * 1_000_001}\n", {}, "limit"),
    ("actual,score,g\n" + "".join(f"1,0.5,v{n}\n" for n in range(100_001)), {"segment": "g"}, "limit"),
]


@pytest.mark.parametrize(("text", "options", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_refusals_name_the_cause(text, options, message, write):
    with pytest.raises(InputError, match=message):
        reportgen.evaluate(write(text), **options)


def test_an_error_deep_in_a_large_file_has_its_line(write):
    text = "actual,score\n" + "1,0.5\n0,0.25\n" * 300_000
    with pytest.raises(InputError, match='line 600,002, column "score"'):
        reportgen.evaluate(write(text + "1,x\n"))


def test_the_unpacked_size_is_limited(write, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        reportgen.evaluate(write(gzip.compress(b"1,0.5\n" * 1_000_000), "in.csv.gz"))


def test_several_sheets_are_asked_about(write):
    name = write(workbook([["actual", "score"], [1, 0.5]], [["actual", "score"], *ROWS]), "in.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        reportgen.evaluate(name)
    assert answer_in(reportgen.evaluate(name, sheet="S1").metrics) == ANSWER


def damaged(content, generator):
    content = bytearray(content)
    for _ in range(generator.randint(1, 4)):
        start = generator.randrange(len(content) + 1)
        piece = generator.choice(
            [b"", b",", b'"', b"\n", b";", b"-", b"e999", b"\xff", b"\0", b"%", b"1", b"[", b"NA", content[:20]]
        )
        content[start : start + generator.choice([0, 0, 1, 3, 40])] = piece
    return bytes(content)


@pytest.mark.parametrize("seed", range(6))
def test_damage_gives_a_result_or_our_own_error(seed, write):
    generator = random.Random(seed)
    files = [("in.csv", text.encode()) for text in FORMS.values()] + [
        *TYPED.items(),
        ("in.csv.gz", gzip.compress(CLEAN.encode())),
    ] * 3
    outcomes = set()
    for name, content in files:
        try:
            outcomes.add(type(reportgen.evaluate(write(damaged(content, generator), name)).verdict))
        except InputError as error:
            outcomes.add(InputError)
            assert len(str(error)) < 1500
    assert outcomes == {str, InputError}


def test_init_writes_settings_that_work(cli, write):
    write(FORMS["PyCaret"])
    assert cli("init", "in.csv").code == 0
    assert 'score = "prediction_score"' in Path("reportgen.toml").read_text()
    assert answer_in(cli("metrics", "in.csv", "--config", "reportgen.toml").metrics) == ANSWER
    assert "already exists" in cli("init", "in.csv").err
    assert "--positive" in cli("init", write("actual,score\na,0.9\nb,0.1\n"), "-o", "open.toml").out
    assert "TO DECIDE" in Path("open.toml").read_text()


@pytest.mark.parametrize("later", [["0"], ["1"], ["1", "2"], ["0", "2"], ["", "10"], ["0", "é"], ["0", "1", "b"]])
def test_a_column_that_starts_with_zeros_and_ones_may_go_on_otherwise(later, write, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    shops = ["0", "1"] * table.SAMPLE_ROWS + later * 6000
    rows = (f"{number // 6 % 2},0.5,{shop}\n" for number, shop in enumerate(shops))
    metrics = reportgen.evaluate(write("actual,score,shop\n" + "".join(rows)), segment="shop").metrics
    for shop, count in Counter(shops).items():
        assert metrics[f"segment/shop/{shop or '(missing)'}/rows"] == count


def test_rows_past_the_limit_are_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", len(ROWS) - 1)
    with pytest.raises(InputError, match="more than 7 rows"):
        reportgen.evaluate(write(CLEAN))
