"""Files, frames or arrays -> Predictions, through `inputs.read_predictions`. Each folder uses only those above it.

formats/   any input -> a Table of named columns
cells/     a column's cells -> numbers, categories, ids and dates
roles/     which column is what
models/    one input -> each of its models, with every row as it was read
classes/   which classes there are, and what each score then means
cases/     which rows are evaluated, and how they belong together
"""
