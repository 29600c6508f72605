"""Which rows are evaluated, and how they belong together: across models, in groups, folds and periods."""
