#!/bin/sh
# Redraws the examples. Run it from the project's root; it needs reportgen and pdftoppm on PATH.
set -eu
out=output/examples
reportgen report sample_data/churn.csv --config sample_data/churn.toml -o $out/churn.pdf -o $out/churn.html
reportgen render $out/churn.pdf --sign-off "Model owner" --sign-off Validator -o $out/churn.docx
reportgen render $out/churn.pdf --language de --title Kündigungsmodell --case-noun Kunde/Kunden/m \
  --positive-noun Kündiger/Kündiger/m --negative-noun Bleiber/Bleiber/m -o $out/churn-de.pdf
reportgen report sample_data/credit.csv --title "Credit checks" --action-cost 120 --case-value amount --success-rate 0.5 \
  --currency € --case-noun application --positive-noun "bad loan" --negative-noun "good loan" -o $out/credit.pdf
reportgen report sample_data/credit_models.csv --title "Four credit models" --score boosting --score forest --score logistic \
  --score tree --case-noun application --positive-noun "bad loan" --negative-noun "good loan" -o $out/models.pdf
reportgen report sample_data/loans.csv --title "Loan default model" --case-noun loan --positive-noun "bad loan" \
  --negative-noun "good loan" --segment term -o $out/loans.pdf
reportgen report sample_data/jobs.csv --title "Job length model" --case-noun job --segment day -o $out/jobs.pdf
pdftoppm -png -r 100 -singlefile $out/churn.pdf $out/churn
