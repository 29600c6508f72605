"""The rows evaluated and the rows reported as left out add up to the rows written, or the file is refused."""

import csv
import gzip
import io
import json
import os
import random
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

from reportgen import InputError, MachineError
from reportgen.reading import limits
from reportgen.reading.formats import delimited, files, json_lines, text
from tests.reading.support import cases, read, rows_of, saved
from tests.support import COMMAND

# More, for a longer run: FUZZED_FILES=5000 pytest tests/reading/test_no_row_is_lost.py
FUZZED_FILES = int(os.environ.get("FUZZED_FILES", "80"))
NOTES = ["", "plain", "a, b; c", 'say "hi"', "two\nlines", "two,\r\nlines, too", "é ü €", "#1", "Total", "-", "x" * 300]
STRAYS = ['"', '"open', 'shut"', '""', '5" nail', '"a"b', "\0", "\x1a", "\\"]


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a few thousand rows pass every size at which the readers sample or cut."""
    monkeypatch.setattr(delimited, "LARGEST_BLOCK_BYTES", 5000)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(json_lines, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(text, "_STRETCH_BYTES", 1000)


def random_records(generator):
    columns = ["actual", generator.choice(["score", "score", "predicted"]), "note"]
    columns += generator.sample(["id", "other"], generator.randint(0, 2))
    generator.shuffle(columns)
    odd, records = generator.choice([0, 0.002, 0.05]), []
    for number in range(generator.randint(1100, 2500)):
        record = {"actual": generator.randint(0, 1), "predicted": generator.randint(0, 1), "id": number, "other": "x"}
        record |= {"score": round(generator.random(), 4), "note": "n"}
        if generator.random() < odd:
            record["note"] = generator.choice(NOTES[1:])
        if generator.random() < odd:
            record |= dict.fromkeys(generator.sample(["actual", "score", "predicted"], generator.randint(1, 3)))
        records.append({column: record[column] for column in columns})
    return records


def as_csv(records, generator):
    delimiter, ending = generator.choice(",;\t|"), generator.choice(["\n", "\r\n", "\r"])
    quoting = generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])

    def line(cells):
        csv.writer(buffer := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(cells)
        return buffer.getvalue().removesuffix("\r\n")

    lines, header = [line(record.values()) for record in records], line(records[0])
    strays = generator.choice([0, 0, 1, 2, 2, 4])
    near = generator.randrange(len(lines) - 50)
    for row in generator.sample(generator.choice([range(len(lines)), range(near, near + 5)]), strays):
        lines[row] = (
            line((records[row] | {"note": "@"}).values()).replace('"@"', "@").replace("@", generator.choice(STRAYS))
        )
    for _ in range(generator.randint(0, 3)):
        lines.insert(generator.randrange(len(lines)), generator.choice(["", header, delimiter * (len(records[0]) - 1)]))
    return "in.csv", ending.join([header, *lines]) + generator.choice(["", ending]), strays


def as_json(records, generator):
    sparse = generator.random() < 0.5
    kept = [{key: value for key, value in record.items() if value is not None or not sparse} for record in records]
    lines = [json.dumps(record, ensure_ascii=sparse) for record in kept]
    damages = generator.choice([0, 0, 1, 2])
    for row in generator.sample(range(len(lines)), damages):
        lines[row] = generator.choice(
            [lines[row][:-1], lines[row] + ",", lines[row].replace('"n"', '"\\ud83d"'), "null"]
        )
    lines.insert(generator.randrange(len(lines)), "")
    return "in.jsonl", generator.choice(["\n", "\r\n"]).join(lines), damages


@pytest.mark.parametrize("write_as", [as_csv, as_json])
def test_fuzzed_files(write_as, small_blocks, write):
    outcomes = set()
    for seed in range(FUZZED_FILES):
        generator = random.Random(seed)
        records = random_records(generator)
        name, content, damaged = write_as(records, generator)
        write(content, name, generator.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        try:
            found = read(name)
        except InputError:
            assert damaged, seed
            outcomes.add("refused")
            continue
        output = "score" if "score" in records[0] else "predicted"
        complete = [record for record in records if None not in (record["actual"], record[output])]
        rows = found.candidates[0].test
        assert rows.size + sum(found.reading.skipped.values()) == len(records), seed
        assert getattr(rows, output).tolist() == [record[output] for record in complete], seed
        outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_two_stray_quotes_swallow_no_rows(write):
    lines = ["actual,score,note", *["1,0.9,a", "0,0.2,b"] * 200_000]
    lines[350_000], lines[355_000] = '1,0.9,"large', '0,0.2,small"'
    with pytest.raises(InputError, match="line 350,001: a quote opens a cell that runs on to line 355,001"):
        read(write("\n".join(lines)))


def test_a_class_that_could_name_a_column_is_no_header(write):
    assert rows_of(write("true_kind,pred_kind\n" + "ok,ok\nfraud,fraud\nok,fraud\n" * 3), positive="fraud").size == 9


def test_sorted_scores_are_no_classes(write):
    write("actual,prediction\n" + "0,0\n" * 1500 + "".join(f"1,0.{n}\n" for n in range(100, 200)))
    with pytest.raises(InputError, match='--score "prediction"'):
        read("in.csv")


def test_a_header_in_another_order_is_refused(write):
    with pytest.raises(InputError, match=r"line 62.*second header"):
        read(write("actual,predicted\n" + "a,b\nb,b\nc,a\n" * 20 + "predicted,actual\nb,a\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["€", "résilié"])
def test_the_first_accent_may_come_late(encoding, word, write):
    name = write("actual,score\n" + "stay,0.25\n" * 250_000 + f"{word},0.5\n", encoding=encoding)
    assert read(name, positive=word).reading.classes in (["stay", word], [word, "stay"])


def test_two_encodings_in_one_file_are_refused_with_the_line(write):
    content = ("actual,score\né,0.5\n" + "a,0.25\n" * 100_000).encode() + "é,0.5\n".encode("cp1252")
    with pytest.raises(InputError, match=r"line 100,003.*--encoding"):
        read(write(content), positive="é")


@pytest.mark.parametrize("row", [0, 1500])
@pytest.mark.parametrize(
    "cell", ["漢" * limits.CELL_CHARACTERS, "a;b\n" * (limits.CELL_CHARACTERS // 4)], ids=["wide", "lines"]
)
def test_a_cell_within_the_limit_is_read(cell, row):
    frame = cases(2000, note="")
    frame.loc[row, "note"] = cell
    assert rows_of(saved(frame)).size == 2000


def test_a_key_that_only_later_records_have(write):
    records = cases(3000).to_dict("records")
    records[2000:] = [record | {"set": ["train", "test"][n % 2]} for n, record in enumerate(records[2000:])]
    found = read(write("\n".join(map(json.dumps, records)), "in.jsonl"))
    assert (found.candidates[0].test.size, found.reading.skipped) == (500, {"no-split": 2000})


def test_a_lone_surrogate_and_nan_in_json(write):
    content = '{"actual": "\\ud83d", "score": 0.9}\n{"actual": "b", "score": 0.1}\n{"actual": "b", "score": NaN}\n'
    reading = read(write(content, "in.jsonl"), positive="b").reading
    assert (reading.classes, reading.skipped) == (["\\ud83d", "b"], {"no-score": 1})


def test_parquet_parts_need_not_agree():
    Path("parts").mkdir()
    cases(50).to_parquet("parts/a.parquet")
    cases(split=["train", "test"] * 100).astype({"actual": float}).to_parquet("parts/b.parquet")
    Path("parts/_SUCCESS").touch()
    found = read("parts")
    assert (found.candidates[0].test.size, found.reading.skipped) == (100, {"no-split": 50})
    saved(cases(), "parts/c.csv")
    with pytest.raises(InputError, match=r"c\.csv is not a whole Parquet file"):
        read("parts")


@pytest.mark.parametrize("writer", ["polars", "pandas"])
def test_partitions_are_text(writer):
    frame = cases(shop=["01", "1", "a/b", "1"] * 50)
    if writer == "polars":
        pl.from_pandas(frame).write_parquet("parts", partition_by="shop")
    else:
        frame.to_parquet("parts", partition_cols=["shop"])
    shops = rows_of("parts", segment="shop").segments["shop"]
    assert dict(zip(shops.names, np.bincount(shops.codes), strict=True)) == {"01": 50, "1": 100, "a/b": 50}


@pytest.mark.parametrize(
    ("mark", "given", "kind"),
    [
        ("_delta_log/0.json", "t", "Delta"),
        ("metadata/v1.metadata.json", "t/data", "Iceberg"),
        (".hoodie/p", "t", "Hudi"),
    ],
)
def test_tables_with_deleted_rows_are_refused(mark, given, kind):
    for file in (Path("t", mark), Path("t/data/a.parquet")):
        file.parent.mkdir(parents=True, exist_ok=True)
        cases().to_parquet(file)
    with pytest.raises(InputError, match=f"{kind} format.*reportgen.evaluate"):
        read(given)


def test_warehouse_types():
    columns = {
        "actual": pa.array([Decimal(1), Decimal(0)], pa.decimal128(38, 18)),
        "score": pa.array([Decimal("0.3"), Decimal("0.1")], pa.decimal32(4, 2)),
        "loaded": pa.array([1, 2], pa.timestamp("ns", "UTC")),
        "valid_to": pa.array([2**31 - 1, -(2**31)], pa.date32()),
        "risk_history": pa.array([[1], [2]], pa.list_(pa.timestamp("ns"))),
        "took": pa.array([1, 2], pa.duration("ns")),
    }
    pyarrow.parquet.write_table(pa.table(columns), "in.parquet")
    for rows in (rows_of("in.parquet"), rows_of(pa.table(columns))):
        assert (rows.outcome.tolist(), rows.score.tolist()) == ([True, False], [0.3, 0.1])


def test_a_workbook_s_merged_cells_and_repeated_header():
    book, header = openpyxl.Workbook(), ["region", "actual", "score"]
    for row in [["Title"], header, ["north", 1, 0.9], [None, 0, 0.2], header, ["south", 0, 0.4]]:
        book.active.append(row)
    for merged in ("A1:C1", "A3:A4"):
        book.active.merge_cells(merged)
    book.save("in.xlsx")
    assert rows_of("in.xlsx", segment="region").segments["region"].codes.tolist() == [0, 0, 1]


def test_a_file_that_changes_while_it_is_read_is_refused(monkeypatch):
    def hash_while_it_grows(path):
        with path.open("a") as file:
            file.write("c999,1,0.5\n")
        return "0" * 64

    monkeypatch.setattr(files, "sha256_of", hash_while_it_grows)
    with pytest.raises(InputError, match="changed while it was read"):
        read(saved(cases()))


def limited(limit, *arguments):
    shell = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh"]
    return subprocess.run([*shell, *COMMAND, "metrics", *arguments], capture_output=True, text=True, timeout=120)


def test_a_full_temporary_disk_is_the_machine_s_fault(write):
    result = limited("-f 100", write(gzip.compress(cases(20_000).to_csv().encode()), "in.csv.gz"))
    assert (result.returncode, result.stdout) == (1, "")
    assert "TMPDIR" in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_little_memory_gives_the_result_or_says_so(write):
    result = limited("-v 1500000", write("actual,score\n" + "1,0.75\n0,0.25\n1,0.125\n0,0.5\n" * 250_000))
    assert json.loads(result.stdout)["rows"] == 1e6 if result.returncode == 0 else "ran out of" in result.stderr


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_a_shortage_is_not_blamed_on_the_file(error, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(files, "sha256_of", fail)
    with pytest.raises(MachineError, match="ran out of"):
        read(saved(cases()))


IMPORTS = """
import sys
import numpy
from reportgen.reading.inputs import read_predictions
from reportgen.settings.combining import make_options

