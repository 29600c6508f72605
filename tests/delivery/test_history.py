import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import reportgen
from reportgen.delivery.archive import store
from reportgen.delivery.ordering import oldest_first
from reportgen.evaluation.saving import encode
from tests.gallery import model
from tests.support import page_text, pdf_pages, reseal

OFFER = {"action_cost": 20, "case_value": 200, "success_rate": 0.4, "currency": "$"}


def keep(evaluation, version):
    """A history reads only the evaluation, so the page and the PDF are not drawn."""
    evaluation = replace(evaluation, settings=replace(evaluation.settings, model="churn", model_version=version))
    store(Path("store"), evaluation, lambda ending: encode(evaluation) if ending == ".json" else b"")


def archived(version, separation=1.5, rows=2000, **options):
    report = reportgen.evaluate(model(rows, separation=separation), **options)
    keep(report.evaluation, version)
    return report


def history(cli, *more):
    result = cli("history", "store/churn", "-o", "out/h.html", *more)
    assert result.code == 0, result.err
    text = page_text(Path("out/h.html").read_text(encoding="utf-8"))
    assert all(" ".join(line.split()) in text for line in result.out.splitlines()[:2])
    return text


@pytest.mark.parametrize(
    ("latest", "said"),
    [
        ({"separation": 2.2}, "Version 2 is better than version 1. It meets its target. AUC: 0.9"),
        ({"separation": 0.7}, "Version 2 is worse than version 1. It misses its target."),
        ({"separation": 1.55}, "Version 2 is not clearly better or worse than version 1."),
        ({"separation": 2.2, "rows": 2100}, "Version 2 cannot be compared with version 1. It meets its target."),
        ({"rows": 20}, "The figures of version 2 cannot be relied on"),
    ],
)
def test_it_opens_with_the_answer(cli, latest, said):
    archived("1")
    archived("2", require="auc>=0.8", **latest)
    assert said in history(cli)


def test_money_decides_where_both_have_the_same_costs(cli):
    archived("1", 1.2, **OFFER)
    archived("2", 2.0, threshold=0.97, **OFFER)
    assert "Version 2 is worse than version 1. Gain" in history(cli)
    archived("3", 2.05, **OFFER | {"case_value": 900})
    assert "Version 3 is not clearly better or worse than version 2. AUC" in history(cli)


def test_a_paired_test_in_the_report_is_used(cli):
    better = model(2000)
    worse = better | {"score": 0.8 * better["score"] + 0.2 * np.random.default_rng(1).random(2000)}
    for name, data in (("1.csv", worse), ("2.csv", better)):
        pd.DataFrame({"id": range(2000)} | data).to_csv(name, index=False)
    keep(reportgen.evaluate("1.csv").evaluation, "1")
    keep(reportgen.evaluate("2.csv").evaluation, "2")
    assert "not clearly better" in history(cli)
    shutil.rmtree("store/churn/2")
    keep(reportgen.evaluate("2.csv", baseline="1.csv").evaluation, "2")
    assert "Version 2 is better" in history(cli)


def test_the_figures_are_page_ones_and_targets_are_words(cli):
    archived("1")
    report = archived("3 b", prevalence=0.1, population=50_000, require=["recall>=0.1", "auc>=0.99"], **OFFER)
    text, expected, formats = history(cli), report.evaluation.results.decision.expected, report.document.words.formats
    row = text[text.index("Verdict and targets") :].partition("Missed")[0]
    assert formats.percent(expected["precision"]) in row and formats.money(expected["gain"]) in row
    assert abs(expected["precision"].value - report.metrics["precision"]) > 0.1
    assert str(report.metrics["threshold"]) in row
    assert "Missed: AUC at least 0.99" in text and "It misses 1 of its 2 targets." in text
    html = Path("out/h.html").read_text(encoding="utf-8")
    assert 'href="../store/churn/3%20b/report.html"' in html and re.search(r"<text[^>]*>3 b</text>", html)


def test_the_latest_stays_the_latest(cli):
    for version in ("10", "2", "9"):
        archived(version, rows=500)
    assert "Version 10 is not clearly better or worse than version 9." in history(cli)
    Path("store/churn/10/evaluation.json").write_text("{}")
    Path("store/churn/2/SHA256SUMS").unlink()
    text = history(cli)
    assert (
        "The latest version, 10, is damaged" in text and "Without checksums, and so shown without figures: “2”" in text
    )
    assert "churn/10/" not in Path("out/h.html").read_text(encoding="utf-8")
    reseal("store/churn/10", lambda saved: saved.update(format=99))
    assert "needs a newer release" in history(cli)


@pytest.mark.parametrize(
    ("as_archived", "expected"),
    [
        ("v1.10 1.9 v1.2", "v1.2 1.9 v1.10"),
        ("2.0 2.0rc2 2.0rc1 2.0.dev3 1.0", "1.0 2.0.dev3 2.0rc1 2.0rc2 2.0"),
        ("2026-10-01 2026-09-30", "2026-09-30 2026-10-01"),
        ("2026-Q4 2026-Q3", "2026-Q3 2026-Q4"),
        ("20261001 20260930", "20260930 20261001"),
        ("baseline run-12 run-3", "baseline run-3 run-12"),
        ("9fceb02 9123456 1a410ef 1234567 3e45678", "9fceb02 9123456 1a410ef 1234567 3e45678"),
        ("1.3+9fceb02 1.2+1a410ef", "1.2+1a410ef 1.3+9fceb02"),
        ("31.01.2026 01.02.2026", "31.01.2026 01.02.2026"),
        ("spring autumn", "spring autumn"),
    ],
)
def test_numbers_order_versions_and_dates_the_rest(as_archived, expected):
    start = datetime(2026, 1, 1, tzinfo=UTC)
    times = {name: start + timedelta(days) for days, name in enumerate(as_archived.split())}
    assert oldest_first(times) == expected.split()


def test_many_classes_and_another_language(cli):
    for version, wrong in (("1", 100), ("2", 20)):
        predicted = list("bca" * wrong + "abc" * (200 - wrong))
        keep(reportgen.evaluate({"actual": list("abc" * 200), "predicted": predicted}).evaluation, version)
    assert "Version 2 is better than version 1. Accuracy: 90% in version 2, against 50%" in history(cli)
    assert "likely 35 to 45 percentage points. The report on version 2 says: “Use”." in history(cli)
    assert "better" not in history(cli, "--language", "de")
    assert 'lang="de"' in Path("out/h.html").read_text(encoding="utf-8")


def test_a_long_history_on_paper_says_what_it_leaves_out(cli):
    evaluation = reportgen.evaluate(model(300)).evaluation
    for version in range(1, 26):
        keep(evaluation, str(version))
    assert cli("history", "store", "-o", "h.pdf").code == 0
    assert "the latest 20 of 25 versions" in " ".join(pdf_pages(Path("h.pdf").read_bytes()))
