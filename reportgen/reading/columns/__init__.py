"""Which column is what: named by an option, or recognised beyond doubt, or asked about."""