def read(data, **options):
    read_predictions(data, make_options(options))

read("plain.csv")
assert not {"pyarrow.compute", "pyarrow.parquet", "ftfy", "narwhals", "python_calamine", "babel"} & set(sys.modules)
every = dict(time="when", segment=["region", "amount"], cost_fp=1, cost_fn="amount", model_version="1")
for name in ("in.csv", "in.jsonl", "in.xlsx", "in.parquet", "parts"):
    read(name, baseline="in.csv", **every)
read({"actual": [0, 1, None], "score": numpy.ones(3), "id": ["a", "b", "c"]}, truth={"id": ["a"], "y": [True]})
import polars
read(polars.read_parquet("in.parquet"), **every)
assert "pandas" not in sys.modules
"""


def test_only_what_is_needed_is_imported_and_never_pandas():
    saved(cases(id=np.arange(200)), "plain.csv")
    when = pd.date_range("2026-01-01", periods=200, freq="7h", unit="ns")
    frame = cases(when=when, region=["é", "b"] * 100, amount=np.arange(200), patient=np.arange(200) // 4)
    frame = frame.assign(probability=[[1 - score, score] for score in frame.score]).drop(columns="score")
    saved(frame.assign(amount="$" + frame.amount.astype(str)))
    frame.to_json("in.jsonl", orient="records", lines=True, date_format="iso")
    frame.to_excel("in.xlsx", index=False)
    frame.to_parquet("in.parquet")
    frame.to_parquet("parts", partition_cols=["region"])
    result = subprocess.run([sys.executable, "-c", IMPORTS], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
