import numpy as np
import pytest

from reportgen.evaluation.results import Estimate
from reportgen.writers import formats
from reportgen.writers.formats import Formats, apportioned, noun
from reportgen.writers.pictures import CELLS, whole_cells


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0%"),
        (1, "100%"),
        (0.9999, "99.99%"),
        (0.996, "99.6%"),
        (0.00004, "0.004%"),
        (0.052, "5.2%"),
        (0.648, "65%"),
        (None, "–"),
        (Estimate(0.083, 0.01, 0.35), "8%"),
        (Estimate(0.6523, 0.651, 0.654), "65.2%"),
    ],
)
def test_percent(value, text):
    assert formats.percent(value) == text


def test_other_numbers():
    assert [formats.decimal(value) for value in (0.9996, -0.5, -1e-17, 1)] == ["0.9996", "−0.50", "0.00", "1.00"]
    assert [formats.exact(value) for value in (0.00001234, 600.0, 0.1 + 0.2)] == [
        "0.00001234",
        "600",
        "0.30000000000000004",
    ]
    assert formats.beside(0.79996, 0.8) == "0.79996"
    assert Formats("$").money(Estimate(823_456, 680_000, 960_000)) == "$820,000"
    assert (Formats("CHF").money(-2.5), Formats("€").price(1200.5)) == ("−CHF\u00a02.50", "€1,200.50")


@pytest.mark.parametrize(
    ("given", "one", "many"),
    [
        ("customer", "customer", "customers"),
        ("customers", "customer", "customers"),
        ("company", "company", "companies"),
        ("policies", "policy", "policies"),
        ("business", "business", "businesses"),
        ("batches", "batch", "batches"),
        ("cases", "case", "cases"),
        ("person/people", "person", "people"),
        ("顧客", "顧客", "顧客"),
    ],
)
def test_nouns(given, one, many):
    word = noun(given, Formats())
    assert (word(1), word(0), word(1200)) == (f"1 {one}", f"0 {many}", f"1,200 {many}")


def test_rounded_parts_add_up():
    generator = np.random.default_rng(0)
    for _ in range(500):
        parts = generator.random(4) ** 4 * (generator.random(4) < 0.8) + [0, 0, 0, 1e-3]
        whole = whole_cells(dict(zip(CELLS, parts, strict=True)), 100)
        shares = 100 * parts / parts.sum()
        assert sum(apportioned(list(parts), 100)) == sum(whole.values()) == 100
        assert whole["tp"] + whole["fp"] == round(shares[0] + shares[1])
        assert all(
            count >= 0 and abs(count - share) <= 1 and (share or not count)
            for count, share in zip(whole.values(), shares, strict=True)
        )
