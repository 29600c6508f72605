"""What the reader accepts. The docs list these figures."""

from reportgen.errors import InputError

ROWS = 1_000_000_000
COLUMNS = 20_000
CLASSES = 2_000
SEGMENT_VALUES = 100_000
DIFFERENT_PREDICTIONS = 1_000_000
MODELS = 1_000
SEARCHED_COLUMNS = 500
REPEATS = 1_000
PERIODS = 5_000
CELL_CHARACTERS = 1_000_000
NAME_CHARACTERS = 1_000
LINE_CHARACTERS = 20_000_000
WORKBOOK_CELLS = 50_000_000
TOTAL_WEIGHT = 1e15
AMOUNT = 1e15
# Unasked, a column makes groups only if there are this many.
FEWEST_GROUPS = 10
# A packed file may unpack to the larger of these.
UNPACKED_BYTES = 1 << 30
UNPACKED_RATIO = 100


def check_unpacked(name: str, unpacked: int, packed: int) -> None:
    if unpacked > max(UNPACKED_BYTES, UNPACKED_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than 1 GiB and more than {UNPACKED_RATIO} times its size, which is the limit. "
            "If it is a real prediction file, save it as plain CSV or Parquet."
        )


def check_rows(name: str, rows: int) -> None:
    if rows > ROWS:
        raise InputError(
            f"{name} has more than {ROWS:,} rows, which is the limit. Evaluate it through DuckDB or Spark."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns; the limit is {COLUMNS:,}. Keep the ones that the report needs."
        )


def check_models(models: int) -> None:
    if models > MODELS:
        raise InputError(f"There are {models:,} models; the limit is {MODELS:,}. Keep the likely ones.")
