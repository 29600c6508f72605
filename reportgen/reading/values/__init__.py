"""A column's cells -> numbers, categories, ids and dates."""
