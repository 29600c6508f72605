#!/bin/sh
# Redraws the examples. Run it from the project's root; it needs reportgen and pdftoppm on PATH.
set -eu
out=output/examples
reportgen report sample_data/churn.csv --config sample_data/churn.toml -o $out/churn.pdf -o $out/churn.html
reportgen report sample_data/loans.csv --title "Loan default model" --case-noun loan --positive-noun "bad loan" \
  --negative-noun "good loan" --segment term -o $out/loans.pdf
reportgen report sample_data/jobs.csv --title "Job length model" --case-noun job --segment day -o $out/jobs.pdf
pdftoppm -png -r 100 -singlefile $out/churn.pdf $out/churn
