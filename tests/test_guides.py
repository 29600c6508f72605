"""The figures that the guides quote are the product's."""

import pytest

import reportgen

CHECKS = {"action_cost": 120, "case_value": "amount", "success_rate": 0.5, "currency": "€"}


@pytest.mark.parametrize(
    ("file", "options", "quoted"),
    [
        ("churn.csv", {"config": "churn.toml"}, ["34% of customers", "$41,300", "17%", "0.33637"]),
        ("churn.csv", {"capacity": 2000, "population": 20_000}, ["30%", "10%"]),
        ("credit.csv", CHECKS, ["42%", "84%", "€382,000", "€190,000", "€13,500"]),
        ("jobs.csv", {"cost_table": "job_costs.csv"}, ["528", "1,100", "1,527", "79%", "75%"]),
    ],
)
def test_page_one_has_what_a_guide_quotes(samples, file, options, quoted):
    options = options | {name: samples / options[name] for name in ("config", "cost_table") if name in options}
    page = reportgen.evaluate(samples / file, **options).content(".md").decode().replace("\\", "")
    guides = "".join(guide.read_text(encoding="utf-8") for guide in (samples.parent / "docs").glob("guide-*.md"))
    assert [figure for figure in quoted if figure not in page or figure not in guides] == []
