"""Files, frames or arrays -> Predictions. `inputs.read_predictions` leads through the steps.

formats/   any input -> a Table of named columns
cells/     a column's cells -> numbers, categories, ids and dates
roles/     which column is what
the rest   the columns of every input -> each model's rows on the same cases
"""
