"""Text, Parquet, workbooks, JSON, frames and engines -> a Table."""
