"""The same figures for parts of the test rows: segments, periods and folds."""
