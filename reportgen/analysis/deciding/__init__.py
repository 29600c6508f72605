"""Which cases to flag, and what can be expected of that."""
