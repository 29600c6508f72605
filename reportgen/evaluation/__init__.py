"""The frozen result of a run, its flat metric names, and its saved forms."""
