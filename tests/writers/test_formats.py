import pytest
from babel import Locale, numbers
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.stats.estimate import Estimate
from reportgen.writers.formats import Formats
from reportgen.writers.words import Words

ENGLISH = Formats(Locale("en"), "$")
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def read(text):
    return float(text.strip("%").replace("$", "").replace(",", "").replace("−", "-"))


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
    assert ENGLISH.percent(value) == text


def test_other_numbers():
    assert [ENGLISH.decimal(value) for value in (0.9996, -0.5, -1e-17, 1)] == ["0.9996", "−0.50", "0.00", "1.00"]
    assert [ENGLISH.exact(value) for value in (0.00001234, 600.0, 0.1 + 0.2)] == [
        "0.00001234",
        "600",
        "0.30000000000000004",
    ]
    assert ENGLISH.beside(0.79996, 0.8) == "0.79996"
    assert ENGLISH.money(Estimate(823_456, 680_000, 960_000)) == "$820,000"
    assert (ENGLISH.money(-170_200), ENGLISH.price(1200.5)) == ("−$170,200", "$1,200.50")
    assert Formats(Locale("en"), "CHF").money(-2.5) == "−CHF\u00a02.50"


def test_compared_amounts_get_the_same_digits():
    narrow, wide = Estimate(98_940, 95_000, 103_000), Estimate(98_610, 70_000, 130_000)
    assert (ENGLISH.money(narrow), ENGLISH.money(wide)) == ("$98,900", "$99,000")
    assert (ENGLISH.show(narrow, "money", [wide]), ENGLISH.show(wide, "money", [narrow])) == ("$98,900", "$98,600")
    assert [ENGLISH.show(a, "per_hundred", [b]) for a, b in [(0.8512, 0.8478), (0.8478, 0.8512)]] == ["85.1", "84.8"]


@quick
@given(st.floats(0.001, 0.9), st.floats(0.00002, 0.09), st.sampled_from([("percent", 1), ("money", 1e6)]))
def test_the_larger_of_two_compared_figures_reads_larger(smaller, gap, scaled):
    form, scale = scaled
    low, high = (
        Estimate(each * scale, (each - 0.05) * scale, (each + 0.05) * scale) for each in (smaller, smaller + gap)
    )
    assert read(ENGLISH.show(low, form, [high])) < read(ENGLISH.show(high, form, [low]))


@quick
@given(st.floats(1e-9, 1 - 1e-9))
def test_only_none_and_all_read_as_none_and_all(share):
    assert 0 < read(ENGLISH.percent(share)) < 100


@pytest.mark.parametrize("language", ["en", "de", "es", "fr", "de_AT", "hi"])
def test_numbers_are_written_as_babel_writes_them(language):
    formats = Formats(Locale.parse(language), "€")
    assert formats.count(12_345_678) == numbers.format_decimal(12_345_678, locale=language)
    assert formats.percent(0.65) == numbers.format_percent(0.65, locale=language)
    assert formats.price(1234.5) == numbers.format_currency(1234.5, "EUR", locale=language).replace("EUR", "€")


@pytest.mark.parametrize(
    ("given", "one", "many"),
    [
        ("customer", "customer", "customers"),
        ("customers", "customer", "customers"),
        ("company", "company", "companies"),
        ("movies", "movie", "movies"),
        ("viruses", "virus", "viruses"),
        ("virus", "virus", "viruses"),
        ("business", "business", "businesses"),
        ("person", "person", "people"),
        ("point of sale", "point of sale", "points of sale"),
        ("SME", "SME", "SMEs"),
        ("staff member/staff", "staff member", "staff"),
        ("顧客", "顧客", "顧客"),
    ],
)
def test_english_nouns(given, one, many):
    noun = Words(given_nouns={"case": given}).context["cases"]
    assert (noun(1), noun(0), noun(1200)) == (f"1 {one}", f"0 {many}", f"1,200 {many}")


@pytest.mark.parametrize(
    ("language", "given", "counted", "gender"),
    [
        ("de", "Kundin/Kundinnen/f", ["0 Kundinnen", "1 Kundin", "1.200 Kundinnen"], "f"),
        ("de", "Zahlung", ["0 Zahlungen", "1 Zahlung", "1.200 Zahlungen"], "f"),
        ("es", "transacción", ["0 transacciones", "1 transacción", "1.200 transacciones"], "f"),
        ("es", "clientes", ["0 clientes", "1 cliente", "1.200 clientes"], "m"),
        ("es", "alumna", ["0 alumnas", "1 alumna", "1.200 alumnas"], "f"),
        ("fr", "client", ["0 client", "1 client", "1\u202f200 clients"], "m"),
        ("fr", "fraude/f", ["0 fraude", "1 fraude", "1\u202f200 fraudes"], "f"),
    ],
)
def test_nouns_in_other_languages(language, given, counted, gender):
    noun = Words(language, given_nouns={"case": given}).context["cases"]
    assert ([noun(0), noun(1), noun(1200)], noun.gender) == (counted, gender)


def test_periods_are_named_in_the_readers_language():
    periods = ["2026-09", "2026-Q3", "2026-09-30", "2026-08..2026-09", "2026"]
    assert [Words().period(each) for each in periods] == [
        "September 2026", "Q3 2026", "September 30, 2026", "August 2026 to September 2026", "2026",
    ]  # fmt: skip
    assert Words("fr").period("2026-09") == "septembre 2026"
