"""Files, frames or arrays -> Predictions, through `inputs.read_predictions`. Each folder uses only those above it.

formats/    any input -> a Table of named columns
values/     a column's cells -> numbers, categories, ids and dates
columns/    which column is what
loading/    one input -> each of its models, with every row as it was read
meaning/    which classes there are, and what each score then means
assembly/   which rows are evaluated, and how they belong together

Where a stage has to guess, `evidence.py` holds the guess against the rows.
"""
